// The bounds-checked C functions that CANN's headers bring with them.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

inline errno_t memmove_s(void* to, size_t capacity, const void* from, size_t bytes) {
  if (to == nullptr || from == nullptr) return EINVAL;
  if (capacity == 0 || bytes > capacity) return ERANGE;
  return std::memmove(to, from, bytes), EOK;
}

inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t bytes) {
  return memmove_s(to, capacity, from, bytes);
}

inline errno_t memset_s(void* to, size_t capacity, int value, size_t bytes) {
  if (to == nullptr) return EINVAL;
  std::memset(to, value, bytes < capacity ? bytes : capacity);
  return capacity == 0 || bytes > capacity ? ERANGE : EOK;
}

inline errno_t strcpy_s(char* to, size_t capacity, const char* from) {
  return from == nullptr ? EINVAL : memcpy_s(to, capacity, from, std::strlen(from) + 1);
}

inline errno_t strcat_s(char* to, size_t capacity, const char* from) {
  const size_t used = std::strlen(to);
  return used < capacity ? strcpy_s(to + used, capacity - used, from) : ERANGE;
}

// These three return -1 if the text was cut.
inline int vsnprintf_s(char* to, size_t capacity, size_t longest, const char* format, va_list values) {
  const size_t room = longest < capacity ? longest + 1 : capacity;
  const int length = std::vsnprintf(to, room, format, values);
  return length >= 0 && static_cast<size_t>(length) < room ? length : -1;
}

inline int snprintf_s(char* to, size_t capacity, size_t longest, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(to, capacity, longest, format, values);
  va_end(values);
  return length;
}

template <class... Values>
int sprintf_s(char* to, size_t capacity, const char* format, Values... values) {
  return snprintf_s(to, capacity, capacity, format, values...);
}

// Shapes, and how messages show them and other values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace cannery {

using Dims = std::vector<int64_t>;

template <class T>
std::string Show(const T& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

inline std::string Show(bool value) { return value ? "True" : "False"; }

// As Python shows it. A value that CANN narrowed to float32 gets the digits that it was given with.
inline std::string Show(double value) {
  char text[32];
  for (int digits = 6; digits <= 17; ++digits) {
    std::snprintf(text, sizeof text, "%.*g", digits, value);
    if (std::strtod(text, nullptr) == value || std::strtof(text, nullptr) == value) break;
  }
  const std::string shown = text;
  return shown.find_first_of(".en") == std::string::npos ? shown + ".0" : shown;
}

template <class T>
std::string Show(const std::vector<T>& values) {
  std::string text;
  for (const T& value : values) text += (text.empty() ? "" : ", ") + Show(value);
  return "[" + text + "]";
}

inline int64_t Rank(const Dims& dims) { return static_cast<int64_t>(dims.size()); }

// A negative position counts from the end, here and in Slice.
template <class T>
T At(const std::vector<T>& values, int64_t position) {
  const int64_t length = static_cast<int64_t>(values.size());
  if (position < -length || position >= length) {
    throw std::invalid_argument("a shape or list of length " + Show(length) + " must have an entry at " +
                                Show(position));
  }
  return values[position < 0 ? position + length : position];
}

template <class T>
std::vector<T> Slice(const std::vector<T>& values, int64_t start, int64_t stop) {
  const int64_t length = static_cast<int64_t>(values.size());
  const auto clamped = [length](int64_t position) {
    return position < 0 ? std::max<int64_t>(position + length, 0) : std::min(position, length);
  };
  return std::vector<T>(values.begin() + clamped(start),
                        values.begin() + std::max(clamped(start), clamped(stop)));
}

inline int64_t Numel(const Dims& dims) {
  int64_t count = 1;
  for (int64_t size : dims) count *= size;
  return count;
}

inline Dims ContiguousStrides(const Dims& shape) {
  Dims strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

}  // namespace cannery

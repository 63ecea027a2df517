// Linked into each library that cannery.sim.load builds. g++'s sanitizer calls these in place of a crash.
#include <cstdarg>

#include "cann/running_call.h"

namespace {

// How each of the sanitizer's reports begins.
struct Place {
  const char* file;
  uint32_t line, column;
};

[[noreturn]] void Report(const Place& place, const char* fault) {
  char text[1024];
  std::snprintf(text, sizeof text, "%s:%u: %s", place.file, place.line, fault);
  cannery::host::Abandon(text);
}

}  // namespace

extern "C" {

void CanneryAbandon(const char* reason) { cannery::host::Abandon(reason); }

// Errors that host code logs through ACL go into the message of a refused call too.
void aclAppLog(int level, const char*, const char*, uint32_t line, const char* format, ...) {
  constexpr int kErrorLevel = 3;
  if (level != kErrorLevel) return;
  char text[1024];
  va_list values;
  va_start(values, format);
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  cannery::host::LogError("line " + std::to_string(line) + ": " + text);
}

void __wrap___ubsan_handle_divrem_overflow(const Place* place, void*, void*) {
  Report(*place, "the host code divides by zero");
}

void __wrap___ubsan_handle_type_mismatch_v1(const Place* place, void*) {
  Report(*place, "the host code uses a null pointer");
}

void __wrap___ubsan_handle_missing_return(const Place* place) {
  Report(*place, "a host function ends without returning its value");
}

}  // extern "C"

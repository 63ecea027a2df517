// CANN's log. Errors go into the message of a refused call; all other levels are off.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>

#include "register/op_def_registry.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_EVENT 16
#define DLOG_TYPE_DEBUG 0
enum { OP = 63 };  // The module of operators.

inline int32_t CheckLogLevel(int32_t, int32_t level) { return level == DLOG_ERROR; }
inline int32_t AlogCheckDebugLevel(int32_t module, int32_t level) { return CheckLogLevel(module, level); }

namespace cannery {
namespace host {

inline void LogAt(const char* file, int line, const char* format = "", ...) {
  char text[1024];
  va_list values;
  va_start(values, format);
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  LogError(std::string(file) + ":" + std::to_string(line) + ": " + text);
}

}  // namespace host
}  // namespace cannery

#define CANNERY_LOG(enabled, ...)                                                       \
  do {                                                                                  \
    if (enabled) ::cannery::host::LogAt(__FILE__, __LINE__ __VA_OPT__(, ) __VA_ARGS__); \
  } while (0)
#define DlogRecord(module, level, ...) CANNERY_LOG(CheckLogLevel(module, level), __VA_ARGS__)
#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)

// These repeat a logged error for CANN's error manager.
#define REPORT_INNER_ERR_MSG(code, ...) CANNERY_LOG(false, __VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG(...) CANNERY_LOG(false, "")

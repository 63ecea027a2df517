// The log that CANN documents for tiling functions. Errors go into the message of a refused call; all other
// levels are off.
#pragma once

#include <cstdio>

#include "cann/running_call.h"

namespace cannery {
namespace host {

template <class... Values>
void LogFormatted(const char* format, Values... values) {
  std::string text(std::snprintf(nullptr, 0, format, values...), ' ');
  std::snprintf(&text[0], text.size() + 1, format, values...);
  LogError(text);
}

}  // namespace host
}  // namespace cannery

#define ASC_CPU_LOG_ERROR(...) ::cannery::host::LogFormatted(__VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) static_cast<void>(0)
#define ASC_CPU_LOG_INFO(...) static_cast<void>(0)
#define ASC_CPU_LOG_DEBUG(...) static_cast<void>(0)

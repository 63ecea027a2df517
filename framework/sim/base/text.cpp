#include "base/text.h"

#include <cstdarg>
#include <cstdio>

namespace cannery::sim {

std::string Format(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::string text(vsnprintf(nullptr, 0, format, arguments), '\0');
  va_end(arguments);
  va_start(arguments, format);
  vsnprintf(text.data(), text.size() + 1, format, arguments);
  va_end(arguments);
  return text;
}

}  // namespace cannery::sim

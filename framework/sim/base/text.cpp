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

std::string Quoted(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text) {
    quoted +=
        letter < ' ' || letter == '"' || letter == '\\' ? Format("\\u%04x", letter) : std::string(1, letter);
  }
  return quoted + '"';
}

}  // namespace cannery::sim

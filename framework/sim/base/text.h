#pragma once

#include <string>

namespace cannery::sim {

[[gnu::format(printf, 1, 2)]] std::string Format(const char* format, ...);

// As a JSON string.
std::string Quoted(const std::string& text);

}  // namespace cannery::sim

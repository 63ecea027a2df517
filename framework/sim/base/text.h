#pragma once

#include <string>

namespace cannery::sim {

[[gnu::format(printf, 1, 2)]] std::string Format(const char* format, ...);

}  // namespace cannery::sim

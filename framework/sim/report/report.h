// What a launch has to say, for people and as JSON.
#pragma once

#include <string>

#include "machine/launch.h"

namespace cannery::sim {

std::string Describe(Launch& launch, const Finding& finding);
std::string ToJson(Launch& launch);

}  // namespace cannery::sim

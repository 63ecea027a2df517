#pragma once

#include <string>

namespace cannery::npu {

// Throws while a capture forbids blocking calls. `what` names the call in the message.
void RequireNoCapture(const std::string& what);

}  // namespace cannery::npu

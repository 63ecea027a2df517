#include "error.h"

#include <utility>

namespace cannery::npu {
namespace {

thread_local std::string recent_message;

}  // namespace

aclError Report(aclError status, const std::string& message) {
  recent_message = message;
  return status;
}

extern "C" const char* aclGetRecentErrMsg() {
  thread_local std::string returned;
  returned = std::exchange(recent_message, {});
  return returned.empty() ? nullptr : returned.c_str();
}

extern "C" void aclAppLog(aclLogLevel, const char*, const char*, uint32_t, const char*, ...) {}

}  // namespace cannery::npu

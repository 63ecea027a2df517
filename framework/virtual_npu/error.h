// Failures are exceptions inside the virtual NPU, and a status with a message at its C interface.
#pragma once

#include <aclnn/acl_meta.h>

#include <stdexcept>
#include <string>

namespace cannery::npu {

class Error : public std::runtime_error {
 public:
  Error(aclError status, const std::string& message) : std::runtime_error(message), status_(status) {}
  aclError status() const { return status_; }

 private:
  aclError status_;
};

// Keeps `message` for this thread's next aclGetRecentErrMsg, and returns `status`.
aclError Report(aclError status, const std::string& message);

template <typename Body>
aclError StatusOf(Body body) {
  try {
    body();
    return ACL_SUCCESS;
  } catch (const Error& error) {
    return Report(error.status(), error.what());
  } catch (const std::exception& error) {
    return Report(ACL_ERROR_INTERNAL_ERROR, error.what());
  }
}

}  // namespace cannery::npu

// The ACL calls that programs use and the virtual NPU lacks.
#include "framework/sim/include/ascendc/float16.h"
#include "include/acl/acl.h"

// The virtual NPU has one context for each device.
aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  const aclError status = aclrtSetDevice(device);
  return status != ACL_SUCCESS ? status : aclrtGetCurrentContext(context);
}

aclError aclrtDestroyContext(aclrtContext) { return aclrtSynchronizeDevice(); }

aclError aclrtCreateEvent(aclrtEvent* event) { return aclrtCreateEventWithFlag(event, ACL_EVENT_TIME_LINE); }

aclError aclrtMemset(void* data, size_t room, int32_t value, size_t bytes) {
  if (data == nullptr || bytes > room) return ACL_ERROR_RT_PARAM_INVALID;
  return memset(data, value, bytes), ACL_SUCCESS;
}

float aclFloat16ToFloat(aclFloat16 value) { return cannery::sim::HalfFormat::Widen(value); }
aclFloat16 aclFloatToFloat16(float value) { return cannery::sim::HalfFormat::Narrow(value); }

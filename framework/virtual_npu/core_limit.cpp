#include "core_limit.h"

#include "device.h"
#include "scheduler.h"

namespace cannery::npu {
namespace {

CoreLimits device_limits[kDeviceCount] = {};
thread_local const Stream* stream_of_thread = nullptr;

// The virtual NPU has no cube cores, so a limit on those is only remembered.
uint32_t CoresOfDevice(int device, aclrtDevResLimitType type) {
  if (const uint32_t limit = device_limits[CheckedDevice(device)].at(type)) return limit;
  return type == ACL_RT_DEV_RES_VECTOR_CORE ? VirtualChip().cores : 0;
}

uint32_t Cores(const Stream* stream, aclrtDevResLimitType type) {
  if (stream == nullptr) return CoresOfDevice(CurrentDevice(), type);
  return stream->limits.at(type) ? stream->limits.at(type) : CoresOfDevice(stream->device, type);
}

void SetLimit(CoreLimits& limits, aclrtDevResLimitType type, uint32_t cores) {
  if (cores > VirtualChip().cores) {
    throw Error(ACL_ERROR_RT_PARAM_INVALID, "the chip has " + std::to_string(VirtualChip().cores) +
                                                " cores, got a limit of " + std::to_string(cores));
  }
  limits.at(type) = cores;
}

}  // namespace

uint32_t CoresOfStream(aclrtStream stream) {
  const std::lock_guard lock(scheduler.mutex);
  return Cores(&StreamAt(stream), ACL_RT_DEV_RES_VECTOR_CORE);
}

uint32_t CoresOfThread() {
  const std::lock_guard lock(scheduler.mutex);
  return Cores(stream_of_thread, ACL_RT_DEV_RES_VECTOR_CORE);
}

extern "C" {

aclError aclrtSetDeviceResLimit(int32_t device, aclrtDevResLimitType type, uint32_t cores) {
  return Locked([&] { SetLimit(device_limits[CheckedDevice(device)], type, cores); });
}

aclError aclrtGetDeviceResLimit(int32_t device, aclrtDevResLimitType type, uint32_t* cores) {
  return Locked([&] { *cores = CoresOfDevice(device, type); });
}

aclError aclrtResetDeviceResLimit(int32_t device) {
  return Locked([&] { device_limits[CheckedDevice(device)] = {}; });
}

aclError aclrtSetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t cores) {
  return Locked([&] { SetLimit(StreamAt(stream).limits, type, cores); });
}

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* cores) {
  return Locked([&] { *cores = Cores(&StreamAt(stream), type); });
}

aclError aclrtResetStreamResLimit(aclrtStream stream) {
  return Locked([&] { StreamAt(stream).limits = {}; });
}

aclError aclrtUseStreamResInCurrentThread(aclrtStream stream) {
  return Locked([&] { stream_of_thread = &StreamAt(stream); });
}

aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream) {
  if (stream_of_thread == stream) stream_of_thread = nullptr;
  return ACL_SUCCESS;
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* cores) {
  return Locked([&] { *cores = Cores(stream_of_thread, type); });
}

}  // extern "C"
}  // namespace cannery::npu

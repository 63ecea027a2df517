// Start-up, device selection and device properties.
#include "device.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "error.h"

namespace cannery::npu {
namespace {

constexpr int kNoDevice = -1;

// aclInit makes device 0 every thread's default, as the configuration that torch_npu passes it asks.
std::atomic<int> default_device{kNoDevice};
thread_local int chosen_device = kNoDevice;

// A context is its device's number plus one.
aclrtContext ContextOf(intptr_t device) { return reinterpret_cast<aclrtContext>(device + 1); }
int DeviceOf(aclrtContext context) { return static_cast<int>(reinterpret_cast<intptr_t>(context) - 1); }

}  // namespace

const CannerySimChip& VirtualChip() {
  const char* soc = std::getenv("CANNERY_VIRTUAL_NPU");
  if (const CannerySimChip* chip = soc ? cannery_sim_find_chip(soc) : nullptr) return *chip;
  throw Error(ACL_ERROR_RT_INVALID_DEVICEID,
              "CANNERY_VIRTUAL_NPU names no chip; start the program with `cannery npu -- COMMAND`");
}

int CurrentDevice() {
  const int device = chosen_device == kNoDevice ? default_device.load() : chosen_device;
  if (device == kNoDevice) throw Error(ACL_ERROR_RT_CONTEXT_NULL, "");  // Routine before aclInit.
  return device;
}

int CheckedDevice(int device) {
  if (device >= 0 && device < kDeviceCount) return device;
  throw Error(ACL_ERROR_RT_INVALID_DEVICEID,
              "the virtual NPU has devices 0 and 1, got " + std::to_string(device));
}

extern "C" {

aclError aclInit(const char*) {
  return StatusOf([] {
    VirtualChip();
    default_device = 0;
  });
}

aclError aclsysGetCANNVersion(aclCANNPackageName name, aclCANNPackageVersion* version) {
  const char* chosen = std::getenv("CANNERY_VIRTUAL_CANN");
  if (name == ACL_PKG_NAME_DRIVER || chosen == nullptr) return ACL_ERROR_FEATURE_UNSUPPORTED;
  std::snprintf(version->version, sizeof version->version, "%s", chosen);
  return ACL_SUCCESS;
}

const char* aclrtGetSocName() {
  const char* name = nullptr;
  StatusOf([&] { name = VirtualChip().part; });
  return name;
}

aclError aclGetDeviceCapability(uint32_t, aclDeviceInfo property, int64_t* value) {
  return StatusOf([&] { *value = property == ACL_DEVICE_INFO_VECTOR_CORE_NUM ? VirtualChip().cores : 0; });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  *count = kDeviceCount;
  return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t device) {
  return StatusOf([&] { chosen_device = CheckedDevice(device); });
}

aclError aclrtGetDevice(int32_t* device) {
  return StatusOf([&] { *device = CurrentDevice(); });
}

aclError aclrtSetCurrentContext(aclrtContext context) { return aclrtSetDevice(DeviceOf(context)); }

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return StatusOf([&] { *context = ContextOf(CurrentDevice()); });
}

aclError aclrtDeviceCanAccessPeer(int32_t* can_access, int32_t, int32_t) {
  *can_access = 1;
  return ACL_SUCCESS;
}

aclError aclrtGetSysParamOpt(aclSysParamOpt, int64_t* value) {
  *value = 0;
  return ACL_SUCCESS;
}

// torch_npu needs these to succeed, and they have nothing to act on here.
aclError aclFinalize() { return ACL_SUCCESS; }
aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
aclError aclrtDeviceEnablePeerAccess(int32_t, uint32_t) { return ACL_SUCCESS; }
aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode) { return ACL_SUCCESS; }
aclError aclrtSetOpExecuteTimeOut(uint32_t) { return ACL_SUCCESS; }
aclError aclrtSetStreamAttribute(aclrtStream, aclrtStreamAttr, aclrtStreamAttrValue*) { return ACL_SUCCESS; }
aclError aclrtSetStreamFailureMode(aclrtStream, uint64_t) { return ACL_SUCCESS; }
aclError aclrtSetStreamOverflowSwitch(aclrtStream, uint32_t) { return ACL_SUCCESS; }
aclError aclrtSetSysParamOpt(aclSysParamOpt, int64_t) { return ACL_SUCCESS; }
aclError aclrtCtxSetSysParamOpt(aclSysParamOpt, int64_t) { return ACL_SUCCESS; }
aclError aclSetCompileopt(aclCompileOpt, const char*) { return ACL_SUCCESS; }

}  // extern "C"
}  // namespace cannery::npu

// The ACL types and constants that cannery uses. It declares no function: the tests compile the virtual NPU
// against torch_npu's copy of the real header instead, which checks every signature.
#pragma once

#include <cstddef>
#include <cstdint>

using aclError = int;
using aclmdlRI = void*;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclrtStream = void*;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_FEATURE_UNSUPPORTED = 200006;
constexpr aclError ACL_ERROR_RT_PARAM_INVALID = 107000;
constexpr aclError ACL_ERROR_RT_INVALID_DEVICEID = 107001;
constexpr aclError ACL_ERROR_RT_CONTEXT_NULL = 107002;
constexpr aclError ACL_ERROR_RT_STREAM_CONTEXT = 107003;
constexpr aclError ACL_ERROR_RT_STREAM_ABORT = 107023;
constexpr aclError ACL_ERROR_RT_STREAM_CAPTURED = 107027;
constexpr aclError ACL_ERROR_RT_EVENT_CAPTURED = 107028;
constexpr aclError ACL_ERROR_RT_STREAM_NOT_CAPTURED = 107029;
constexpr aclError ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT = 107030;
constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
constexpr aclError ACL_ERROR_RT_VECTOR_CORE_EXCEPTION = 507035;
constexpr aclError ACL_ERROR_INTERNAL_ERROR = 500000;

enum aclDataType {
  ACL_DT_UNDEFINED = -1,
  ACL_FLOAT = 0,
  ACL_FLOAT16 = 1,
  ACL_INT8 = 2,
  ACL_INT32 = 3,
  ACL_UINT8 = 4,
  ACL_INT16 = 6,
  ACL_UINT16 = 7,
  ACL_UINT32 = 8,
  ACL_INT64 = 9,
  ACL_UINT64 = 10,
  ACL_DOUBLE = 11,
  ACL_BOOL = 12,
  ACL_COMPLEX64 = 16,
  ACL_COMPLEX128 = 17,
  ACL_BF16 = 27,
};

enum aclFormat : int { ACL_FORMAT_ND = 2 };
enum aclDeviceInfo : int { ACL_DEVICE_INFO_VECTOR_CORE_NUM = 1 };
enum aclrtMemcpyKind : int {
  ACL_MEMCPY_HOST_TO_DEVICE = 1,
  ACL_MEMCPY_DEVICE_TO_HOST = 2,
  ACL_MEMCPY_DEVICE_TO_DEVICE = 3,
};
enum aclrtEventRecordedStatus { ACL_EVENT_RECORDED_STATUS_NOT_READY, ACL_EVENT_RECORDED_STATUS_COMPLETE };
enum aclrtStreamStatus { ACL_STREAM_STATUS_COMPLETE, ACL_STREAM_STATUS_NOT_READY };
enum aclrtDevResLimitType { ACL_RT_DEV_RES_CUBE_CORE = 0, ACL_RT_DEV_RES_VECTOR_CORE = 1 };
enum aclmdlRICaptureMode { ACL_MODEL_RI_CAPTURE_MODE_GLOBAL = 0, ACL_MODEL_RI_CAPTURE_MODE_RELAXED = 2 };
enum aclmdlRICaptureStatus { ACL_MODEL_RI_CAPTURE_STATUS_NONE = 0, ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE = 1 };
enum aclCANNPackageName : int { ACL_PKG_NAME_DRIVER = 7 };

// Options that mean nothing on host memory.
enum aclCompileOpt : int;
enum aclLogLevel : int;
enum aclrtFloatOverflowMode : int;
enum aclrtMemAttr : int;
enum aclrtMemMallocPolicy : int;
enum aclrtStreamAttr : int;
enum aclSysParamOpt : int;
union aclrtStreamAttrValue;

struct aclCANNPackageVersion {
  char version[128];  // Further fields follow, which torch_npu does not read.
};

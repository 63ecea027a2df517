// The ACL runtime as a program under `cannery run` sees it. The virtual NPU defines these functions.
#pragma once

#include <string.h>

#include "../../../aclnn/include/acl/acl.h"

using aclFloat16 = uint16_t;

constexpr aclError ACL_ERROR_NONE = ACL_SUCCESS;
constexpr auto ACL_MEMCPY_HOST_TO_HOST = static_cast<aclrtMemcpyKind>(0);
constexpr auto ACL_MEM_MALLOC_HUGE_FIRST = static_cast<aclrtMemMallocPolicy>(0);
constexpr auto ACL_MEM_MALLOC_HUGE_ONLY = static_cast<aclrtMemMallocPolicy>(1);
constexpr auto ACL_MEM_MALLOC_NORMAL_ONLY = static_cast<aclrtMemMallocPolicy>(2);
constexpr uint32_t ACL_EVENT_SYNC = 1, ACL_EVENT_TIME_LINE = 8;
constexpr auto ACL_DEBUG = static_cast<aclLogLevel>(0), ACL_INFO = static_cast<aclLogLevel>(1);
constexpr auto ACL_WARNING = static_cast<aclLogLevel>(2), ACL_ERROR = static_cast<aclLogLevel>(3);

extern "C" {

void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line, const char* format,
               ...);
aclError aclInit(const char* configuration);
aclError aclFinalize();
const char* aclGetRecentErrMsg();
const char* aclrtGetSocName();
aclError aclrtGetDeviceCount(uint32_t* count);
aclError aclrtGetDevice(int32_t* device);
aclError aclrtSetDevice(int32_t device);
aclError aclrtResetDevice(int32_t device);
aclError aclrtGetCurrentContext(aclrtContext* context);
aclError aclrtSetCurrentContext(aclrtContext context);

aclError aclrtMalloc(void** data, size_t bytes, aclrtMemMallocPolicy policy);
aclError aclrtMallocHost(void** data, size_t bytes);
aclError aclrtFree(void* data);
aclError aclrtFreeHost(void* data);
aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind);
aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream);

aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t milliseconds);
aclError aclrtSynchronizeDevice();
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag);
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag);
aclError aclrtDestroyEvent(aclrtEvent event);
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
aclError aclrtSynchronizeEvent(aclrtEvent event);
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end);

// torch_npu needs none of these, so runtime.cpp defines them.
aclError aclrtCreateContext(aclrtContext* context, int32_t device);
aclError aclrtDestroyContext(aclrtContext context);
aclError aclrtCreateEvent(aclrtEvent* event);
aclError aclrtMemset(void* data, size_t room, int32_t value, size_t bytes);
float aclFloat16ToFloat(aclFloat16 value);
aclFloat16 aclFloatToFloat16(float value);

}  // extern "C"

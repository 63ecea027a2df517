// What torch_npu binds when it loads, and the virtual NPU lacks. No function here has its true signature:
// the C calling convention lets each ignore its arguments.
#include "error.h"

namespace cannery::npu {

// The profiler, kernel binaries, expandable segments and memory shared between processes.
#define CANNERY_UNSUPPORTED(name) \
  extern "C" aclError name() { return Report(ACL_ERROR_FEATURE_UNSUPPORTED, "the virtual NPU lacks " #name); }

CANNERY_UNSUPPORTED(MsprofGetHashId)
CANNERY_UNSUPPORTED(MsprofRegisterCallback)
CANNERY_UNSUPPORTED(MsprofReportAdditionalInfo)
CANNERY_UNSUPPORTED(MsprofReportApi)
CANNERY_UNSUPPORTED(MsprofReportCompactInfo)
CANNERY_UNSUPPORTED(MsprofSysCycleTime)
CANNERY_UNSUPPORTED(aclmdlFinalizeDump)
CANNERY_UNSUPPORTED(aclmdlInitDump)
CANNERY_UNSUPPORTED(aclmdlSetDump)
CANNERY_UNSUPPORTED(aclrtBinaryGetFunction)
CANNERY_UNSUPPORTED(aclrtBinaryLoadFromData)
CANNERY_UNSUPPORTED(aclrtDeviceGetBareTgid)
CANNERY_UNSUPPORTED(aclrtFreePhysical)
CANNERY_UNSUPPORTED(aclrtGetFunctionAddr)
CANNERY_UNSUPPORTED(aclrtMallocPhysical)
CANNERY_UNSUPPORTED(aclrtMapMem)
CANNERY_UNSUPPORTED(aclrtMemExportToShareableHandle)
CANNERY_UNSUPPORTED(aclrtMemImportFromShareableHandle)
CANNERY_UNSUPPORTED(aclrtMemSetPidToShareableHandle)
CANNERY_UNSUPPORTED(aclrtMemset)
CANNERY_UNSUPPORTED(aclrtProcessReport)
CANNERY_UNSUPPORTED(aclrtReleaseMemAddress)
CANNERY_UNSUPPORTED(aclrtReserveMemAddress)
CANNERY_UNSUPPORTED(aclrtResetEvent)
CANNERY_UNSUPPORTED(aclrtUnmapMem)
CANNERY_UNSUPPORTED(rtDevBinaryRegister)
CANNERY_UNSUPPORTED(rtFunctionRegister)
CANNERY_UNSUPPORTED(rtGetC2cCtrlAddr)
CANNERY_UNSUPPORTED(rtKernelLaunch)

// Operators that CANN compiles at run time. Describing one succeeds, because torch_npu aborts the process
// where that fails; running it is an ordinary error.
extern "C" aclError aclopCompileAndExecute(const char* op_type) {
  return Report(ACL_ERROR_FEATURE_UNSUPPORTED,
                std::string("the virtual NPU lacks CANN's operator ") + op_type);
}

#define CANNERY_EMPTY_DESCRIPTION(name) \
  extern "C" const void* name() { return #name; }

CANNERY_EMPTY_DESCRIPTION(aclCreateDataBuffer)
CANNERY_EMPTY_DESCRIPTION(aclCreateTensorDesc)
CANNERY_EMPTY_DESCRIPTION(aclopCreateAttr)

#define CANNERY_IGNORED(name) \
  extern "C" aclError name() { return ACL_SUCCESS; }

CANNERY_IGNORED(aclDestroyDataBuffer)
CANNERY_IGNORED(aclDestroyTensorDesc)
CANNERY_IGNORED(aclGetTensorDescDimV2)
CANNERY_IGNORED(aclGetTensorDescFormat)
CANNERY_IGNORED(aclGetTensorDescNumDims)
CANNERY_IGNORED(aclGetTensorDescType)
CANNERY_IGNORED(aclSetTensorDescName)
CANNERY_IGNORED(aclSetTensorFormat)
CANNERY_IGNORED(aclSetTensorPlaceMent)
CANNERY_IGNORED(aclSetTensorShape)
CANNERY_IGNORED(aclopDestroyAttr)
CANNERY_IGNORED(aclopSetAttrBool)
CANNERY_IGNORED(aclopSetAttrDataType)
CANNERY_IGNORED(aclopSetAttrFloat)
CANNERY_IGNORED(aclopSetAttrInt)
CANNERY_IGNORED(aclopSetAttrListBool)
CANNERY_IGNORED(aclopSetAttrListFloat)
CANNERY_IGNORED(aclopSetAttrListInt)
CANNERY_IGNORED(aclopSetAttrListListInt)
CANNERY_IGNORED(aclopSetAttrString)

// Collectives, which torch_npu 2.7 binds when it loads.
CANNERY_UNSUPPORTED(HcclAllGather)
CANNERY_UNSUPPORTED(HcclAllReduce)
CANNERY_UNSUPPORTED(HcclBroadcast)
CANNERY_UNSUPPORTED(HcclCommDestroy)
CANNERY_UNSUPPORTED(HcclCommInitAll)
CANNERY_UNSUPPORTED(HcclCommInitRootInfo)
CANNERY_UNSUPPORTED(HcclGetRootInfo)
CANNERY_UNSUPPORTED(HcclRecv)
CANNERY_UNSUPPORTED(HcclReduceScatter)
CANNERY_UNSUPPORTED(HcclSend)

// torch_npu configures collectives on every thread, and warns where it cannot.
CANNERY_IGNORED(HcclSetConfig)

}  // namespace cannery::npu

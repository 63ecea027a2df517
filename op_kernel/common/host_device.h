// Lets one header serve both a kernel and the host. Such a header is C++11, as CANN compiles op_host.
#pragma once

#ifdef __NPU_ARCH__
#include "kernel_operator.h"
#define CANNERY_HOST_DEVICE __aicore__ inline
#else
#define CANNERY_HOST_DEVICE inline
#endif

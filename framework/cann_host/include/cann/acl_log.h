// ACL's log, which tiling code and programs both write to.
#pragma once

#include "../../../aclnn/include/acl/acl.h"

constexpr auto ACL_DEBUG = static_cast<aclLogLevel>(0), ACL_INFO = static_cast<aclLogLevel>(1);
constexpr auto ACL_WARNING = static_cast<aclLogLevel>(2), ACL_ERROR = static_cast<aclLogLevel>(3);

extern "C" void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line,
                          const char* format, ...);

// The part of CANN's aclnn interface that the launcher calls and the virtual NPU provides, so that neither
// needs the toolkit's headers.
#pragma once

#include <acl/acl.h>

#include <cstdint>

struct aclFloatArray;
struct aclIntArray;
struct aclOpExecutor;
struct aclTensor;
using aclnnStatus = int32_t;

constexpr aclnnStatus ACLNN_ERR_PARAM_NULLPTR = 161001;
constexpr aclnnStatus ACLNN_ERR_PARAM_INVALID = 161002;
constexpr aclnnStatus ACLNN_ERR_INNER_TILING_ERROR = 561002;
constexpr aclnnStatus ACLNN_ERR_INNER_NULLPTR = 561103;

extern "C" {
aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_shape,
                           uint64_t storage_rank, void* storage);
aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count);
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count);
aclnnStatus aclDestroyTensor(const aclTensor* tensor);
aclnnStatus aclDestroyIntArray(const aclIntArray* array);
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
}

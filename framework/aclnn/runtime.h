// The functions of CANN that the launcher calls, found when it first runs.
#pragma once

#include <aclnn/acl_meta.h>

#include <string>

namespace cannery::aclnn {

struct Runtime {
  decltype(&aclCreateTensor) create_tensor;
  decltype(&aclCreateIntArray) create_int_array;
  decltype(&aclCreateFloatArray) create_float_array;
  decltype(&aclDestroyTensor) destroy_tensor;
  decltype(&aclDestroyIntArray) destroy_int_array;
  decltype(&aclDestroyFloatArray) destroy_float_array;
  const char* (*recent_error)();
  aclError (*use_stream_limit)(aclrtStream stream);
  // Before CANN 9.1.0 final, tiling gets a view's shape without its strides, and would misread it.
  bool passes_strides;
};

// These throw std::runtime_error for a library or function that is missing.
const Runtime& TheRuntime();
void* OpenLibrary(const char* path);
void* FindAddress(void* library, const std::string& name);

template <typename Function>
void Find(void* library, const std::string& name, Function*& function) {
  function = reinterpret_cast<Function*>(FindAddress(library, name));
}

}  // namespace cannery::aclnn

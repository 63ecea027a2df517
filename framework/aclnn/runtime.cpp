#include "framework/aclnn/runtime.h"

#include <dlfcn.h>

#include <stdexcept>

namespace cannery::aclnn {
namespace {

Runtime FindRuntime() {
  void* acl = OpenLibrary("libascendcl.so");
  void* executor = OpenLibrary("libnnopbase.so");
  Runtime runtime;
  Find(executor, "aclCreateTensor", runtime.create_tensor);
  Find(executor, "aclCreateIntArray", runtime.create_int_array);
  Find(executor, "aclCreateFloatArray", runtime.create_float_array);
  Find(executor, "aclDestroyTensor", runtime.destroy_tensor);
  Find(executor, "aclDestroyIntArray", runtime.destroy_int_array);
  Find(executor, "aclDestroyFloatArray", runtime.destroy_float_array);
  Find(acl, "aclGetRecentErrMsg", runtime.recent_error);
  Find(acl, "aclrtUseStreamResInCurrentThread", runtime.use_stream_limit);
  // This function came in the same change as the strides, so it also tells 9.1.0 from its betas.
  runtime.passes_strides = dlsym(executor, "NnopbaseSupportTensorV2") != nullptr;
  return runtime;
}

}  // namespace

const Runtime& TheRuntime() {
  static const Runtime runtime = FindRuntime();
  return runtime;
}

void* OpenLibrary(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

void* FindAddress(void* library, const std::string& name) {
  void* address = dlsym(library, name.c_str());
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

}  // namespace cannery::aclnn

// The C interface of an operator's CPU code. It holds no C++ library type, so a package that was built
// earlier keeps working with a later binding.
#pragma once

#include <cstdint>

namespace cannery {

// Strides count elements. `type` is a DType, or kAbsent for an optional input that was left out.
struct TensorArgument {
  static constexpr int32_t kAbsent = -1;

  void* data;
  int32_t type;
  int32_t rank;
  const int64_t* shape;
  const int64_t* strides;
};

// An int, a bool or a choice's index is one integer, and a float one real. A list has any number of them.
struct AttributeArgument {
  const int64_t* integers;
  const double* reals;
  int64_t count;
};

enum class Outcome : int32_t {
  kDone,
  kFailedCheck,  // A check of the spec does not hold. Nothing was allocated.
  kRefused,      // The operator's own code refused the call.
  kOutOfMemory,
  kFailed,
  kStopped,  // One of the caller's functions returned false.
};

// One call. The functions are the caller's, and are called on the caller's thread only.
struct Invocation {
  const TensorArgument* inputs;
  const AttributeArgument* attributes;
  int32_t threads;
  // Sets `data` of the next output, whose other fields are filled in.
  bool (*allocate)(Invocation*, TensorArgument* output, bool zeroed);
  // Called before the work. It replaces each input that the operator cannot read in place with a contiguous
  // copy, so a refused call copies nothing.
  bool (*start)(Invocation*);
  // Called about twenty times a second during the work.
  bool (*may_continue)(Invocation*);
  // Gives the reason for kRefused, kOutOfMemory and kFailed.
  void (*explain)(Invocation*, const char* message);
};

// Exported as cannery_run_<operator>.
using OperatorEntry = Outcome (*)(Invocation*);

}  // namespace cannery

// `cannery run` turns each `kernel<<<blocks, size, stream>>>(...)` into
// `Launcher<kernel>(blocks, size, stream)(...)`.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <initializer_list>
#include <type_traits>

namespace cannery::program {

struct Argument {
  const void* value;
  size_t bytes;
  bool is_pointer;
};

// `signature` holds the kernel's name and template arguments.
void Enqueue(const char* signature, uint32_t blocks, void* stream, std::initializer_list<Argument> arguments);

template <auto kKernel>
const char* Signature() {
  return __PRETTY_FUNCTION__;
}

template <auto kKernel, typename = std::decay_t<decltype(kKernel)>>
class Launcher;

template <auto kKernel, typename... Parameters>
class Launcher<kKernel, void (*)(Parameters...)> {
 public:
  // The second value sizes the dynamic UB of SIMT kernels.
  template <typename Unused = int>
  explicit Launcher(uint32_t blocks, Unused = 0, void* stream = nullptr) : blocks_(blocks), stream_(stream) {}

  void operator()(Parameters... values) const {
    Enqueue(Signature<kKernel>(), blocks_, stream_,
            {{&values, sizeof values, std::is_pointer_v<Parameters>}...});
  }

 private:
  uint32_t blocks_;
  void* stream_;
};

}  // namespace cannery::program

// Queues a program's launches on the virtual NPU's streams, and hands each to Python when its turn comes.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "framework/cann_host/chip.h"
#include "framework/virtual_npu/device.h"
#include "framework/virtual_npu/error.h"
#include "framework/virtual_npu/memory.h"
#include "framework/virtual_npu/stream.h"
#include "include/acl/acl.h"
#include "include/kernel_launch.h"

namespace cannery::program {
namespace {

// Mirrored in cannery/sim/_project/program.py.
struct Span {
  enum Kind : uint64_t { kValue, kPointer, kAllocation };

  Kind kind;
  void* data;
  uint64_t bytes;
};

// Returns the modelled seconds.
using Runner = double (*)(const char* signature, uint32_t blocks, const Span* spans, uint64_t count);

Runner runner = nullptr;

// From the address to the end of its allocation. A pointer to anything else covers no memory.
Span PointerSpan(const void* value) {
  char* address;
  std::memcpy(&address, value, sizeof address);
  for (const auto& [start, bytes] : npu::DeviceAllocations()) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    if (offset < bytes) return {Span::kPointer, address, bytes - offset};
  }
  return {Span::kPointer, address, 0};
}

}  // namespace

void Enqueue(const char* signature, uint32_t blocks, void* stream,
             std::initializer_list<Argument> arguments) {
  std::vector<std::pair<std::string, bool>> copies;
  for (const Argument& argument : arguments) {
    copies.emplace_back(std::string(static_cast<const char*>(argument.value), argument.bytes),
                        argument.is_pointer);
  }
  const auto task = [=]() mutable {
    std::vector<Span> spans;
    for (auto& [value, is_pointer] : copies) {
      spans.push_back(is_pointer ? PointerSpan(value.data())
                                 : Span{Span::kValue, value.data(), value.size()});
    }
    for (const auto& [start, bytes] : npu::DeviceAllocations())
      spans.push_back({Span::kAllocation, start, bytes});
    return npu::Milliseconds(1000 * runner(signature, blocks, spans.data(), spans.size()));
  };
  // A launch on the default stream runs at once, on a stream of its own.
  const bool is_default = stream == nullptr;
  if (is_default) aclrtCreateStream(&stream);
  // A launch returns no status, so a failure to queue it would go unnoticed.
  if (npu::StatusOf([&] { npu::Defer(stream, task); }) != ACL_SUCCESS) {
    std::fprintf(stderr,
                 "cannery run: a launch needs a device and a live stream; call aclrtSetDevice first\n");
    std::exit(1);
  }
  if (is_default) aclrtSynchronizeStream(stream), aclrtDestroyStream(stream);
}

extern "C" void cannery_program_set_runner(Runner function) { runner = function; }

// After a broken rule the process must fail, even if the program ends it with exit(0).
extern "C" void cannery_program_fail_at_exit() {
  on_exit(
      [](int status, void*) {
        if (status != 0) return;
        std::fflush(nullptr);
        std::_Exit(1);
      },
      nullptr);
}

extern "C" fe::PlatFormInfos* cannery_program_platform() {
  static fe::PlatFormInfos platform = host::DescribeChip(npu::VirtualChip().soc, 0);
  return &platform;
}

}  // namespace cannery::program

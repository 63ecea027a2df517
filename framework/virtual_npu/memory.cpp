// Device memory is host memory with an owner.
#include "memory.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "device.h"
#include "error.h"
#include "graph.h"
#include "stream.h"

namespace cannery::npu {
namespace {

constexpr size_t kAlignment = 512;

struct Allocation {
  size_t bytes;
  int device;
};

struct Heap {
  std::mutex mutex;
  std::map<uintptr_t, Allocation> allocations;
  size_t used[kDeviceCount] = {};
};

// Never destroyed: torch_npu frees memory while the process exits.
Heap& heap = *new Heap;

// Poison touches every page, so the devices together take at most half of the host's memory.
size_t Capacity() {
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / (2 * kDeviceCount);
}

void* AllocatePoisoned(size_t bytes) {
  void* data = nullptr;
  if (posix_memalign(&data, kAlignment, bytes) != 0) {
    throw Error(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host is out of memory");
  }
  return std::memset(data, kPoison, bytes);
}

void CopyBytes(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  if (bytes > room) throw Error(ACL_ERROR_RT_PARAM_INVALID, "a copy is larger than its destination");
  if (kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE) {
    RequireDeviceMemory(to, bytes, kAnyDevice, "the destination of a copy");
  }
  if (kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE) {
    RequireDeviceMemory(from, bytes, kAnyDevice, "the source of a copy");
  }
  if (bytes > 0) std::memmove(to, from, bytes);
}

}  // namespace

void RequireDeviceMemory(const void* data, size_t bytes, int device, const std::string& what) {
  if (bytes == 0) return;
  const auto address = reinterpret_cast<uintptr_t>(data);
  const std::lock_guard lock(heap.mutex);
  auto found = heap.allocations.upper_bound(address);
  if (found == heap.allocations.begin() || address + bytes > (--found)->first + found->second.bytes) {
    throw Error(ACL_ERROR_RT_PARAM_INVALID, what + " is not in device memory, or has been freed");
  }
  if (device != kAnyDevice && found->second.device != device) {
    throw Error(ACL_ERROR_RT_PARAM_INVALID, what + " is on device " + std::to_string(found->second.device) +
                                                ", but the launch is on device " + std::to_string(device));
  }
}

std::vector<std::pair<void*, size_t>> DeviceAllocations() {
  const std::lock_guard lock(heap.mutex);
  std::vector<std::pair<void*, size_t>> all;
  for (const auto& [address, allocation] : heap.allocations) {
    all.emplace_back(reinterpret_cast<void*>(address), allocation.bytes);
  }
  return all;
}

extern "C" {

aclError aclrtMalloc(void** data, size_t bytes, aclrtMemMallocPolicy) {
  return StatusOf([&] {
    const int device = CurrentDevice();
    const std::lock_guard lock(heap.mutex);
    if (bytes > Capacity() - heap.used[device]) {
      throw Error(ACL_ERROR_RT_MEMORY_ALLOCATION, "the virtual device is out of memory");
    }
    *data = AllocatePoisoned(bytes);
    heap.allocations[reinterpret_cast<uintptr_t>(*data)] = {bytes, device};
    heap.used[device] += bytes;
  });
}

aclError aclrtMallocAlign32(void** data, size_t bytes, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(data, bytes, policy);
}

aclError aclrtFree(void* data) {
  const std::lock_guard lock(heap.mutex);
  const auto found = heap.allocations.find(reinterpret_cast<uintptr_t>(data));
  if (found == heap.allocations.end()) {
    return Report(ACL_ERROR_RT_PARAM_INVALID, "aclrtFree got an address that is not allocated");
  }
  heap.used[found->second.device] -= found->second.bytes;
  heap.allocations.erase(found);
  std::free(data);
  return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* free, size_t* total) {
  return StatusOf([&] {
    const std::lock_guard lock(heap.mutex);
    *total = Capacity();
    *free = *total - heap.used[CurrentDevice()];
  });
}

aclError aclrtMallocHost(void** data, size_t bytes) {
  return StatusOf([&] { *data = AllocatePoisoned(bytes); });
}

aclError aclrtFreeHost(void* data) {
  std::free(data);
  return ACL_SUCCESS;
}

// Waits for no stream: a caller that has not synchronised reads what was there before.
aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  return StatusOf([&] {
    RequireNoCapture("a blocking copy");
    CopyBytes(to, room, from, bytes, kind);
  });
}

aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return StatusOf([&] {
    Defer(stream, [=] {
      CopyBytes(to, room, from, bytes, kind);
      return Milliseconds{};
    });
  });
}

}  // extern "C"
}  // namespace cannery::npu

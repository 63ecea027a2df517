// Follows the kernel's source, and exports each __global__ function in a form that the library can call.
#pragma once

#include "language.h"

namespace cannery::sim {

template <auto kKernel, typename Signature = decltype(kKernel)>
struct EntryOf;

template <auto kKernel, typename... Parameters>
struct EntryOf<kKernel, void (*)(Parameters...)> {
  static_assert((std::is_pointer_v<Parameters> && ...), "every parameter of a kernel must be a GM_ADDR");

  template <typename... Taken>
  static CANNERY_SIM_CALL void Run(void* const* rest, Taken... taken) {
    if constexpr (sizeof...(Taken) == sizeof...(Parameters)) {
      kKernel(static_cast<Parameters>(taken)...);
    } else {
      Run(rest + 1, taken..., *rest);
    }
  }

  static constexpr Entry kEntry = {__NPU_ARCH__, sizeof...(Parameters), Run<>};
};

}  // namespace cannery::sim

#define CANNERY_SIM_EXPORT(name)                                                                         \
  extern "C" __attribute__((visibility("default"))) const cannery::sim::Entry cannery_sim_entry_##name = \
      cannery::sim::EntryOf<name>::kEntry;

// Follows the kernel's source, and gives each __global__ function a form that the library can call.
#pragma once

#include "language.h"

// The linker defines these if there is a function that is not declared inline.
extern "C" __attribute__((weak, visibility("hidden"))) const char __start_cannery_out_of_line[],
    __stop_cannery_out_of_line[];

namespace cannery::sim {

// As cannery_sim_parameters in api.h spells it.
template <typename T>
constexpr char LetterOf() {
  if constexpr (std::is_enum_v<T>) return LetterOf<std::underlying_type_t<T>>();
  if (std::is_pointer_v<T>) return 'P';
  if (std::is_same_v<T, bool>) return '?';
  if (std::is_integral_v<T>) return (std::is_signed_v<T> ? "bhiq" : "BHIQ")[__builtin_ctz(sizeof(T))];
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? 'f' : 'd';
  return std::is_same_v<T, half> ? 'e' : std::is_same_v<T, bfloat16_t> ? 'E' : 'x';
}

template <auto kKernel, typename Signature = decltype(kKernel)>
struct EntryOf;

template <auto kKernel, typename... Parameters>
struct EntryOf<kKernel, void (*)(Parameters...)> {
  static_assert((!std::is_reference_v<Parameters> && ...), "a kernel cannot take a reference");

  template <typename... Taken>
  static CANNERY_SIM_CALL void Run(const void* const* rest, Taken... taken) {
    if constexpr (sizeof...(Taken) == sizeof...(Parameters)) {
      kKernel(*static_cast<const Parameters*>(taken)...);
    } else {
      Run(rest + 1, taken..., *rest);
    }
  }

  static constexpr char kLetters[] = {LetterOf<Parameters>()..., '\0'};
  static constexpr uint32_t kSizes[] = {sizeof(Parameters)..., 0};

  static constexpr Entry Named(const char* name) {
    return {name,
            __NPU_ARCH__,
            kLetters,
            kSizes,
            Run<>,
            __start_cannery_out_of_line,
            __stop_cannery_out_of_line,
            kRepeatsAreUnordered};
  }
};

}  // namespace cannery::sim

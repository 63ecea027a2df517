// printf, assert and DumpTensor. -DASCENDC_DUMP=0 turns all three off, as it does on the device.
#pragma once

#include "operands.h"

namespace cannery::sim {

#ifdef ASCENDC_DUMP
constexpr bool kDumps = ASCENDC_DUMP;
#else
constexpr bool kDumps = true;
#endif

template <typename T>
CANNERY_SIM_CALL Printable PrintableOf(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return {Printable::kPointer, (uintptr_t)value};
  } else if constexpr (std::is_floating_point_v<T> || (kTypes<T> & (kHalf | kBfloat16))) {
    return {Printable::kReal, 0, static_cast<double>(value)};
  } else {
    return {Printable::kInteger, static_cast<uint64_t>(value)};
  }
}

template <typename... Values>
[[noreturn]] CANNERY_SIM_CALL void FailAssertionWith(const char* condition, const char* format = "",
                                                     Values... values) {
  const Printable printable[] = {PrintableOf(values)..., {}};
  FailAssertion(condition, format, printable);
}

}  // namespace cannery::sim

// This overloads the C library's printf. If <stdio.h> is included, a call without values goes to that one.
template <typename... Values>
CANNERY_SIM_CALL int printf(const char* format, Values... values) {
  const cannery::sim::Printable printable[] = {cannery::sim::PrintableOf(values)..., {}};
  return cannery::sim::kDumps || !cannery::sim::IsInKernel() ? cannery::sim::Print(format, printable) : 0;
}

#define ascendc_assert(condition, ...)             \
  (!::cannery::sim::kDumps || (condition) ? void() \
                                          : ::cannery::sim::FailAssertionWith(#condition, ##__VA_ARGS__))
#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif

#define TRACE_START(...)
#define TRACE_STOP(...)

namespace AscendC {

using ::printf;

template <typename... Values>
void PRINTF(const char* format, Values... values) {
  printf<>(format, values...);
}

template <typename T>
CANNERY_SIM_CALL void DumpTensor(const LocalTensor<T>& tensor, uint32_t label, uint32_t count,
                                 const ShapeInfo& shape = {}) {
  CANNERY_SIM_REQUIRE(DumpTensor, sim::Stored<T>, sim::kAnyType);
  if (sim::kDumps) sim::Dump(sim::TensorAs<sim::Stored<T>>(tensor), nullptr, label, count, shape.SimShape());
}

template <typename T>
CANNERY_SIM_CALL void DumpTensor(const GlobalTensor<T>& tensor, uint32_t label, uint32_t count,
                                 const ShapeInfo& shape = {}) {
  CANNERY_SIM_REQUIRE(DumpTensor, sim::Stored<T>, sim::kAnyType);
  if (sim::kDumps)
    sim::Dump({sim::Operand::kAbsent, sim::kTypeOf<sim::Stored<T>>}, tensor.SimData(), label, count,
              shape.SimShape());
}

template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t offset, uint32_t count) {
  DumpTensor(tensor[offset], label, count);
}

inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

}  // namespace AscendC

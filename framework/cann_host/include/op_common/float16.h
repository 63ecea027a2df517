// CANN's 16-bit floats for host code.
#pragma once

#include "ascendc/float16.h"
#include "register/op_def_registry.h"

namespace Ops {
namespace Base {

// As in CANN, a uint16_t stands for the bits, and any other number for its value.
struct fp16_t {
  fp16_t(uint16_t bits = 0) : val(bits) {}
  template <class Number>
  fp16_t(Number number) : val(cannery::sim::HalfFormat::Narrow(static_cast<float>(number))) {}
  float toFloat() const { return cannery::sim::HalfFormat::Widen(val); }
  operator float() const { return toFloat(); }

  uint16_t val;
};

struct bfloat16 {
  bfloat16() {}
  template <class Number>
  bfloat16(Number number) : value(cannery::sim::Bfloat16Format::Narrow(static_cast<float>(number))) {}
  operator float() const { return cannery::sim::Bfloat16Format::Widen(value); }

  uint16_t value = 0;
};

}  // namespace Base
}  // namespace Ops

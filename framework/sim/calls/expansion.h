// For calls that the device carries out as several instructions. Each step is checked and timed like a
// kernel's own call, and counts towards the source line of the whole.
#pragma once

#include <cmath>
#include <optional>

#include "ascendc/compound_calls.h"
#include "calls/vector_instruction.h"

namespace cannery::sim {

// A tensor in UB.
struct Tile : Operand {
  Tile() = default;
  Tile(const Operand& operand) : Operand(operand) {}
  Tile(Type element, const UbRef& place) : Operand{kTensor, element, place} {}

  Tile operator[](uint64_t offset) const {
    Tile rest = *this;
    rest.ref.address += offset * BytesOf(type);
    return rest;
  }
  Tile As(Type element) const { return {element, ref}; }
  // Strides count blocks.
  Tile Strided(int64_t block, int64_t repeat) const { return Operand{kTensor, type, ref, block, repeat}; }

  bool IsGiven() const { return ref.buffer != UbRef::kUnassigned; }
  uint32_t size() const { return (ref.end - std::min(ref.address, ref.end)) / BytesOf(type); }
  uint32_t per_block() const { return kBlockBytes / BytesOf(type); }
  uint32_t per_repeat() const { return kRepeatBytes / BytesOf(type); }
};

// Wide enough for any element.
using Number = long double;

Number NumberOf(const Operand& immediate);
Operand ImmediateOf(Type type, Number number);

// An operand, or a number that takes the type of the step's other source.
struct Source {
  Source(const Operand& given) : operand(given) {}
  Source(Number given) : number(given) {}

  Operand As(Type type) const { return number ? ImmediateOf(type, *number) : operand; }

  Operand operand;
  std::optional<Number> number;
};

// An element in a register of the scalar unit.
struct Element {
  uint64_t bits = 0;
  bool undefined = false;
};

Element ElementAt(Values place, Type type);
void SetElement(Values place, Type type, Element element);

// Of a whole number, in two's complement.
inline uint64_t WrappedBits(Number whole) {
  return whole < 0 ? static_cast<int64_t>(whole) : static_cast<uint64_t>(whole);
}

constexpr uint32_t kMaxRepeats = 255;

inline Extent FirstLanes(uint32_t lanes, uint32_t repeats = 1) {
  return {Extent::kFirstLanes, lanes, 0, repeats};
}

class Expansion {
 public:
  explicit Expansion(const char* name) : core(Core::Enter(name)) {}

  // The caller's temporary buffer, or else whatever of UB the TPipe has not given out.
  Tile Temporaries(const UbRef& given, Type type, uint64_t min_elements) const;
  // The caller must not rely on what a call leaves in its temporaries.
  void Forget(const Tile& tile, uint64_t elements) const;
  void ForbidOverlap(const char* what, const Tile& first, uint64_t first_elements, const Tile& second,
                     uint64_t second_elements) const;

  // The steps that follow work on this many lanes, and each ends with a barrier.
  void SetCount(uint64_t count);
  void Step(Op op, const Tile& dst, const Source& a, const Source& b = Operand{}) const;
  void Cast(const Tile& dst, const Tile& src, Rounding rounding = Rounding::kNone) const;

  // Steps with a mask, repeats and strides of their own.
  void Step(Op op, const Extent& extent, const Tile& dst, const Source& a, const Source& b = Operand{}) const;
  void ReduceRepeats(Op combine, Order order, const Extent& extent, const Tile& dst, const Tile& src) const;
  void CopyBlocks(const Tile& dst, const Tile& src, uint64_t elements) const;

  void Barrier() const { core.Barrier(kVector); }
  // SetFlag and WaitFlag, with the next free event id.
  void Signal(Pipe from, Pipe to) const;
  Element Load(const Tile& place) const;
  void Store(const Tile& place, Element element) const;

  Core& core;

 private:
  Values AccessAsScalar(const Tile& place, bool writes) const;

  Extent counted_;
};

}  // namespace cannery::sim

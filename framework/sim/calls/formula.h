// What the steps of a row of the function table work with.
#pragma once

#include "calls/chain.h"

namespace cannery::sim {

enum FunctionTrait : uint32_t {
  kPlainFunction = 0,
  kWidens = 1 << 0,        // 16-bit floats are cast to float and back
  kWorksInPlace = 1 << 1,  // the steps allow y to be a, which saves a temporary when widening
  kOverlapIsDocumented = 1 << 2,
  kMayOverlap = kWorksInPlace | kOverlapIsDocumented,  // the caller's dst may be its source
};

// One piece of a call, as long as the temporaries allow: y = f(a, b, c).
struct Formula {
  using Value = Number (*)(Number a, Number b, Number c);

  void operator()(Op op, const Tile& dst, const Source& first, const Source& second = Operand{}) const {
    steps.Step(op, dst, first, second);
  }
  // For steps that are a polynomial of the vendor's. The host computes the value, and `links` give the cost.
  // Beyond `largest_input`, the documents promise nothing and the result counts as unwritten.
  void Priced(std::initializer_list<Links> links, Value value, Number largest_input = INFINITY) const;

  Expansion& steps;
  uint32_t count;
  int variant;
  Tile y, a, b, c;  // a source may be a scalar, or absent
  std::vector<Tile> temporaries;
};

#define CANNERY_SIM_FUNCTION(name, form, types, temporaries, traits) void Expand##name(const Formula& f);
#include "ascendc/function_table.inc"

}  // namespace cannery::sim

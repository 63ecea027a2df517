// A run of vector instructions that is timed and checked as a single one. The host computes its result in one
// go, and the instructions only give its cost.
#pragma once

#include <functional>

#include "calls/expansion.h"

namespace cannery::sim {

// `count` instructions of one kind, each followed by a barrier and free of bank conflicts.
struct Links {
  Op op;
  uint32_t count = 1;
};

// A matrix in UB, with its steps in elements. A scalar is the same everywhere.
struct View {
  View(const Operand& operand, uint64_t row = 0, uint64_t column = 1)
      : tile(operand), row_step(row), column_step(column) {}

  Tile At(uint64_t row, uint64_t column) const { return tile[row * row_step + column * column_step]; }

  Tile tile;
  uint64_t row_step, column_step;
};

class Chain {
 public:
  using Value = std::function<Number(Number a, Number b, Number c)>;

  // Every tensor must start on `alignment` bytes.
  Chain(Core& core, Matrix shape, uint32_t alignment = kBlockBytes)
      : core_(core), shape_(shape), alignment_(alignment) {}

  Chain& Append(Links links, uint32_t repeats, bool last_is_partial = false);
  // Each of the instructions passes over the whole matrix.
  Chain& Append(std::initializer_list<Links> all, uint32_t lane_bytes = sizeof(float));
  Chain& Reads(const View& src) { return Reads(src, shape_); }
  Chain& Reads(const View& src, Matrix shape);
  // The chain leaves unknown values in these elements.
  Chain& Clobbers(const Tile& temporaries, uint64_t elements);

  // These three issue the chain. It reads all that it needs before it writes dst.
  void Fill(const View& dst, const std::function<Element(uint32_t row, uint32_t column)>& element_at);
  void Copy(const View& dst, const View& src);
  // A result counts as unwritten if a source is, or if the first lies beyond `largest_input`.
  void Map(const View& dst, const std::vector<View>& sources, const Value& value,
           Number largest_input = INFINITY);

  Element Get(const View& view, uint32_t row, uint32_t column) const;

 private:
  void Cover(const char* role, const View& view, Matrix shape, std::vector<Span>& spans);

  Core& core_;
  const Matrix shape_;
  const uint32_t alignment_;
  double cycles_ = 0;
  uint32_t instructions_ = 0;
  std::vector<Span> reads_, writes_;
};

inline Number NumberOf(Type type, Element element) {
  return NumberOf({Operand::kImmediate, type, {}, 0, 0, element.bits});
}

}  // namespace cannery::sim

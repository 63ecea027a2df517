// Steps on a batch of matrix rows, which the reducing and normalising calls share.
#pragma once

#include "calls/chain.h"

namespace cannery::sim {

// The operands of these steps are tiles whose repeat stride leads from row to row. These three make them.
inline Tile RowsAt(const Tile& tile, uint32_t pitch, uint32_t first_row = 0) {
  return tile[uint64_t{first_row} * pitch].Strided(1, pitch / tile.per_block());
}
inline Tile SameInEachRow(const Tile& row) { return row.Strided(1, 0); }
inline Tile OneBlockARow(const Tile& blocks) { return blocks.Strided(0, 1); }

constexpr uint32_t kBlockFloats = kBlockBytes / sizeof(float), kRepeatFloats = kRepeatBytes / sizeof(float);

class RowSteps {
 public:
  RowSteps(const Expansion& steps, uint32_t rows) : steps_(steps), rows_(rows) {}

  void Step(Op op, uint32_t columns, const Tile& dst, const Source& a, const Source& b = Operand{}) const;
  void Cast(uint32_t columns, const Tile& dst, const Tile& src) const;
  // One value a row. Rows longer than a repeat are first folded into `work`, which may be src.
  void Reduce(Op combine, uint32_t columns, const Tile& values, const Tile& src, const Tile& work) const;
  // For the few values that belong to a row: `width` copies of value(a, b, c) go into each row of dst.
  void PerRow(std::initializer_list<Links> links, const View& dst, uint32_t width,
              const std::vector<View>& sources, const Chain::Value& value) const;
  // Fills a block with each row's value, and returns the blocks as an operand.
  Tile Spread(const Tile& blocks, const View& values) const;

 private:
  template <typename Issue>
  void ForEachSlab(uint32_t columns, uint32_t lanes, Issue issue) const;

  const Expansion& steps_;
  const uint32_t rows_;
};

// Cuts a call into batches of as many rows as the temporaries hold.
class Batches {
 public:
  // Each row needs `per_row` elements, a multiple of a block, and with `keeps_values` one more for Values().
  Batches(const Expansion& steps, const MatrixCall& call, Type type, uint32_t per_row, bool keeps_values);

  // Each batch starts again from the beginning of the temporaries.
  void ForEach(const std::function<void(const RowSteps&, uint32_t first_row)>& visit);
  Tile Take(uint32_t per_row);
  Tile Values() const { return buffer_[batch_rows_ * per_row_]; }

 private:
  const Expansion& steps_;
  const uint32_t rows_, per_row_;
  const Tile buffer_;
  uint32_t batch_rows_, used_ = 0, taken_ = 0;
};

// The rows of most calls must start on blocks.
void CheckPitch(Core& core, const MatrixCall& call);

inline Number First(Number a, Number, Number) { return a; }

}  // namespace cannery::sim

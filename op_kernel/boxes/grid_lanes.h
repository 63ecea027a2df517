// Tiles that are grids: each repeat is one row against the same kRepeatLanes columns. Strides of 0 stand in
// for copies of the rows' and the columns' values.
#pragma once

#include "../common/tile.h"
#include "../common/tile_types.h"

namespace cannery {

constexpr uint64_t kWholeRepeat = kRepeatLanes;  // The mask that selects every lane of a repeat.
constexpr uint32_t kRepeatBlocks = kRepeatLanes / kBlockLanes;

// A tile with the strides, in blocks, at which an instruction reads it.
struct GridOperand {
  __aicore__ inline GridOperand() {}
  __aicore__ inline GridOperand(const Tile<float>& values, uint8_t per_block = 1,
                                uint8_t per_repeat = kRepeatBlocks)
      : tile(values), block_stride(per_block), repeat_stride(per_repeat) {}

  Tile<float> tile;
  uint8_t block_stride;
  uint8_t repeat_stride;
};

// Fills one block of `blocks` with each value. It covers whole groups of 8 values. The blocks are `stride`
// apart, which must be 1 on ascend310p. This form does not wait for earlier vector work.
template <class T>
__aicore__ inline void AlsoSpreadToBlocks(const Tile<T>& blocks, const Tile<T>& values, uint32_t count,
                                          uint16_t stride = 1) {
  AscendC::Brcb(blocks, values, static_cast<uint8_t>(CeilDiv(count, kRepeatBlocks)),
                AscendC::BrcbRepeatParams(stride, static_cast<uint16_t>(kRepeatBlocks * stride)));
}

template <class T>
__aicore__ inline void SpreadToBlocks(const Tile<T>& blocks, const Tile<T>& values, uint32_t count) {
  WaitForVector();  // for the values
  AlsoSpreadToBlocks(blocks, values, count);
}

// An operand with one value for each row, as SpreadToBlocks leaves them.
__aicore__ inline GridOperand PerRow(const Tile<float>& blocks) { return {blocks, 0, 1}; }
// An operand with one value for each column.
__aicore__ inline GridOperand PerColumn(const Tile<float>& values) { return {values, 1, 0}; }

__aicore__ inline AscendC::BinaryRepeatParams StridesOf(const GridOperand& a, const GridOperand& b) {
  return {1, a.block_stride, b.block_stride, kRepeatBlocks, a.repeat_stride, b.repeat_stride};
}

// The mask has 8 bytes for each row. This form does not wait for earlier vector work.
__aicore__ inline void AlsoCompareGrid(const Tile<uint8_t>& mask, const GridOperand& a, const GridOperand& b,
                                       AscendC::CMPMODE order, uint32_t rows) {
  AscendC::Compare(mask, a.tile, b.tile, order, kWholeRepeat, static_cast<uint8_t>(rows), StridesOf(a, b));
}

__aicore__ inline void CompareGrid(const Tile<uint8_t>& mask, const GridOperand& a, const GridOperand& b,
                                   AscendC::CMPMODE order, uint32_t rows) {
  WaitForVector();  // for the operands
  AlsoCompareGrid(mask, a, b, order, rows);
}

// Adds to the verbs of `Tiles` those that may take a shape's field, which here also take GridOperands.
template <class Tiles>
class GridVerbs : public Tiles {
 public:
  using In = typename Tiles::In;

  __aicore__ inline GridVerbs(const Tiles& tiles, uint32_t rows) : Tiles(tiles), rows_(rows) {
    this->count_ = rows * kRepeatLanes;
  }

  __aicore__ inline GridVerbs<TileVerbs<false>> Also() const { return {Tiles::Also(), rows_}; }

#define CANNERY_GRID_VERB(Verb)                                                         \
  using Tiles::Verb;                                                                    \
  __aicore__ inline void Verb(In d, const GridOperand& a, const GridOperand& b) const { \
    this->Start();                                                                      \
    AscendC::Verb(d, a.tile, b.tile, kWholeRepeat, rows_, StridesOf(a, b));             \
  }
  CANNERY_GRID_VERB(Add)
  CANNERY_GRID_VERB(Sub)
  CANNERY_GRID_VERB(Mul)
  CANNERY_GRID_VERB(Min)
  CANNERY_GRID_VERB(Max)
#undef CANNERY_GRID_VERB

  __aicore__ inline void Copy(In d, const GridOperand& a) const { Min(d, a, a); }

 private:
  uint8_t rows_;
};

using GridLanes = GridVerbs<TileLanes>;

}  // namespace cannery

// The loop of every element-wise kernel. It shares tiles among the cores, reads strided and broadcast inputs
// in place, and overlaps loads, arithmetic and stores:
//
//   Elementwise loop(plan, {x, y}, {out});
//   while (loop.Next()) AscendC::Add(loop.Output<T>(0), loop.Input<T>(0), loop.Input<T>(1), loop.count());
#pragma once

#include "arena.h"
#include "copy.h"
#include "elementwise_tiling.h"
#include "kernel_operator.h"
#include "ordered.h"
#include "sizes.h"
#include "tile.h"
#include "tile_types.h"

namespace cannery {

class Elementwise {
 public:
  template <uint32_t kInputs, uint32_t kOutputs>
  __aicore__ inline Elementwise(const ElementwiseTiling& plan, GM_ADDR const (&inputs)[kInputs],
                                GM_ADDR const (&outputs)[kOutputs])
      : plan_(plan),
        inputs_(kInputs),
        operands_(kInputs + kOutputs),
        row_tiles_(CeilDiv(plan.walk.shape[kRowAxis], plan.tile_rows)),
        column_tiles_(CeilDiv(plan.walk.shape[kColumnAxis], plan.tile_columns)),
        next_tile_(AscendC::GetBlockIdx()) {
    static_assert(kInputs + kOutputs <= kMaxOperands, "too many inputs and outputs");
    for (uint32_t i = 0; i < kInputs; ++i) global_[i] = inputs[i];
    for (uint32_t i = 0; i < kOutputs; ++i) global_[kInputs + i] = outputs[i];
    while (first_axis_ < kRowAxis && plan.walk.shape[first_axis_] == 1) ++first_axis_;
    pipe_.InitBuffer(input_queue_, 2, plan.input_bytes);
    pipe_.InitBuffer(output_queue_, 2, plan.output_bytes);
    lanes_ = Arena(pipe_, plan.scratch_floats).TakeLanes(plan.temporaries, plan.capacity);
  }

  // Stores the outputs of the tile just computed and loads this core's next tile. Returns false if there
  // is none.
  __aicore__ inline bool Next() {
    const Region computed = tile_;
    const bool has_outputs = count_ > 0, has_next = Locate(next_tile_);
    next_tile_ += AscendC::GetBlockNum();
    if (has_outputs) {
      input_queue_.FreeTensor(input_);
      output_queue_.EnQue(output_);
    }
    // The last rows of a tile on ascend310p may make the scalar unit wait for the arithmetic, so all other
    // copies start before them.
    if (has_next) StartLoad();
    if (has_outputs) StartStore(computed);
    if (has_next) {
      CopyRowsLeft(tile_, 0, inputs_);
      input_queue_.EnQue(input_);
    }
    if (has_outputs) FinishStore(computed);
    if (has_next) FinishLoad();
    return has_next;
  }

  // The operator may overwrite an input's tile. Input tiles alternate between even and odd, and
  // output tiles are all even.
  template <typename T>
  __aicore__ inline Tile<T> Input(uint32_t index) const {
    return As<T>(TileOf(input_, index));
  }

  template <typename T>
  __aicore__ inline Tile<T> Output(uint32_t index) const {
    return As<T>(TileOf(output_, inputs_ + index));
  }

  // The lanes to compute, rounded up to whole repeats as Compare needs. Those past the data hold garbage and
  // are not stored.
  __aicore__ inline uint32_t count() const { return count_; }

  // Arithmetic on count() lanes, with the temporaries that tiling was asked for.
  __aicore__ inline TileLanes& lanes() { return lanes_; }

  __aicore__ inline const ElementwiseTiling& plan() const { return plan_; }

  // How many of this tile's columns an operand has.
  __aicore__ inline uint32_t ColumnsOf(uint32_t operand) const { return ColumnsOf(tile_, operand); }

 private:
  // The part of the walk that a tile covers.
  struct Region {
    uint64_t first[kWalkAxes];  // The index of its first element.
    uint32_t rows;
    uint32_t columns;
  };

  static constexpr uint32_t kRepeatHalves = 2 * kRepeatLanes;  // The lanes in a repeat of a 16-bit type.

  __aicore__ inline Tile<uint8_t> TileOf(const Tile<uint8_t>& buffer, uint32_t operand) const {
    const uint32_t bytes = plan_.capacity * plan_.walk.operands[operand].element_bytes;
    return SubTile(buffer, plan_.ub_offsets[operand], bytes);
  }

  __aicore__ inline uint32_t ColumnsOf(const Region& region, uint32_t operand) const {
    const uint64_t length = plan_.walk.operands[operand].columns;
    if (length <= region.first[kColumnAxis]) return 0;
    return ChunkLength(region.columns, length - region.first[kColumnAxis]);
  }

  // Where chunk `index` of an axis begins. A short last chunk takes elements from the one before it, since
  // CopyOut on ascend310p is safe only for a block or more.
  __aicore__ inline static uint64_t ChunkStart(uint64_t index, uint32_t size, uint64_t total) {
    if (index * size >= total) return total;
    return index == 0 ? 0 : Min(index * size, total - Min(kBlockBytes, size / 2));
  }

  // Moves to chunk `index` of an axis, and returns its length.
  __aicore__ inline uint32_t Seek(uint32_t axis, uint64_t index, uint32_t size) {
    tile_.first[axis] = ChunkStart(index, size, plan_.walk.shape[axis]);
    return static_cast<uint32_t>(ChunkStart(index + 1, size, plan_.walk.shape[axis]) - tile_.first[axis]);
  }

  // Moves to a tile. Returns false if it lies past the end.
  __aicore__ inline bool Locate(uint64_t tile) {
    tile_.columns = Seek(kColumnAxis, tile % column_tiles_, plan_.tile_columns);
    tile /= column_tiles_;
    tile_.rows = Seek(kRowAxis, tile % row_tiles_, plan_.tile_rows);
    tile /= row_tiles_;
    for (uint32_t axis = kRowAxis; axis-- > first_axis_;) {
      tile_.first[axis] = tile % plan_.walk.shape[axis];
      tile /= plan_.walk.shape[axis];
    }
    return tile == 0;
  }

  __aicore__ inline GM_ADDR TileAddress(const Region& region, uint32_t index) const {
    const WalkOperand& operand = plan_.walk.operands[index];
    uint64_t offset = 0;
    for (uint32_t axis = first_axis_; axis < kWalkAxes; ++axis)
      offset += region.first[axis] * operand.strides[axis];
    return global_[index] + offset * operand.element_bytes;
  }

  // An operand's part of a tile, in bytes. A row that is broadcast is copied only once.
  __aicore__ inline Rows RowsOf(const Region& region, uint32_t index) const {
    const uint32_t bytes = plan_.walk.operands[index].element_bytes;
    const uint32_t length = ColumnsOf(region, index) * bytes;
    if (plan_.pitch == 0) return Rows{1, region.rows * length, region.rows * length, plan_.capacity * bytes};
    const uint64_t stride = plan_.walk.operands[index].strides[kRowAxis] * bytes;
    return Rows{stride == 0 ? 1 : region.rows, length, stride, plan_.pitch * bytes};
  }

  __aicore__ inline bool IsBroadcastInRow(uint32_t index) const {
    return plan_.walk.operands[index].strides[kColumnAxis] == 0;
  }

  // Fills the tile of an input that has a single value for each row.
  template <typename Bits>
  __aicore__ inline void BroadcastInRows(uint32_t index) {
    const auto values = GlobalAt<Bits>(TileAddress(tile_, index));
    const uint64_t stride = plan_.walk.operands[index].strides[kRowAxis];
    if (stride == 0 || tile_.rows == 1)
      return ordered::Duplicate(Input<Bits>(index), values.GetValue(0), count_);
    WaitForVector();  // for the last use of the tile
    for (uint32_t row = 0; row < tile_.rows; ++row) {
      AscendC::Duplicate(Input<Bits>(index)[row * plan_.pitch], values.GetValue(row * stride), plan_.pitch);
    }
  }

  // Copies an input's first row to the others, twice as many at each step.
  __aicore__ inline void RepeatFirstRow(uint32_t index) {
    const Tile<uint8_t> tile = Input<uint8_t>(index);
    const uint32_t row = plan_.pitch * plan_.walk.operands[index].element_bytes, all = tile_.rows * row;
    for (uint32_t done = row; done < all; done *= 2)
      ordered::DataCopy(tile[done], tile, Min(done, all - done));
  }

  __aicore__ inline AscendC::GlobalTensor<uint8_t> InputInGm(uint32_t index) const {
    auto input = GlobalAt<uint8_t>(TileAddress(tile_, index));
#if __NPU_ARCH__ != 2002  // ascend310p takes no such hint.
    if (plan_.bypass_l2 >> index & 1) input.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
#endif
    return input;
  }

  // Copies an operand's rows in or out. On ascend310p it may leave some, and returns their number.
  template <class To, class From>
  __aicore__ inline static uint32_t StartCopy(const To& to, const From& from, const Rows& rows) {
    constexpr bool kInward = std::is_same<To, Tile<uint8_t>>::value;
#if __NPU_ARCH__ == 2002
    if (!FitsOneCopy<uint8_t>(rows)) {
      if constexpr (kInward) {
        return rows.count - CopyFirstRowsIn(to, from, rows);
      } else {
        return rows.count - CopyFirstRowsOut(to, from, rows);
      }
    }
#endif
    if constexpr (kInward) {
      CopyRowsIn(to, from, rows);
    } else {
      CopyRowsOut(to, from, rows);
    }
    return 0;
  }

  __aicore__ inline void StartLoad() {
    input_ = input_queue_.AllocTensor<uint8_t>();
    for (uint32_t i = 0; i < inputs_; ++i) {
      const bool is_copied = ColumnsOf(i) > 0 && !IsBroadcastInRow(i);
      rows_left_[i] = is_copied ? StartCopy(Input<uint8_t>(i), InputInGm(i), RowsOf(tile_, i)) : 0;
    }
  }

  // The scalar unit moves the end of each such row, word by word.
  template <typename Word>
  __aicore__ inline void CopyRowsLeftAs(const Region& region, uint32_t index) const {
    const Rows rows = RowsOf(region, index);
    const Tile<uint8_t> tile = TileOf(index < inputs_ ? input_ : output_, index);
    for (uint32_t row = rows.count - rows_left_[index]; row < rows.count; ++row) {
      const auto in_gm = GlobalAt<Word>(TileAddress(region, index) + row * rows.gm_stride);
      const Tile<Word> in_ub = As<Word>(tile[row * rows.ub_stride]);
      const uint32_t words = rows.length / sizeof(Word);
      index < inputs_ ? CopyIn(in_ub, in_gm, words) : CopyOut(in_gm, in_ub, words);
    }
  }

  // For the operands from `first` up to `end`.
  __aicore__ inline void CopyRowsLeft(const Region& region, uint32_t first, uint32_t end) const {
    for (uint32_t i = first; __NPU_ARCH__ == 2002 && i < end; ++i) {
      if (rows_left_[i] == 0) continue;
      const uint32_t bytes = plan_.walk.operands[i].element_bytes;
      if (bytes == 1) CopyRowsLeftAs<uint8_t>(region, i);
      if (bytes == 2) CopyRowsLeftAs<uint16_t>(region, i);
      if (bytes > 2) CopyRowsLeftAs<uint32_t>(region, i);
    }
  }

  __aicore__ inline void FinishLoad() {
    count_ = RoundUp(tile_.rows * (plan_.pitch == 0 ? tile_.columns : plan_.pitch), kRepeatHalves);
    lanes_.set_count(count_);
    input_ = input_queue_.DeQue<uint8_t>();
    for (uint32_t i = 0; i < inputs_; ++i) {
      const WalkOperand& operand = plan_.walk.operands[i];
      if (ColumnsOf(i) > 0 && IsBroadcastInRow(i)) {
        operand.element_bytes == sizeof(int16_t) ? BroadcastInRows<int16_t>(i) : BroadcastInRows<int32_t>(i);
      } else if (operand.strides[kRowAxis] == 0) {
        RepeatFirstRow(i);
      }
    }
    output_ = output_queue_.AllocTensor<uint8_t>();
  }

  __aicore__ inline void StartStore(const Region& region) {
    output_ = output_queue_.DeQue<uint8_t>();
    for (uint32_t i = inputs_; i < operands_; ++i) {
      const auto output = GlobalAt<uint8_t>(TileAddress(region, i));
      rows_left_[i] = StartCopy(output, Output<uint8_t>(i - inputs_), RowsOf(region, i));
    }
  }

  __aicore__ inline void FinishStore(const Region& region) {
    CopyRowsLeft(region, inputs_, operands_);
    output_queue_.FreeTensor(output_);
    count_ = 0;
  }

  const ElementwiseTiling& plan_;
  const uint32_t inputs_;
  const uint32_t operands_;
  const uint64_t row_tiles_;
  const uint64_t column_tiles_;
  uint64_t next_tile_;
  uint32_t first_axis_ = 0;  // The outer axes before it have one element.

  Region tile_ = {};
  uint32_t count_ = 0;

  GM_ADDR global_[kMaxOperands];
  uint32_t rows_left_[kMaxOperands] = {};  // The rows of a tile that need a copy each.
  AscendC::TPipe pipe_;
  // All inputs share one buffer, and so do all outputs. A tile thus costs the same few events for any number.
  AscendC::TQue<AscendC::TPosition::VECIN, 1> input_queue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> output_queue_;
  Tile<uint8_t> input_;
  Tile<uint8_t> output_;
  TileLanes lanes_;
};

}  // namespace cannery

// The engine for aligned pairs, where shape i of a meets only shape i of b. It goes through this core's
// tiles.
#pragma once

#include "../common/ramp.h"
#include "../common/transpose.h"
#include "shape_loader.h"

namespace cannery {

// Both sides are prepared in one pass and one table. b's shapes lie after a's, and have the other parity.
template <class Shape>
class AlignedPairs {
  using Prepared = typename ShapeLoader<Shape>::Prepared;

 public:
  __aicore__ inline AlignedPairs(AscendC::TPipe& pipe, const AlignedTiling& tiling, const Shape& shape,
                                 const AscendC::GlobalTensor<float>& a, const AscendC::GlobalTensor<float>& b)
      : tiling_(tiling),
        loader_(shape, tiling.shape),
        scratch_(Arena(pipe, tiling.arena_floats), tiling),
        a_source_(a),
        b_source_(b),
        b_first_(RoundUp(tiling.step, kBankLanes) + kRepeatLanes),
        table_lanes_(b_first_ + tiling.step),
        next_(static_cast<uint64_t>(AscendC::GetBlockIdx()) * tiling.step),
        splitter_(columns().all, scratch_.load.raw, scratch_.half_split, columns().count, columns().lanes),
        a_(loader_.From(scratch_.table.fields, 0)),
        b_(loader_.From(scratch_.table.fields, b_first_)) {
    ordered::Duplicate(scratch_.load.raw, 0.0f, static_cast<int32_t>(tiling.shape.columns * table_lanes_));
    FetchNext();
    FillRamp(ramp(), kBlockShapes);
    loader_.ListColumns(columns_, scratch_.load.split, 0);
  }

  // Prepares the next tile and starts to fetch the one after it, or returns false after the last.
  __aicore__ inline bool Next() {
    if (next_ >= tiling_.pairs) return false;
    first_ = Cut(next_);
    count_ = static_cast<uint32_t>(Cut(next_ + tiling_.step) - first_);
    next_ += static_cast<uint64_t>(AscendC::GetBlockNum()) * tiling_.step;
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for this tile's shapes to arrive
    splitter_.Split();
    FetchNext();
    TileLanes v = scratch_.load.temporaries;
    v.set_count(table_lanes_);
    loader_.shape().Prepare(v, a_, columns_);  // These lanes reach on through b's.
    return true;
  }

  // 0, 1, 2... up to kBlockShapes.
  __aicore__ inline const Tile<int32_t>& ramp() const { return scratch_.table.ramp; }
  __aicore__ inline uint64_t first() const { return first_; }
  __aicore__ inline uint32_t count() const { return count_; }
  __aicore__ inline const Prepared& a() const { return a_; }
  __aicore__ inline const Prepared& b() const { return b_; }

  // The columns of the tile's shapes, as GM holds them. a's start at lane 0, and b's at lane b_first().
  __aicore__ inline const TileArray& columns() const { return scratch_.load.split.columns; }
  __aicore__ inline uint32_t b_first() const { return b_first_; }

  // The formula's temporaries. Against them, a's fields count as even and b's as odd.
  __aicore__ inline TileLanes Lanes() const {
    TileLanes v = scratch_.temporaries;
    v.set_count(RoundUp(count(), kRepeatLanes));
    return v;
  }

 private:
  __aicore__ inline uint64_t Cut(uint64_t pair) const {
    return PlaceCut(pair, tiling_.pairs, kShortestStore);
  }

  __aicore__ inline void FetchNext() const {
    if (next_ >= tiling_.pairs) return;
    const uint64_t first = Cut(next_);
    const auto shapes = static_cast<uint32_t>(Cut(next_ + tiling_.step) - first);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the vector unit to finish with the raw shapes
    loader_.Fetch(scratch_.load.raw, 0, a_source_, first, shapes);
    loader_.Fetch(scratch_.load.raw, b_first_, b_source_, first, shapes);
  }

  const AlignedTiling tiling_;
  const ShapeLoader<Shape> loader_;
  const AlignedScratch scratch_;
  const AscendC::GlobalTensor<float> a_source_;
  const AscendC::GlobalTensor<float> b_source_;
  const uint32_t b_first_;
  const uint32_t table_lanes_;
  uint64_t next_;
  ColumnSplitter<Shape::kMaxColumns> splitter_;
  Prepared a_;
  const Prepared b_;
  Tile<float> columns_[Shape::kMaxColumns];
  uint64_t first_ = 0;
  uint32_t count_ = 0;
};

}  // namespace cannery

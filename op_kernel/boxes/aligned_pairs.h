// The tiles of row-by-row pairs that fall to this core, with their boxes prepared.
#pragma once

#include "box_table.h"

namespace cannery {

// Both boxes of the pairs are prepared in one pass, in one table: b's after a's, and on the other banks.
class AlignedPairs {
 public:
  __aicore__ inline AlignedPairs(AscendC::TPipe& pipe, const AlignedPairsTiling& tiling,
                                 const AscendC::GlobalTensor<float>& a, const AscendC::GlobalTensor<float>& b)
      : tiling_(tiling),
        a_(a),
        b_(b),
        b_first_(RoundUp(tiling.step, kBankLanes) + kRepeatLanes),
        table_lanes_(b_first_ + tiling.step),
        arena_(pipe, tiling.arena_floats),
        table_(arena_, tiling.layout, tiling.fields, Capacity(), Capacity()),
        raw_(arena_.Take(table_.columns() * Capacity())),
        next_(static_cast<uint64_t>(AscendC::GetBlockIdx()) * tiling.step) {
    AscendC::Duplicate(raw_, 0.0f, static_cast<int32_t>(table_.columns() * table_lanes_));
    FetchNext();
  }

  __aicore__ inline bool Next() {
    if (next_ >= tiling_.pairs) return false;
    first_ = next_;
    next_ += static_cast<uint64_t>(AscendC::GetBlockNum()) * tiling_.step;
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for this tile's boxes
    Arena arena = arena_;
    Tile<float> split[kMaxBoxColumns];
    table_.Split(arena, split, raw_, table_lanes_);
    FetchNext();
    table_.Prepare(arena, split, table_lanes_);
    return true;
  }

  __aicore__ inline const BoxTable& table() const { return table_; }
  __aicore__ inline uint64_t first() const { return first_; }
  __aicore__ inline uint32_t count() const { return ChunkLength(tiling_.step, tiling_.pairs - first_); }
  __aicore__ inline Box<Tile<float>> a() const { return table_.From(0); }
  __aicore__ inline Box<Tile<float>> b() const { return table_.From(b_first_); }

  // Temporaries for this tile, on which a's fields are even and b's are odd.
  __aicore__ inline TileLanes Lanes(TileBudget budget) const { return LanesIn(arena_, budget); }

  // The same, placed so that they leave alone the columns of the boxes, which are given too.
  __aicore__ inline TileLanes LanesBesideColumns(TileBudget budget, Tile<float>* of_a,
                                                 Tile<float>* of_b) const {
    Arena arena = arena_;
    const Tile<float> all = arena.Take(table_.columns() * table_.capacity());
    for (uint32_t column = 0; column < table_.columns(); ++column) {
      of_a[column] = all[column * table_.capacity()];
      of_b[column] = of_a[column][b_first_];
    }
    return LanesIn(arena, budget);
  }

 private:
  __aicore__ inline TileLanes LanesIn(Arena arena, TileBudget budget) const {
    arena.SwitchBanks();
    TileLanes v = arena.TakeLanes(budget, tiling_.tile_lanes);
    v.set_count(RoundUp(count(), kRepeatLanes));
    return v;
  }

  __aicore__ inline uint32_t Capacity() const { return 2 * tiling_.tile_lanes + kBankLanes; }

  __aicore__ inline void FetchNext() const {
    if (next_ >= tiling_.pairs) return;
    const uint32_t boxes = ChunkLength(tiling_.step, tiling_.pairs - next_);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the vector unit to be done with the raw boxes
    table_.Fetch(raw_, 0, a_, next_, boxes);
    table_.Fetch(raw_, b_first_, b_, next_, boxes);
  }

  const AlignedPairsTiling tiling_;
  const AscendC::GlobalTensor<float> a_;
  const AscendC::GlobalTensor<float> b_;
  const uint32_t b_first_;
  const uint32_t table_lanes_;
  Arena arena_;
  const BoxTable table_;
  const Tile<float> raw_;
  uint64_t next_;
  uint64_t first_ = 0;
};

}  // namespace cannery

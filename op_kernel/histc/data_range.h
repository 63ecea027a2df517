// Finds the minimum and the maximum of x, with all cores together.
#pragma once

#include "rule.h"
#include "values.h"

namespace cannery::histc {

// Runs on the scalar unit. `count` is at least 1.
template <class T>
__aicore__ inline Extremes<T> ExtremesOf(const Tile<T>& lows, const Tile<T>& highs, uint32_t count,
                                         uint32_t stride = 1) {
  Extremes<T> extremes{lows.GetValue(0), highs.GetValue(0)};
  for (uint32_t i = 1; i < count; ++i)
    extremes.Include(lows.GetValue(i * stride), highs.GetValue(i * stride));
  return extremes;
}

// The minimum and the maximum of each lane over several tiles. They are kept in Scratch::work.
template <class T>
class LaneExtremes {
 public:
  __aicore__ inline explicit LaneExtremes(const Scratch& scratch)
      : lows_(WorkTiles<T>(scratch).even), highs_(WorkTiles<T>(scratch).odd) {}

  __aicore__ inline bool IsEmpty() const { return lanes_ == 0; }

  // No tile may be longer than the first.
  __aicore__ inline void Include(const Tile<T>& tile, uint32_t count) {
    AscendC::Min(lows_, IsEmpty() ? tile : lows_, tile, count);
    AscendC::Max(highs_, IsEmpty() ? tile : highs_, tile, count);
    lanes_ = Max(lanes_, count);
  }

  __aicore__ inline Extremes<T> Reduce() {
    while (lanes_ > kBlockLanes) {
      const uint32_t kept = RoundUp(CeilDiv(lanes_, 2), kBlockLanes);
      AscendC::Min(lows_, lows_, lows_[kept], lanes_ - kept);
      AscendC::Max(highs_, highs_, highs_[kept], lanes_ - kept);
      lanes_ = kept;
    }
    WaitFor<HardEvent::V_S>();  // for the vector unit to fold the lanes into one block
    return ExtremesOf(lows_, highs_, lanes_);
  }

 private:
  Tile<T> lows_, highs_;
  uint32_t lanes_ = 0;
};

template <class T, class Wide = typename Values<T>::Wide>
__aicore__ inline Extremes<Wide> ExtremesOfShare(const Core& core, Values<T>& values) {
  LaneExtremes<Wide> lanes(core.scratch());
  for (values.Start(kTile); values.HasNext(); values.Release()) lanes.Include(values.Take(), values.count());
  return lanes.Reduce();
}

// The vector unit cannot order int64, so a tile that does not fit int32 goes through the scalar unit.
__aicore__ inline Extremes<int64_t> ExtremesOfShare(const Core& core, Values<int64_t>& values) {
  Extremes<int64_t> extremes{INT64_MAX, INT64_MIN};
  LaneExtremes<int32_t> lanes(core.scratch());
  for (values.Start(kTile); values.HasNext(); values.Release()) {
    const Tile<int64_t> tile = values.Take();
    if (NarrowInt64(core, tile, values.count())) {
      lanes.Include(core.scratch().keys, values.count());
      continue;
    }
    WaitFor<HardEvent::V_S>();  // for the tile to arrive, which the queue told only the vector unit
    for (uint32_t i = 0, count = values.count(); i < count; ++i) {
      const int64_t value = tile.GetValue(i);
      extremes.Include(value, value);
    }
    WaitFor<HardEvent::S_V>();  // for these reads to finish, before the tile is freed
  }
  if (!lanes.IsEmpty()) {
    const Extremes<int32_t> narrow = lanes.Reduce();
    extremes.Include(narrow.min, narrow.max);
  }
  return extremes;
}

// Every core calls this, and all get the same result. x is not empty.
template <class T, class Wide = typename Values<T>::Wide>
__aicore__ inline Extremes<Wide> DataRange(Core& core, Values<T>& values) {
  const uint32_t index = AscendC::GetBlockIdx(), readers = CeilDiv(core.tiling().count, core.tiling().share);
  Extremes<Wide> extremes{};
  if (index < readers) extremes = ExtremesOfShare(core, values);
  if (AscendC::GetBlockNum() > 1) {
    // Each core publishes a block that holds its minimum and then copies of its maximum.
    constexpr uint32_t kPerBlock = kBlockBytes / sizeof(Wide);
    const Tile<Wide> blocks = WorkTiles<Wide>(core.scratch()).even;
    for (uint32_t i = 0; i < kPerBlock; ++i) blocks.SetValue(i, i == 0 ? extremes.min : extremes.max);
    WaitFor<HardEvent::S_MTE3>();  // for the scalar unit to write this core's block
    AscendC::DataCopy(core.SharedExtremes()[index * kBlockLanes], As<int32_t>(blocks), kBlockLanes);
    core.SyncCores();  // for every core to publish its block
    AscendC::DataCopy(As<int32_t>(blocks), core.SharedExtremes(), readers * kBlockLanes);
    WaitFor<HardEvent::MTE2_S>();  // for the blocks to arrive
    extremes = ExtremesOf(blocks, blocks[1], readers, kPerBlock);
  }
  WaitFor<HardEvent::S_V>();  // for the scalar unit's reads to finish, before the tiles are used again
  return extremes;
}

}  // namespace cannery::histc

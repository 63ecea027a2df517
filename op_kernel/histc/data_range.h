// The least and the greatest value of x, found by all cores together.
#pragma once

#include "rule.h"
#include "values.h"

namespace cannery::histc {

template <class Wide>
__aicore__ inline Extremes<Wide> ExtremesOf(const Tile<Wide>& lows, const Tile<Wide>& highs, uint32_t count,
                                            uint32_t stride) {
  Extremes<Wide> extremes{lows.GetValue(0), highs.GetValue(0)};
  for (uint32_t i = 1; i < count; ++i)
    extremes.Include(lows.GetValue(i * stride), highs.GetValue(i * stride));
  return extremes;
}

template <class T>
__aicore__ inline Extremes<int64_t> ScalarExtremes(Values<T>& values) {
  Extremes<int64_t> extremes{INT64_MAX, INT64_MIN};
  for (values.Start(Core::kSlotWords); values.AreLeft(); values.Release()) {
    const auto tile = values.Take();
    WaitFor<HardEvent::V_S>();  // for the tile
    for (uint32_t i = 0, count = values.count(); i < count; ++i) {
      const int64_t value = tile.GetValue(i);
      extremes.Include(value, value);
    }
    WaitFor<HardEvent::S_V>();  // for these reads, before the tile is given back
  }
  return extremes;
}

template <class T, class Wide = typename Values<T>::Wide>
__aicore__ inline Extremes<Wide> VectorExtremes(const Core& core, Values<T>& values) {
  constexpr uint32_t kTile = Core::kSlotWords;
  const auto lows = core.Slot<Wide>(0), highs = core.Slot<Wide>(1);
  values.Start(kTile);
  uint32_t live = values.count();
  for (bool is_first = true; values.AreLeft(); values.Release(), is_first = false) {
    const auto tile = values.Take();
    AscendC::Min(lows, is_first ? tile : lows, tile, values.count());
    AscendC::Max(highs, is_first ? tile : highs, tile, values.count());
  }
  while (live > kBlockLanes) {
    const uint32_t kept = RoundUp(CeilDiv(live, 2), kBlockLanes);
    AscendC::Min(lows, lows, lows[kept], live - kept);
    AscendC::Max(highs, highs, highs[kept], live - kept);
    live = kept;
  }
  WaitFor<HardEvent::V_S>();  // for the last fold
  return ExtremesOf(lows, highs, live, 1);
}

template <class T, class Wide = typename Values<T>::Wide>
__aicore__ inline Extremes<Wide> DataRange(Core& core, Values<T>& values) {
  Extremes<Wide> extremes;
  if constexpr (sizeof(Wide) == sizeof(int64_t)) {
    extremes = ScalarExtremes(values);
  } else {
    extremes = VectorExtremes(core, values);
  }
  const uint32_t cores = AscendC::GetBlockNum();
  if (cores > 1) {
    // Each core publishes a block: its least value, then copies of its greatest.
    constexpr uint32_t kPerBlock = kBlockBytes / sizeof(Wide);
    const auto blocks = core.Slot<Wide>(0);
    for (uint32_t i = 0; i < kPerBlock; ++i) blocks.SetValue(i, i == 0 ? extremes.least : extremes.greatest);
    WaitFor<HardEvent::S_MTE3>();  // for this core's block
    AscendC::DataCopy(core.SharedExtremes()[AscendC::GetBlockIdx() * kBlockLanes], core.Slot(0), kBlockLanes);
    core.MeetOthers();
    AscendC::DataCopy(core.Slot(0), core.SharedExtremes(), cores * kBlockLanes);
    WaitFor<HardEvent::MTE2_S>();  // for all blocks
    extremes = ExtremesOf(blocks, blocks[1], cores, kPerBlock);
  }
  WaitFor<HardEvent::S_V>();  // for these reads, before the slots are reused
  return extremes;
}

}  // namespace cannery::histc

// The boxes of a window that one core looks after. They are prepared once, and stay at the start of the table
// until they are dropped or become candidates.
#pragma once

#include "../boxes/labelled.h"
#include "../boxes/shape_pairs.h"
#include "bit_words.h"
#include "packing.h"
#include "team.h"

namespace cannery {

template <class Pairs>
class OwnBoxes {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline OwnBoxes(const NmsRotatedTiling& tiling, const NmsScratch& scratch, const Pairs& pairs,
                             GM_ADDR boxes, GM_ADDR labels)
      : tiling_(tiling),
        scratch_(scratch),
        pairs_(pairs),
        fields_(pairs.table().fields),
        sizes_(pairs.a().From(fields_, 0).size),
        boxes_(boxes),
        labels_(labels) {
    ordered::Duplicate(fields_.all, 0.0f, static_cast<int32_t>(fields_.all.GetSize()));
  }

  __aicore__ inline uint32_t count() const { return count_; }
  // False if they are all padding.
  __aicore__ inline bool may_overlap() const { return count_ > 0 && had_areas_; }
  // The areas of all boxes of the table. A box of area 0 drops no other and is never dropped.
  __aicore__ inline const Tile<float>& sizes() const { return sizes_; }

  // Takes a run of an image's boxes. It also loads the image's first `head` boxes as candidates.
  __aicore__ inline void Load(uint64_t image, ShapeRun ranks, uint32_t head) {
    count_ = ranks.count;
    if (ranks.count + head == 0) return;
    const uint32_t lanes = kOwnBoxes + RoundUp(head, kRepeatLanes);
    const ShapeRun runs[2] = {{0, ranks.count}, {kOwnBoxes, head}};
    const uint64_t sources[2] = {image * tiling_.boxes + ranks.first, image * tiling_.boxes};
    const auto& loader = pairs_.a();
    Arena arena = pairs_.spare();
    const LoadScratch scratch(arena, loader.sizes(), kNmsTableLanes);
    loader.StartLoad(scratch, lanes);
    for (uint32_t i = 0; i < 2; ++i) {
      if (runs[i].count > 0)
        loader.Fetch(scratch.raw, runs[i].first, GlobalAt<float>(boxes_), sources[i], runs[i].count);
    }
    AscendC::Adds(scratch_.ranks, pairs_.ramp(), static_cast<int32_t>(ranks.first), kOwnBoxes);
    if (head > 0) AscendC::Adds(scratch_.ranks[kOwnBoxes], pairs_.ramp(), 0, kMaxCandidates);
    loader.FinishLoad(pairs_.table(), 0, lanes, scratch);

    // A box that is not finite acts as one of no area.
    TileLanes v = scratch.temporaries;
    v.set_count(lanes);
    const auto finite = v.NewMask();
    const Tile<float> zero = v.Even();
    v.Equal(finite, sizes_, sizes_);
    v.Also().Fill(zero, 0.0f);
    v.Also().GreaterThan(As<uint8_t>(scratch_.area_mask), sizes_, 0.0f);
    v.Select(sizes_, finite, sizes_, zero);
    WaitFor<HardEvent::V_S>();  // for the vector unit to write the mask
    const Tile<uint64_t> has_area = As<uint64_t>(scratch_.area_mask);
    had_areas_ = (has_area.GetValue(0) | has_area.GetValue(1)) != 0;

    if (tiling_.label_field == 0) return;
    const LabelLoader labels(pairs_, lanes);
    for (uint32_t i = 0; i < 2; ++i) {
      if (runs[i].count > 0) labels.Fetch(runs[i], labels_, sources[i]);
    }
    labels.Finish(tiling_.label_field);
  }

  // Removes the boxes whose bits are set in the two words. The others keep their order.
  __aicore__ inline void Remove(uint64_t low, uint64_t high) {
    const uint64_t alive[2] = {FirstBits(count_, 0) & ~low, FirstBits(count_, 1) & ~high};
    const uint32_t before = count_;
    count_ = AscendC::ScalarGetCountOfValue<1>(alive[0]) + AscendC::ScalarGetCountOfValue<1>(alive[1]);
    if (count_ == before || count_ == 0) return;
    scratch_.alive_mask.SetValue(0, alive[0]);
    scratch_.alive_mask.SetValue(1, alive[1]);
    WaitFor<HardEvent::S_V>();  // for the scalar unit to write the mask
    const Tile<uint32_t> mask = As<uint32_t>(scratch_.alive_mask);
    Compact(scratch_.ranks, scratch_.ranks, mask, before);
    PackBoxes(pairs_, {0, before}, mask);
  }

  // Starts to store the boxes for the team.
  __aicore__ inline void Store(const AscendC::GlobalTensor<float>& place) const {
    if (count_ == 0) return;
    const uint32_t lanes = FillUpBlock(sizes_, count_);
    WaitFor<HardEvent::V_MTE3>();  // for the vector unit to finish the boxes
    CopyRowsOut(place, fields_.all, Rows{fields_.count, lanes, kOwnBoxes, fields_.lanes});
    CopyOut(place[fields_.count * kOwnBoxes], As<float>(scratch_.ranks), lanes);
  }

 private:
  const NmsRotatedTiling& tiling_;
  const NmsScratch& scratch_;
  const Pairs& pairs_;
  const TileArray& fields_;
  const Tile<float> sizes_;
  GM_ADDR boxes_;
  GM_ADDR labels_;
  uint32_t count_ = 0;
  bool had_areas_ = false;
};

}  // namespace cannery

// Decides which boxes of a round are kept. Every core runs this on the same masks, which saves a second
// SyncAll.
#pragma once

#include "../boxes/pair_cull.h"
#include "box_masks.h"

namespace cannery {

// The masks that the cores publish in the workspace during a round.
struct RoundMasks {
  AscendC::GlobalTensor<uint32_t> of_cores;  // The boxes that a core's kept boxes of earlier rounds drop.
  AscendC::GlobalTensor<uint32_t> of_boxes;  // The boxes that a box of this round drops if it is kept.
};

class GreedySweep {
 public:
  __aicore__ inline explicit GreedySweep(const NmsScratch& own) : kept_(own.kept_mask) {}

  __aicore__ inline bool Keeps(uint32_t box) const {
    return (kept_.Word(0, box / kBitsPerWord) >> box % kBitsPerWord & 1) != 0;
  }

  // Returns how many of the round's `boxes` are kept. The scalar unit decides one word at a time, going from
  // kept box to kept box. Meanwhile the vector unit marks what those boxes drop in the later words.
  __aicore__ inline uint32_t Run(const Arena& spare, const RoundMasks& masks, uint32_t cores,
                                 uint32_t boxes) const {
    const SweepScratch scratch(spare, cores);
    const BoxMasks dropped(scratch.core_masks), drops(scratch.box_masks);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for earlier work to leave the arena
    CopyIn(dropped.Bits<uint32_t>(), masks.of_cores, cores * kMaskFloats);
    CopyIn(drops.Bits<uint32_t>(), masks.of_boxes, boxes * kMaskFloats);
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the masks to arrive
    dropped.ReduceOr(cores);

    uint32_t count = 0;
    for (uint32_t first = 0; first < boxes; first += kBitsPerWord) {
      const uint32_t word = first / kBitsPerWord;
      WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to mark what the earlier words drop
      uint64_t kept = 0;
      for (uint64_t open = ~dropped.Word(0, word) & FirstBits(boxes - first); open != 0; ++count) {
        const uint32_t bit = static_cast<uint32_t>(AscendC::ScalarGetSFFValue<1>(open));
        kept |= uint64_t{1} << bit;
        open &= ~(kept | drops.Word(first + bit, word));
        dropped.Or(drops.From(first + bit));
      }
      kept_.SetWord(0, word, kept);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to read the masks, before the arena is used
                                         // again
    return count;
  }

  // Stores the indices of the first `count` kept boxes. The round has `boxes` boxes, from index `first` on.
  __aicore__ inline void StoreIndices(const Arena& spare, const Tile<int32_t>& ramp,
                                      const AscendC::GlobalTensor<int64_t>& keep, uint32_t count,
                                      uint32_t first, uint32_t boxes) const {
    if (count == 0) return;
    const IndexScratch scratch(spare);
    Compact(scratch.indices, ramp, kept_.Bits<uint32_t>(), boxes);
    AscendC::Adds(scratch.indices, scratch.indices, static_cast<int32_t>(first), static_cast<int32_t>(count));
    AscendC::Cast(scratch.wide_indices, scratch.indices, AscendC::RoundMode::CAST_NONE, count);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the vector unit to write the indices
    CopyOut(keep, scratch.wide_indices, count);
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for them to leave the arena
  }

 private:
  const BoxMasks kept_;
};

}  // namespace cannery

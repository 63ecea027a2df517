// The greedy sweep over one round. Every core runs it on the same ballot, which saves them a second meeting.
#pragma once

#include "../boxes/box_cull.h"
#include "box_sets.h"

namespace cannery {

// What the cores have found out in a round: first, for each core, the boxes that its kept boxes of earlier
// rounds drop; then, for each box, the boxes that it drops if it is kept.
struct Ballot {
  AscendC::GlobalTensor<uint32_t> of_cores;
  AscendC::GlobalTensor<uint32_t> of_boxes;
};

class Verdict {
 public:
  __aicore__ inline explicit Verdict(Arena& arena) : kept_(arena, 1) {}

  __aicore__ inline bool Keeps(uint32_t box) const {
    return (kept_.Word(0, box / kBitsPerWord) >> box % kBitsPerWord & 1) != 0;
  }

  // Returns how many of the round's `boxes` are kept. The scalar unit settles one word at a time, going from
  // kept box to kept box, while the vector unit carries what they drop to the later words.
  __aicore__ inline uint32_t Reach(Arena arena, const Ballot& ballot, uint32_t cores, uint32_t boxes) const {
    const BoxSets dropped(arena, kMaxNmsCores), drops(arena, kRoundBoxes);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the arena's last user
    CopyIn(dropped.Bits<uint32_t>(), ballot.of_cores, cores * kSetFloats);
    CopyIn(drops.Bits<uint32_t>(), ballot.of_boxes, boxes * kSetFloats);
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the ballot
    dropped.Fold(cores);

    uint32_t count = 0;
    for (uint32_t first = 0; first < boxes; first += kBitsPerWord) {
      const uint32_t word = first / kBitsPerWord;
      WaitFor<AscendC::HardEvent::V_S>();  // for all that the earlier words drop
      uint64_t kept = 0;
      for (uint64_t open = ~dropped.Word(0, word) & FirstBits(boxes - first); open != 0; ++count) {
        const uint32_t bit = static_cast<uint32_t>(AscendC::ScalarGetSFFValue<1>(open));
        kept |= uint64_t{1} << bit;
        open &= ~(kept | drops.Word(first + bit, word));
        dropped.Unite(drops.From(first + bit));
      }
      kept_.SetWord(0, word, kept);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the sets to be read, before the arena is used again
    return count;
  }

  // Stores the indices of the first `count` kept boxes, where the round's `boxes` start at `first`.
  __aicore__ inline void Announce(Arena arena, const Tile<int32_t>& ramp,
                                  const AscendC::GlobalTensor<int64_t>& keep, uint32_t count, uint32_t first,
                                  uint32_t boxes) const {
    if (count == 0) return;
    const auto indices = arena.Take<int32_t>(kRoundBoxes);
    const auto wide = arena.Take<int64_t>(2 * kRoundBoxes);
    Compact(indices, ramp, kept_.Bits<uint32_t>(), boxes);
    AscendC::Adds(indices, indices, static_cast<int32_t>(first), static_cast<int32_t>(count));
    AscendC::Cast(wide, indices, AscendC::RoundMode::CAST_NONE, count);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the indices
    CopyOut(keep, wide, count);
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for them to be stored, before the arena is used again
  }

 private:
  const BoxSets kept_;
};

}  // namespace cannery

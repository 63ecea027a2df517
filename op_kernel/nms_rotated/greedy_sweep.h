// Decides which candidates of a round are kept.
// Every core runs this on the same masks, which saves a barrier between the cores.
//
// A candidate is kept if no kept one drops it. So those that no possibly kept candidate drops are surely
// kept, and only those that no surely kept one drops are possibly kept. The vector unit narrows both sets a
// few times. The scalar unit then decides the few candidates between them, in order.
#pragma once

#include "../boxes/grid_lanes.h"
#include "bit_words.h"
#include "team.h"

namespace cannery {

class GreedySweep {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline GreedySweep(const Arena& spare, const NmsScratch& own, uint32_t candidates)
      : scratch_(spare), own_(own), candidates_(candidates), rows_(RoundUp(candidates, 2 * kRepeatLanes)) {}

  // Call this before the round's last barrier, so that it runs while the core waits there.
  __aicore__ inline void Clear() const {
    constexpr uint32_t kLastRows = 2 * kRepeatLanes;  // Not all of these are candidates.
    ordered::Duplicate(scratch_.possible_mask, uint16_t{UINT16_MAX}, 2 * kMaskFloats);
    for (uint32_t plane = 0; plane * kPlaneBits < rows_; ++plane) {
      AscendC::Duplicate(At(scratch_.masks, plane, rows_ - kLastRows), uint16_t{0}, kLastRows * kBlockHalves);
    }
    AscendC::Duplicate(own_.kept_mask, uint16_t{UINT16_MAX}, 2 * kMaskFloats);
  }

  // Fills kept_mask, and returns how many candidates are kept.
  __aicore__ inline uint32_t Run(const Team& team, bool may_overlap) const {
    if (may_overlap) Narrow(team);
    WaitFor<HardEvent::V_S>();  // for the vector unit to write both sets
    const uint32_t kept = DecideTheRest();
    WaitFor<HardEvent::S_V>();  // for the scalar unit to finish kept_mask
    return kept;
  }

 private:
  static constexpr uint32_t kBlockHalves = 2 * kBlockLanes;

  __aicore__ static inline Tile<uint16_t> At(const Tile<uint16_t>& masks, uint32_t plane,
                                             uint32_t candidate) {
    return masks[MaskBlock(plane, candidate) * kBlockHalves];
  }

  // Leaves the surely kept candidates in kept_mask, and the possibly kept ones in possible_mask.
  __aicore__ inline void Narrow(const Team& team) const {
    constexpr uint32_t kPasses = 3;
    // Only later candidates have bits in a plane.
    for (uint32_t plane = 0, first = 0; first < candidates_; ++plane, first += kPlaneBits) {
      CopyIn(As<float>(At(scratch_.masks, plane, first)), team.Masks(plane)[first * kBlockLanes],
             (candidates_ - first) * kBlockLanes);
    }
    WaitFor<HardEvent::MTE2_V>();  // for the masks to arrive
    const Tile<uint16_t> sets[2] = {scratch_.possible_mask, own_.kept_mask};
    for (uint32_t pass = 0; pass < kPasses; ++pass) FindSpared(sets[1 - pass % 2], sets[pass % 2]);
  }

  // Copies the masks of one plane to `masked`, with only the bits of `droppers` left. It does not wait.
  __aicore__ inline void KeepBitsOf(const Tile<uint16_t>& droppers, uint32_t plane) const {
    const uint32_t first = plane * kPlaneBits;
    AscendC::And(At(scratch_.masked, plane, first), At(scratch_.masks, plane, first),
                 droppers[plane * kBlockHalves], 2 * kWholeRepeat,
                 static_cast<uint8_t>((rows_ - first) / kRepeatBlocks),
                 AscendC::BinaryRepeatParams(1, 1, 0, 8, 8, 0));
  }

  // Finds the candidates that none of `droppers` drops.
  __aicore__ inline void FindSpared(const Tile<uint16_t>& spared, const Tile<uint16_t>& droppers) const {
    WaitForVector();  // for `droppers`
    for (uint32_t plane = 0; plane * kPlaneBits < rows_; ++plane) KeepBitsOf(droppers, plane);
    const Tile<uint16_t> masked = scratch_.masked;
    for (uint32_t plane = 1, first = kPlaneBits; first < rows_; ++plane, first += kPlaneBits) {
      const uint32_t start = first * kBlockHalves;
      ordered::Or(masked[start], masked[start], At(masked, plane, first),
                  static_cast<int32_t>(rows_ * kBlockHalves - start));
    }
    // Each candidate now has one block, which must be all 0. Comparing its eight words gives a byte.
    const Tile<half> bytes = As<half>(scratch_.clear_words_as_half);
#if __NPU_ARCH__ == 2002  // ascend310p compares only floats.
    const Tile<float> words = As<float>(masked);
    ordered::Cast(words, As<int32_t>(masked), kIntegerToFloat, rows_ * kBlockLanes);
    ordered::CompareScalar(scratch_.clear_words, words, 0.0f, AscendC::CMPMODE::EQ, rows_ * kBlockLanes);
#else
    ordered::CompareScalar(scratch_.clear_words, As<int32_t>(masked), 0, AscendC::CMPMODE::EQ,
                           rows_ * kBlockLanes);
#endif
    ordered::Cast(bytes, scratch_.clear_words, AscendC::RoundMode::CAST_NONE, rows_);
    ordered::CompareScalar(As<uint8_t>(spared), bytes, static_cast<half>(255.0f), AscendC::CMPMODE::EQ,
                           rows_);
  }

  __aicore__ inline uint32_t DecideTheRest() const {
    const Tile<uint64_t> masks = As<uint64_t>(scratch_.masks), kept_mask = As<uint64_t>(own_.kept_mask);
    uint64_t kept[kMaxCandidates / kBitsPerWord];
    uint32_t count = 0;
    for (uint32_t word = 0; word * kBitsPerWord < candidates_; ++word) {
      const uint64_t filled = As<uint64_t>(own_.filled_mask).GetValue(word) & FirstBits(candidates_, word);
      kept[word] = kept_mask.GetValue(word) & filled;
      uint64_t open = As<uint64_t>(scratch_.possible_mask).GetValue(word) & filled & ~kept[word];
      for (; open != 0; open &= open - 1) {
        const uint32_t candidate = word * kBitsPerWord + AscendC::ScalarGetSFFValue<1>(open);
        // A kept candidate that drops it is not among the surely kept, and so tends to come just before it.
        uint64_t droppers = 0;
        for (uint32_t k = word + 1; k-- > 0 && droppers == 0;) {
          const uint32_t block = MaskBlock(k / kPlaneWords, candidate);
          droppers = masks.GetValue(block * kPlaneWords + k % kPlaneWords) & kept[k];
        }
        if (droppers == 0) kept[word] |= BitOf(candidate);
      }
      kept_mask.SetValue(word, kept[word]);
      count += AscendC::ScalarGetCountOfValue<1>(kept[word]);
    }
    return count;
  }

  const SweepScratch scratch_;
  const NmsScratch& own_;
  const uint32_t candidates_;
  const uint32_t rows_;  // The candidates, rounded up to the lanes of a 16-bit repeat.
};

}  // namespace cannery

// Few bins: each key fetches a block of tiny counters in which only its own is 1, and the blocks are added
// up. Whenever the counters could be full, every other one moves to a second repeat and all become twice as
// wide.
#pragma once

#include "keys.h"

namespace cannery::histc {

class OneHotCounter {
 public:
  __aicore__ inline explicit OneHotCounter(Core& core)
      : core_(core),
        table_(core.Allocate(kOneHotTableWords)),
        totals_(core.Allocate(kOneHotTotalWords)),
        groups_(CeilDiv(core.tiling().bins, kGroupBins)),
        bits_(core.tiling().bins <= kGroupBins / 2 ? 4 : 2),
        planes_(32 / bits_) {
    AscendC::Duplicate(table_, 0, kOneHotTableWords);
    AscendC::Duplicate(totals_, 0, kOneHotTotalWords);
    WaitFor<HardEvent::V_S>();  // for the zeros
    for (uint32_t plane = 0; plane < planes_; ++plane) {
      // Each widening sorts by the lowest bit of the field's number, so planes come in bit-reversed order.
      uint32_t field = 0;
      for (uint32_t bit = 1; bit < planes_; bit *= 2) field = 2 * field + ((plane & bit) != 0 ? 1 : 0);
      for (uint32_t word = 0; word < kBlockLanes; ++word) {
        table_.SetValue((kFirstRow + plane * kBlockLanes + word) * kBlockLanes + word, 1 << (field * bits_));
      }
    }
    WaitFor<HardEvent::S_V>();  // for the table
  }

  // The keys in slot 2: a multiple of three batches, which is what 2-bit counters can take.
  __aicore__ inline void Add(uint32_t count) const {
    const Words offsets = core_.Slot(2), nibbles = core_.Slot(3);
    const uint32_t nibble_words = kBatchWords * (4 / bits_);
    AscendC::Adds(offsets, offsets, -kSkippedKey, count);
    AscendC::Muls(offsets, offsets, static_cast<int32_t>(kBlockBytes), count);
    for (uint32_t group = 0; group < groups_; ++group) {
      const Words skipped_row = table_[(kFirstRow - 1 - group * kGroupBins) * kBlockLanes];
      SumThreeBatches(nibbles, skipped_row, offsets);
      for (uint32_t at = 3 * kOneHotBatch; at < count; at += 3 * kOneHotBatch) {
        SumThreeBatches(core_.Slot(0), skipped_row, offsets[at]);
        AscendC::Add(nibbles, nibbles, core_.Slot(0), nibble_words);
      }
      AddToTotals(totals_[group * kGroupBins * kBlockLanes], nibbles, nibble_words);
    }
  }

  __aicore__ inline void Finish() const {
    // A repeat of the totals holds eight partial counts for each of eight bins.
    const uint8_t repeats = static_cast<uint8_t>(groups_ * planes_);
    const Words counts = core_.Slot(0);
    AscendC::Duplicate(counts, 0, repeats * kBlockLanes);
    for (uint32_t block = 0; block < 8; ++block) {
      AscendC::Add(counts, counts, totals_[block * kBlockLanes], uint64_t{kRepeatLanes}, repeats / 8,
                   AscendC::BinaryRepeatParams(1, 1, 8, 8, 8, 64));
    }
    AddToOutput(core_, 0, counts, core_.tiling().bins);
  }

 private:
  static constexpr uint32_t kBatchWords = kOneHotBatch * kBlockLanes;
  // Rows of zeros lie on both sides, for skipped keys and for those of other groups.
  static constexpr uint32_t kFirstRow = (kMaxGroups - 1) * kGroupBins + 1;

  // Counters of `bits` bits in `words` become counters of twice that in twice the room. `src` is lost.
  __aicore__ inline void Widen(const Words& dst, const Words& src, uint32_t words, uint32_t bits) const {
    const auto even_fields = As<uint16_t>(core_.Mask(0));
    const auto repeats = static_cast<uint8_t>(words / kRepeatLanes);
    const AscendC::BinaryRepeatParams every_other(1, 1, 1, 16, 8, 0);
    AscendC::Duplicate(As<uint32_t>(even_fields), UINT32_MAX / ((1u << bits) + 1), kRepeatLanes);
    AscendC::And(As<uint16_t>(dst), As<uint16_t>(src), even_fields, uint64_t{2 * kRepeatLanes}, repeats,
                 every_other);
    AscendC::ShiftRight(As<uint32_t>(src), As<uint32_t>(src), bits, words);
    AscendC::And(As<uint16_t>(dst[kRepeatLanes]), As<uint16_t>(src), even_fields, uint64_t{2 * kRepeatLanes},
                 repeats, every_other);
  }

  __aicore__ inline static void Fetch(const Words& rows, const Words& table, const Words& offsets) {
    AscendC::Gatherb(As<uint32_t>(rows), As<uint32_t>(table), As<uint32_t>(offsets),
                     kBatchWords / kRepeatLanes, AscendC::GatherRepeatParams(1, 8));
  }

  // Leaves 4-bit counters in `nibbles`, which may be slot 0.
  __aicore__ inline void SumThreeBatches(const Words& nibbles, const Words& table,
                                         const Words& offsets) const {
    const Words sum = core_.Slot(1), second = core_.Slot(0), third = second[kBatchWords];
    Fetch(sum, table, offsets);
    Fetch(second, table, offsets[kOneHotBatch]);
    Fetch(third, table, offsets[2 * kOneHotBatch]);
    AscendC::Add(sum, sum, second, kBatchWords);
    AscendC::Add(bits_ == 4 ? nibbles : sum, sum, third, kBatchWords);
    if (bits_ == 2) Widen(nibbles, sum, kBatchWords, 2);
  }

  __aicore__ inline void AddToTotals(const Words& totals, const Words& nibbles, uint32_t words) const {
    const Words bytes = core_.Slot(0), shorts = bytes[words], ints = bytes;
    Widen(bytes, nibbles, words, 4);
    FoldByHalves(bytes, 16, words / 8);
    Widen(shorts, bytes, words / 8, 8);
    FoldByHalves(shorts, 4, words / 16);
    Widen(ints, shorts, words / 16, 16);
    AscendC::Add(totals, totals, ints, planes_ * kRepeatLanes);
  }

  const Core& core_;
  Words table_, totals_;
  uint32_t groups_;
  uint32_t bits_;    // of a counter in the table
  uint32_t planes_;  // counters in a word
};

template <class T>
__aicore__ inline void CountOneHot(Core& core, Keys<T>& keys) {
  keys.Start(kOneHotTile);
  const OneHotCounter counter(core);
  while (keys.AreLeft()) counter.Add(keys.Next(3 * kOneHotBatch));
  counter.Finish();
}

}  // namespace cannery::histc

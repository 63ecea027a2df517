// Counts up to 256 bins. Each key fetches a row of 2-bit or 4-bit counters in which only its own is 1, and
// the rows are added up. Before the counters could overflow, every other one moves to a second repeat, and
// all become twice as wide.
#pragma once

#include "keys.h"
#include "output.h"

namespace cannery::histc {

// One instruction fetches the rows of a batch of keys. A 2-bit counter can take 3 batches before it
// overflows, and a 4-bit one can take 15.
constexpr uint32_t kOneHotBatch = 512;
constexpr uint32_t kOneHotTile = 15 * kOneHotBatch;

class OneHotCounter {
 public:
  __aicore__ inline OneHotCounter(const Core& core, const OneHotScratch& scratch)
      : core_(core),
        table_(scratch.table),
        totals_(scratch.totals),
        groups_(CeilDiv(core.tiling().bins, kGroupBins)),
        bits_(core.tiling().bins <= kGroupBins / 2 ? 4 : 2),
        planes_(32 / bits_) {
    AscendC::Duplicate(table_, 0, OneHotScratch::kTableWords);
    AscendC::Duplicate(totals_, 0, OneHotScratch::kTotalWords);
    for (uint32_t bits = 2; bits <= 16; bits *= 2)
      AscendC::Duplicate(As<uint32_t>(EvenFields(bits)), UINT32_MAX / ((1u << bits) + 1), kBlockLanes);
    WaitFor<HardEvent::V_S>();  // for the vector unit to clear the table
    for (uint32_t plane = 0; plane < planes_; ++plane) {
      // Each widening separates the even fields of a word from the odd ones, so the fields end up in
      // bit-reversed order.
      uint32_t field = 0;
      for (uint32_t bit = 1; bit < planes_; bit *= 2) field = 2 * field + ((plane & bit) != 0 ? 1 : 0);
      for (uint32_t word = 0; word < kBlockLanes; ++word) {
        table_.SetValue((kFirstRow + plane * kBlockLanes + word) * kBlockLanes + word, 1 << (field * bits_));
      }
    }
    WaitFor<HardEvent::S_V>();  // for the scalar unit to write the ones
  }

  // Counts the keys in Scratch::keys. `count` is a multiple of three batches.
  __aicore__ inline void Add(uint32_t count) const {
    const Words offsets = core_.scratch().keys, nibbles = core_.scratch().spare;
    const Words more_nibbles = WorkTiles<int32_t>(core_.scratch()).even;
    const uint32_t nibble_words = kBatchWords * (4 / bits_);
    AscendC::Adds(offsets, offsets, -kSkippedKey, count);
    AscendC::Muls(offsets, offsets, static_cast<int32_t>(kBlockBytes), count);
    for (uint32_t group = 0; group < groups_; ++group) {
      const Words skipped_row = table_[(kFirstRow - 1 - group * kGroupBins) * kBlockLanes];
      SumThreeBatches(nibbles, skipped_row, offsets);
      for (uint32_t at = 3 * kOneHotBatch; at < count; at += 3 * kOneHotBatch) {
        SumThreeBatches(more_nibbles, skipped_row, offsets[at]);
        AscendC::Add(nibbles, nibbles, more_nibbles, nibble_words);
      }
      AddToTotals(totals_[group * kGroupBins * kBlockLanes], nibbles, nibble_words);
    }
  }

  __aicore__ inline void Finish() const {
    // A repeat of the totals holds eight partial counts for each of eight bins.
    const uint8_t repeats = static_cast<uint8_t>(groups_ * planes_);
    const Words counts = WorkTiles<int32_t>(core_.scratch()).even;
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

  // A block in which every other field of 2, 4, 8 or 16 bits is set. These are the table's last four rows.
  __aicore__ inline Tile<uint16_t> EvenFields(uint32_t bits) const {
    return As<uint16_t>(table_[OneHotScratch::kTableWords - (bits == 16 ? 4 : bits / 4 + 1) * kBlockLanes]);
  }

  // Turns `words` of counters of `bits` bits into twice as many words of counters twice as wide. Overwrites
  // `src`.
  __aicore__ inline void Widen(const Words& dst, const Words& src, uint32_t words, uint32_t bits) const {
    const auto even_fields = EvenFields(bits);
    const auto repeats = static_cast<uint8_t>(words / kRepeatLanes);
    const AscendC::BinaryRepeatParams every_other(1, 1, 0, 16, 8, 0);
    AscendC::And(As<uint16_t>(dst), As<uint16_t>(src), even_fields, uint64_t{2 * kRepeatLanes}, repeats,
                 every_other);
    AscendC::ShiftRight(As<uint32_t>(src), As<uint32_t>(src), bits, words);
    AscendC::And(As<uint16_t>(dst[kRepeatLanes]), As<uint16_t>(src), even_fields, uint64_t{2 * kRepeatLanes},
                 repeats, every_other);
  }

  __aicore__ inline static void Fetch(const Words& rows, const Words& table, const Words& offsets,
                                      uint32_t batches) {
    AscendC::Gatherb(As<uint32_t>(rows), As<uint32_t>(table), As<uint32_t>(offsets),
                     static_cast<uint8_t>(batches * kBatchWords / kRepeatLanes),
                     AscendC::GatherRepeatParams(1, 8));
  }

  // Leaves 4-bit counters in `nibbles`, which may be the even tile of Scratch::work.
  __aicore__ inline void SumThreeBatches(const Words& nibbles, const Words& table,
                                         const Words& offsets) const {
    const WorkTiles<int32_t> work(core_.scratch());
    const Words sum = work.odd, second = SubTile(work.even, 0, kBatchWords);
    const Words third = SubTile(work.even, kBatchWords, kBatchWords);
    Fetch(sum, table, offsets, 1);
    Fetch(work.even, table, offsets[kOneHotBatch], 2);
    AscendC::Add(sum, sum, second, kBatchWords);
    AscendC::Add(bits_ == 4 ? nibbles : sum, sum, third, kBatchWords);
    if (bits_ == 2) Widen(nibbles, sum, kBatchWords, 2);
  }

  __aicore__ inline void AddToTotals(const Words& totals, const Words& nibbles, uint32_t words) const {
    // Each sum frees the room that the next widening needs.
    const Words bytes = As<int32_t>(core_.scratch().work), shorts = bytes[words], ints = bytes;
    Widen(bytes, nibbles, words, 4);
    SumRows(bytes, 16, words / 8);
    Widen(shorts, bytes, words / 8, 8);
    SumRows(shorts, 4, words / 16);
    Widen(ints, shorts, words / 16, 16);
    AscendC::Add(totals, totals, ints, planes_ * kRepeatLanes);
  }

  const Core& core_;
  Words table_, totals_;
  uint32_t groups_;
  uint32_t bits_;    // The width of a counter in the table.
  uint32_t planes_;  // The counters in a word of the table.
};

template <class T>
__aicore__ inline void CountOneHot(Core& core, Keys<T>& keys) {
  keys.Start(kOneHotTile);
  const OneHotCounter counter(core, OneHotScratch(core.arena()));
  while (keys.HasNext()) counter.Add(keys.Next(3 * kOneHotBatch));
  counter.Finish();
}

}  // namespace cannery::histc

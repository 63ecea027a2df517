// Lists the pairs of a block whose bounds meet. All others have an overlap of exactly 0.
//
// The longer side of the block runs along the lanes, in chunks of kRepeatLanes boxes. A pair's number is
// (chunk * padded length of the shorter side + box of the shorter side) * kRepeatLanes + lane.
#pragma once

#include "box_table.h"
#include "grid_lanes.h"

namespace cannery {

// Consecutive boxes of a table.
struct BoxRun {
  uint32_t first;
  uint32_t count;
};

// Packs the first `count` values whose bit is set, and says how many that are.
template <class T, class Word>
__aicore__ inline uint32_t Compact(const Tile<T>& packed, const Tile<T>& values, const Tile<Word>& bits,
                                   uint32_t count) {
  uint64_t kept = 0;
  AscendC::GatherMask(packed, values, bits, true, count, AscendC::GatherMaskParams(1, 1, 8, 8), kept);
  return static_cast<uint32_t>(kept);
}

class BoxCull {
 public:
  // The list holds pair numbers plus this, so that they fit signed 16-bit lanes.
  static constexpr int32_t kNumberBias = -static_cast<int32_t>(kBlockPairs / 2);
  static constexpr uint32_t kTooMany = UINT32_MAX;

  __aicore__ inline BoxCull(const BoxTable& table, uint32_t table_lanes, BoxRun longer, BoxRun shorter)
      : table_(table),
        table_lanes_(table_lanes),
        longer_(longer),
        shorter_(shorter),
        rows_(RoundUp(shorter.count, kBlockLanes)),
        words_(RoundUp(longer.count, kRepeatLanes) * rows_ / kWordPairs) {}

  // Leaves the rising numbers of the near pairs at the start of `arena` (kCullFloats), and returns their
  // count or kTooMany. Compacting is slow, so it is done first on words of 16 bits, then only within the
  // words kept.
  __aicore__ inline uint32_t List(Arena arena) const {
    const Arena below_bits = arena;
    const auto list = arena.Take<int16_t>(kCandidateFloats);
    const auto candidates = arena.Take<int16_t>(kCandidateFloats);
    const auto kept_bits = arena.Take<uint16_t>(kPairBitsFloats);
    const auto kept_starts = arena.Take<int16_t>(kPairBitsFloats);
    const auto bits = arena.Take<uint16_t>(kPairBitsFloats);
    MarkNearPairs(below_bits, bits);
    const uint32_t words = KeepNearWords(below_bits, kept_bits, kept_starts, bits);
    if (words > kMaxNearWords) return kTooMany;
    if (words == 0) return 0;

    const auto within_word = As<int16_t>(bits);
    AscendC::Cast(within_word, table_.ramp(), AscendC::RoundMode::CAST_NONE, kRepeatLanes);
    SpreadToBlocks(candidates, kept_starts, words);
    AscendC::Add(candidates, candidates, within_word, uint64_t{2 * kRepeatLanes},
                 static_cast<uint8_t>((words + 7) / 8), AscendC::BinaryRepeatParams(1, 1, 0, 8, 8, 0));
    const uint32_t near = Compact(list, candidates, kept_bits, words * kWordPairs);
    return near * kSparseShare > longer_.count * shorter_.count ? kTooMany : near;
  }

 private:
  static constexpr uint32_t kWordPairs = 16;
  static constexpr uint32_t kSides = 4;

  // Lanes after the end of a run get a low bound that is above every high one.
  __aicore__ inline void HidePadding(const Tile<float>& low, BoxRun run, uint32_t step) const {
    const uint32_t used = run.count % step;
    if (used == 0) return;
    uint64_t padding[2] = {(UINT64_MAX >> (kRepeatLanes - step + used)) << used, 0};
    AscendC::Duplicate(low[run.first + run.count - used], 0x1.8p127f, padding, 1, 1, 8);
  }

  __aicore__ inline void MarkNearPairs(Arena arena, const Tile<uint16_t>& bits) const {
    Xy<Tile<float>> low{arena.Take(kBlockBoxes), arena.Take(kBlockBoxes)};
    Xy<Tile<float>> high{arena.Take(kBlockBoxes), arena.Take(kBlockBoxes)};
    TileLanes v = Arena(arena).TakeLanes(kBoundsTiles, kBlockBoxes);
    v.set_count(table_lanes_);
    BoxBounds(v, low, high, table_.From(0), table_.layout());

    const Tile<float> bounds[kSides] = {low.x, low.y, high.x, high.y};
    GridOperand per_row[kSides];
    HidePadding(low.x, shorter_, kBlockLanes);
    for (uint32_t side = 0; side < kSides; ++side) {
      per_row[side] = PerRow(arena.Take(RoundUp(kBlockShortSide * kBlockLanes, kBankLanes)));
      SpreadToBlocks(per_row[side].tile, bounds[side][shorter_.first], rows_);
    }
    HidePadding(low.x, longer_, kRepeatLanes);  // Only now: it may cover boxes of the shorter side.

    Tile<uint16_t> meets[kSides] = {bits};
    for (uint32_t side = 1; side < kSides; ++side) {
      arena.SwitchBanks();
      meets[side] = arena.Take<uint16_t>(kPairBitsFloats);
    }
    const GridLanes grid(v, rows_);
    for (uint32_t lane = 0; lane < longer_.count; lane += kRepeatLanes) {
      const uint32_t box = longer_.first + lane, word = lane * rows_ / kWordPairs;
      for (uint32_t axis = 0; axis < 2; ++axis) {
        grid.LessEqual(As<uint8_t>(meets[axis][word]), per_row[axis], PerColumn(bounds[axis + 2][box]));
        grid.LessEqual(As<uint8_t>(meets[axis + 2][word]), PerColumn(bounds[axis][box]), per_row[axis + 2]);
      }
    }
    AscendC::And(meets[1], meets[1], meets[0], static_cast<int32_t>(words_));
    AscendC::And(meets[2], meets[2], meets[3], static_cast<int32_t>(words_));
    AscendC::And(bits, meets[1], meets[2], static_cast<int32_t>(words_));
  }

  // Packs the words that are not 0, and the biased numbers of their first pairs.
  __aicore__ inline uint32_t KeepNearWords(Arena arena, const Tile<uint16_t>& kept_bits,
                                           const Tile<int16_t>& kept_starts,
                                           const Tile<uint16_t>& bits) const {
    const auto as_half = arena.Take<half>(kPairBitsFloats);
    const auto starts = arena.Take<int16_t>(kPairBitsFloats);
    const auto nonzero = arena.Take<uint16_t>(kPairBitsFloats / kWordPairs);
    const uint32_t padded = RoundUp(words_, 2 * kRepeatLanes);
    constexpr int32_t kRamp = kBlockBoxes;

    AscendC::Cast(starts, table_.ramp(), AscendC::RoundMode::CAST_NONE, kRamp);
    AscendC::Cast(as_half, As<int16_t>(bits), AscendC::RoundMode::CAST_RINT, padded);
    AscendC::Muls(starts, starts, static_cast<int16_t>(kWordPairs), kRamp);
    AscendC::CompareScalar(As<uint8_t>(nonzero), as_half, static_cast<half>(0.0f), AscendC::CMPMODE::NE,
                           padded);
    for (int32_t word = (padded - 1) / kRamp * kRamp; word >= 0; word -= kRamp) {
      AscendC::Adds(starts[word], starts,
                    static_cast<int16_t>(word * static_cast<int32_t>(kWordPairs) + kNumberBias), kRamp);
    }
    Compact(kept_bits, bits, nonzero, words_);
    return Compact(kept_starts, starts, nonzero, words_);
  }

  const BoxTable& table_;
  uint32_t table_lanes_;
  BoxRun longer_;
  BoxRun shorter_;
  uint32_t rows_;
  uint32_t words_;
};

}  // namespace cannery

// Upright bounds of the boxes in a table, and grids of bits that say which bounds meet.
#pragma once

#include "box_table.h"
#include "grid_lanes.h"

namespace cannery {

enum BoundSide : uint32_t { kLowX, kLowY, kHighX, kHighY, kBoundSides };

class BoundTiles {
 public:
  // Keeps kBoundSides * kBlockBoxes floats of the arena.
  __aicore__ inline BoundTiles(Arena& arena, const BoxTable& table, uint32_t lanes) {
    for (Tile<float>& side : sides_) side = arena.Take(kBlockBoxes);
    Xy<Tile<float>> low{sides_[kLowX], sides_[kLowY]}, high{sides_[kHighX], sides_[kHighY]};
    TileLanes v = Arena(arena).TakeLanes(kBoundsTiles, kBlockBoxes);
    v.set_count(lanes);
    BoxBounds(v, low, high, table.From(0), table.layout());
  }

  __aicore__ inline Tile<float> From(uint32_t side, uint32_t first) const { return sides_[side][first]; }

  // The lanes from the end of a run to the next multiple of `step` get a low bound above every high one.
  __aicore__ inline void HidePadding(BoxRun run, uint32_t step) const {
    const uint32_t used = run.count % step;
    if (used == 0) return;
    uint64_t padding[2] = {(UINT64_MAX >> (kRepeatLanes - step + used)) << used, 0};
    AscendC::Duplicate(From(kLowX, run.first + run.count - used), 0x1.8p127f, padding, 1, 1, 8);
  }

 private:
  Tile<float> sides_[kBoundSides];
};

// Collects comparisons of several grids, 64 bits to a row, and then combines them all at once.
class MeetingBits {
 public:
  // `bits` has `floats` floats, and three times as many are taken.
  __aicore__ inline MeetingBits(Arena arena, const Tile<uint16_t>& bits, uint32_t floats) {
    tests_[0] = bits;
    for (uint32_t side = 1; side < kBoundSides; ++side) {
      arena.SwitchBanks();
      tests_[side] = arena.Take<uint16_t>(floats);
    }
  }

  // `first_row` is a multiple of 4.
  __aicore__ inline void Compare(uint32_t first_row, uint32_t rows, const GridOperand* one,
                                 const GridOperand* other) const {
    for (uint32_t low = kLowX; low <= kLowY; ++low) {
      const uint32_t high = low + kHighX;
      CompareGrid(As<uint8_t>(tests_[low][first_row * kRowWords]), one[low], other[high],
                  AscendC::CMPMODE::LE, rows);
      CompareGrid(As<uint8_t>(tests_[high][first_row * kRowWords]), other[low], one[high],
                  AscendC::CMPMODE::LE, rows);
    }
  }

  __aicore__ inline void Combine(uint32_t rows) const {
    const auto words = static_cast<int32_t>(rows * kRowWords);
    AscendC::And(tests_[1], tests_[1], tests_[0], words);
    AscendC::And(tests_[2], tests_[2], tests_[3], words);
    AscendC::And(tests_[0], tests_[1], tests_[2], words);
  }

 private:
  static constexpr uint32_t kRowWords = kRepeatLanes / 16;
  Tile<uint16_t> tests_[kBoundSides];
};

}  // namespace cannery

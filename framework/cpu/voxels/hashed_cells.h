// A hash table from a cell to its voxel. Its size follows the number of voxels, whatever the grid.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cell_list.h"

namespace cannery {

class HashedCells {
 public:
  explicit HashedCells(int64_t max_voxels) : max_voxels_(max_voxels), cells_(max_voxels + 1) {
    // Where few slots are taken, a search nearly always ends at its first, which the CPU can predict.
    while ((int64_t{1} << bits_) < 6 * max_voxels) ++bits_;
    slots_.resize(size_t{1} << bits_);
  }

  int64_t voxels() const { return voxels_; }

  void Assign(CellList list, int count, int32_t* voxels) {
    int64_t cells[kCellsAtOnce];
    for (int k = 0; k < count; ++k) cells[k] = Pack(list.z[k], list.y[k], list.x[k]);
    size_t slots[kCellsAtOnce];
    for (int k = 0; k < count; ++k) __builtin_prefetch(&slots_[slots[k] = FirstSlot(cells[k])]);
    // This pass only reads the table, so its searches overlap.
    int unknown[kCellsAtOnce], unknown_count = 0;
    for (int k = 0; k < count; ++k) voxels[k] = slots_[slots[k] = Search(cells[k], slots[k])];
    if (voxels_ == max_voxels_) return;
    for (int k = 0; k < count; ++k) {
      unknown[unknown_count] = k;
      unknown_count += (voxels[k] == 0) & (cells[k] >= 0);
    }
    for (int u = 0; u < unknown_count; ++u) {
      const int k = unknown[u];
      int32_t& voxel = slots_[Search(cells[k], slots[k])];
      if (voxel == 0 && voxels_ < max_voxels_) cells_[voxel = ++voxels_] = cells[k];
      voxels[k] = voxel;
    }
  }

 private:
  // Each coordinate is below 2^21. The result is negative for a point outside the grid, whose z is -1.
  static int64_t Pack(uint64_t z, uint64_t y, uint64_t x) { return z << 42 | y << 21 | x; }

  size_t FirstSlot(uint64_t cell) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t mixed = cell * kGoldenRatio;
    return (mixed ^ mixed >> 32) * kGoldenRatio >> (64 - bits_);
  }

  // The slot of the cell, or the empty one where it belongs.
  size_t Search(int64_t cell, size_t slot) const {
    // Whether a cell is known is as good as random, so the two tests share one branch.
    while (std::min<uint64_t>(slots_[slot], cells_[slots_[slot]] ^ cell) != 0)
      slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  const int32_t max_voxels_;
  int32_t voxels_ = 0;
  int bits_ = 4;
  std::vector<int32_t> slots_;
  std::vector<int64_t> cells_;  // Of each voxel.
};

}  // namespace cannery

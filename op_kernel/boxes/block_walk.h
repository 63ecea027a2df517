// The blocks of a batched M x N call that fall to this core.
#pragma once

#include "kernel_operator.h"
#include "pairs_tiling.h"

namespace cannery {

// Where a walk stands along one axis.
struct AxisPlace {
  uint32_t region;
  uint64_t region_first;
  uint64_t region_end;
  uint64_t first;  // Where the block starts within its batch.
  uint32_t count;
};

// Regions go to the cores in turn. A region's blocks come row by row, so each shape meets those of the other
// side in rising order.
class BlockWalk {
 public:
  // Cuts move so that no block has fewer than `shortest` consecutive results, unless the whole call has. If a
  // row is shorter than that, a block has enough whole rows or batches. A kernel that stores a matrix of
  // floats passes kShortestStore.
  __aicore__ inline explicit BlockWalk(const BlockCuts& cuts, uint32_t shortest = 1)
      : cuts_(cuts),
        fewest_columns_(shortest),
        fewest_rows_(cuts.columns.length < shortest ? shortest : 1),
        fewest_batches_(cuts.rows.length * cuts.columns.length < shortest ? shortest : 1),
        next_(AscendC::GetBlockIdx()) {}

  __aicore__ inline bool Next() {
    if (started_ && (Step(columns_, cuts_.columns, fewest_columns_) || Step(rows_, cuts_.rows, fewest_rows_)))
      return true;
    const uint32_t regions = cuts_.rows.regions * cuts_.columns.regions;
    if (regions == 0) return false;
    const uint64_t batch = next_ / regions * cuts_.block_batches;
    if (batch >= cuts_.batches) return false;
    batch_ = PlaceCut(batch, cuts_.batches, fewest_batches_);
    batches_ = PlaceCut(batch + cuts_.block_batches, cuts_.batches, fewest_batches_) - batch_;
    const uint32_t region = next_ % regions;
    rows_ = Enter(cuts_.rows, region / cuts_.columns.regions, fewest_rows_);
    columns_ = Enter(cuts_.columns, region % cuts_.columns.regions, fewest_columns_);
    next_ += AscendC::GetBlockNum();
    started_ = true;
    return true;
  }

  __aicore__ inline uint64_t batch() const { return batch_; }
  __aicore__ inline uint32_t batches() const { return batches_; }
  __aicore__ inline const AxisPlace& rows() const { return rows_; }
  __aicore__ inline const AxisPlace& columns() const { return columns_; }

  // The block's first shapes, counted through all batches.
  __aicore__ inline uint64_t a_first() const { return batch_ * cuts_.rows.length + rows_.first; }
  __aicore__ inline uint64_t b_first() const { return batch_ * cuts_.columns.length + columns_.first; }

 private:
  __aicore__ static inline AxisPlace Enter(const AxisCut& cut, uint32_t region, uint32_t fewest) {
    const uint64_t first = PlaceCut(region * cut.region, cut.length, fewest);
    const uint64_t end = PlaceCut((region + 1) * cut.region, cut.length, fewest);
    return {region, first, end, first,
            static_cast<uint32_t>(PlaceCut<uint64_t>(cut.block, end - first, fewest))};
  }

  // Moves to the next block. After the region's last one, it moves back to the first and returns false.
  __aicore__ static inline bool Step(AxisPlace& place, const AxisCut& cut, uint32_t fewest) {
    const bool more = place.first + place.count < place.region_end;
    place.first = more ? place.first + place.count : place.region_first;
    place.count = PlaceCut<uint64_t>(cut.block, place.region_end - place.first, fewest);
    return more;
  }

  const BlockCuts& cuts_;
  const uint32_t fewest_columns_;
  const uint32_t fewest_rows_;
  const uint32_t fewest_batches_;
  uint64_t next_;
  uint64_t batch_ = 0;
  uint32_t batches_ = 0;
  AxisPlace rows_ = {};
  AxisPlace columns_ = {};
  bool started_ = false;
};

}  // namespace cannery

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
  __aicore__ inline explicit BlockWalk(const BlockCuts& cuts) : cuts_(cuts), next_(AscendC::GetBlockIdx()) {}

  __aicore__ inline bool Next() {
    if (started_ && (Step(columns_, cuts_.columns) || Step(rows_, cuts_.rows))) return true;
    const uint32_t regions = cuts_.rows.regions * cuts_.columns.regions;
    if (regions == 0) return false;
    batch_ = next_ / regions * cuts_.block_batches;
    if (batch_ >= cuts_.batches) return false;
    const uint32_t region = next_ % regions;
    rows_ = Enter(cuts_.rows, region / cuts_.columns.regions);
    columns_ = Enter(cuts_.columns, region % cuts_.columns.regions);
    next_ += AscendC::GetBlockNum();
    started_ = true;
    return true;
  }

  __aicore__ inline uint64_t batch() const { return batch_; }
  __aicore__ inline uint32_t batches() const {
    return ChunkLength(cuts_.block_batches, cuts_.batches - batch_);
  }
  __aicore__ inline const AxisPlace& rows() const { return rows_; }
  __aicore__ inline const AxisPlace& columns() const { return columns_; }

  // The block's first shapes, counted through all batches.
  __aicore__ inline uint64_t a_first() const { return batch_ * cuts_.rows.length + rows_.first; }
  __aicore__ inline uint64_t b_first() const { return batch_ * cuts_.columns.length + columns_.first; }

 private:
  __aicore__ static inline AxisPlace Enter(const AxisCut& cut, uint32_t region) {
    const uint64_t first = region * cut.region, end = Min(first + cut.region, cut.length);
    return {region, first, end, first, ChunkLength(cut.block, end - first)};
  }

  // Moves to the next block. After the region's last one, it moves back to the first and returns false.
  __aicore__ static inline bool Step(AxisPlace& place, const AxisCut& cut) {
    const bool more = place.first + place.count < place.region_end;
    place.first = more ? place.first + place.count : place.region_first;
    place.count = ChunkLength(cut.block, place.region_end - place.first);
    return more;
  }

  const BlockCuts& cuts_;
  uint64_t next_;
  uint64_t batch_ = 0;
  AxisPlace rows_ = {};
  AxisPlace columns_ = {};
  bool started_ = false;
};

}  // namespace cannery

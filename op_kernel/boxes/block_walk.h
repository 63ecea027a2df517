// The blocks of a batched M x N call that fall to this core.
#pragma once

#include "../common/sizes.h"
#include "box_budget.h"

namespace cannery {

// Where a walk stands along one axis.
struct AxisPlace {
  uint32_t region;
  uint64_t region_first;
  uint64_t region_end;
  uint64_t first;  // Of the block, within its batch.
  uint32_t count;
};

// Regions go to the cores in turn. Within one, blocks come row by row, so both axes rise.
class BlockWalk {
 public:
  __aicore__ inline explicit BlockWalk(const BoxBlocks& sizes)
      : sizes_(sizes), next_(AscendC::GetBlockIdx()) {}

  __aicore__ inline bool Next() {
    if (started_ && (Step(columns_, sizes_.columns) || Step(rows_, sizes_.rows))) return true;
    const uint32_t regions = sizes_.rows.regions * sizes_.columns.regions;
    if (regions == 0) return false;
    batch_ = next_ / regions * sizes_.block_batches;
    if (batch_ >= sizes_.batches) return false;
    const uint32_t region = next_ % regions;
    rows_ = Enter(sizes_.rows, region / sizes_.columns.regions);
    columns_ = Enter(sizes_.columns, region % sizes_.columns.regions);
    next_ += AscendC::GetBlockNum();
    started_ = true;
    return true;
  }

  __aicore__ inline uint64_t batch() const { return batch_; }
  __aicore__ inline uint32_t batches() const {
    return ChunkLength(sizes_.block_batches, sizes_.batches - batch_);
  }
  __aicore__ inline const AxisPlace& rows() const { return rows_; }
  __aicore__ inline const AxisPlace& columns() const { return columns_; }

  // The block's first boxes, counted through all batches.
  __aicore__ inline uint64_t a_first() const { return batch_ * sizes_.rows.length + rows_.first; }
  __aicore__ inline uint64_t b_first() const { return batch_ * sizes_.columns.length + columns_.first; }

 private:
  __aicore__ static inline AxisPlace Enter(const AxisCut& cut, uint32_t region) {
    const uint64_t first = region * cut.region, end = Min(first + cut.region, cut.length);
    return {region, first, end, first, ChunkLength(cut.block, end - first)};
  }

  // Goes on to the next block, or back to the region's first and says false.
  __aicore__ static inline bool Step(AxisPlace& place, const AxisCut& cut) {
    const bool more = place.first + place.count < place.region_end;
    place.first = more ? place.first + place.count : place.region_first;
    place.count = ChunkLength(cut.block, place.region_end - place.first);
    return more;
  }

  const BoxBlocks& sizes_;
  uint64_t next_;
  uint64_t batch_ = 0;
  AxisPlace rows_ = {};
  AxisPlace columns_ = {};
  bool started_ = false;
};

}  // namespace cannery

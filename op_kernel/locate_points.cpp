// Finds the lowest box that holds each point, through a grid of cells or by testing every pair.
#include "locate_points/box_cells.h"
#include "locate_points_tiling.h"

namespace cannery {

using AscendC::HardEvent;

// Each core takes a region of points through all blocks of boxes.
class PointLocator {
 public:
  __aicore__ inline PointLocator(AscendC::TPipe& pipe, const LocatePointsTiling& tiling, GM_ADDR points,
                                 GM_ADDR boxes, GM_ADDR index, GM_ADDR partials)
      : tiling_(tiling),
        spare_(pipe, tiling.pairs.arena_floats),
        pairs_(spare_, tiling.pairs, points, boxes),
        lowest_(TakeLowest(spare_)),
        beside_boxes_(spare_),
        cells_(pairs_, CellLists(spare_, tiling.sorts_boxes)),
        index_(GlobalAt<int64_t>(index)),
        partials_(GlobalAt<float>(partials)) {}

  __aicore__ inline void Run() {
    for (BlockWalk walk(tiling_.pairs.cuts, tiling_.pairs.fewest_points); walk.Next();) {
      const uint32_t boxes = walk.rows().count, points = walk.columns().count;
      const uint32_t lanes = RoundUp(points, kRepeatLanes);
      if (boxes == 0) {
        ordered::Duplicate(lowest_, kNoBox, lanes);
      } else {
        if (MeetsNewBoxes(walk)) LoadBoxes(walk.a_first(), boxes);
        pairs_.LoadPoints(spare_, walk.b_first(), points);
        if (!SearchCells(lanes, boxes)) SearchGrids(points, boxes);
      }
      Finish(walk, lanes);
    }
  }

 private:
  // A container has no use for its size, so that field holds its index in the block, as a float.
  __aicore__ inline Tile<float> BoxIndices() const { return pairs_.BoxesIn(pairs_.table().fields).size; }

  __aicore__ inline void LoadBoxes(uint64_t first, uint32_t count) {
    constexpr uint32_t kTries = 2;
    pairs_.LoadBoxes(beside_boxes_, first, count);
    ordered::Cast(BoxIndices(), pairs_.table().ramp, kIntegerToFloat, RoundUp(count, kRepeatLanes));
    cell_tries_ = tiling_.sorts_boxes && cells_.Sort(spare_, count) ? kTries : 0;
  }

  // Returns false once the search has cost about as much as testing every pair would. After two such
  // failures, it no longer tries for this block of boxes.
  __aicore__ inline bool SearchCells(uint32_t lanes, uint32_t boxes) {
    constexpr uint32_t kStepsPerGrid = 7;
    if (cell_tries_ == 0) return false;
    if (cells_.Search(spare_, lowest_, lanes, kStepsPerGrid * CeilDiv(boxes, kRepeatLanes))) return true;
    --cell_tries_;
    return false;
  }

  // Tests every pair. Lower boxes come later, and so overwrite higher ones.
  __aicore__ inline void SearchGrids(uint32_t points, uint32_t boxes) const {
    const GridSearchScratch scratch(spare_, tiling_.pairs);
    const Tile<float>& holders = scratch.holders;
    const Tile<float> of_blocks = TileLanes(scratch.grid.test.temporaries).Odd();
    const uint32_t step = pairs_.GridRowsFor(points);
    for (uint32_t first = 0; first < points; first += step) {
      const auto rows = static_cast<uint8_t>(RoundUp(Min(step, points - first), kBlockLanes));
      pairs_.ChooseRows(scratch.grid, first, rows);
      AscendC::Duplicate(holders, kNoBox, rows * kRepeatLanes);
      for (uint32_t chunk = CeilDiv(boxes, kRepeatLanes); chunk-- > 0;) {
        pairs_.TestGrid(scratch.grid, rows, chunk * kRepeatLanes);
        const GridOperand indices = PerColumn(BoxIndices()[chunk * kRepeatLanes]);
        ordered::Select(holders, scratch.grid.test.inside, indices.tile, holders,
                        AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, kWholeRepeat, rows,
                        StridesOf(indices, holders));
      }
      ordered::BlockReduceMin(of_blocks, holders, rows, kWholeRepeat, 1, 1, 8);
      ordered::BlockReduceMin(lowest_[first], of_blocks, rows / kBlockLanes, kWholeRepeat, 1, 1, 8);
    }
  }

  // Merges `lowest_` with what the earlier blocks of boxes found. The last block of boxes stores the results.
  // The others leave the lowest boxes so far in the workspace.
  __aicore__ inline void Finish(const BlockWalk& walk, uint32_t lanes) const {
    const LocatedScratch scratch(spare_);
    const AxisPlace &boxes = walk.rows(), &points = walk.columns();
    const uint64_t partial = walk.batch() * tiling_.partial_pitch() + points.first;
    const uint32_t partial_count = RoundUp(points.count, kBlockLanes);
    if (boxes.first > 0) {
      WaitFor<HardEvent::V_MTE2>();     // for the search to leave the arena
      WaitFor<HardEvent::MTE3_MTE2>();  // for the earlier partials to reach the workspace
      CopyIn(scratch.earlier, partials_[partial], partial_count);
      ordered::Adds(lowest_, lowest_, ToFloat(static_cast<uint32_t>(boxes.first)), partial_count);
      WaitFor<HardEvent::MTE2_V>();  // for them to arrive
      ordered::Min(lowest_, lowest_, scratch.earlier, partial_count);
    }
    if (boxes.first + boxes.count < boxes.region_end) {
      WaitFor<HardEvent::V_MTE3>();  // for the partials
      CopyOut(partials_[partial], lowest_, partial_count);
    } else {
      // The boxes that fill up the last repeat have indices past the end, and so count as none.
      ordered::CompareScalar(scratch.found, lowest_, ToFloat(static_cast<uint32_t>(boxes.region_end)),
                             AscendC::CMPMODE::LT, lanes);
      ordered::Select(lowest_, scratch.found, lowest_, -1.0f, AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE,
                      lanes);
      ToInteger(scratch.indices, lowest_, lanes);
      scratch.wide.Widen(scratch.indices, pairs_.table().ramp, lanes);
      WaitFor<HardEvent::V_MTE3>();  // for the results
      CopyPieceOut(index_[walk.b_first()], scratch.wide.indices, points.count);
    }
    WaitFor<HardEvent::MTE3_V>();  // for the store to leave UB
  }

  const LocatePointsTiling& tiling_;
  Arena spare_;
  const PointPairs pairs_;
  const Tile<float> lowest_;
  const Arena beside_boxes_;  // For loading boxes, which may overwrite the cells' lists.
  BoxCells cells_;
  const AscendC::GlobalTensor<int64_t> index_;
  const AscendC::GlobalTensor<float> partials_;
  uint32_t cell_tries_ = 0;
};

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_locate_points(GM_ADDR points, GM_ADDR boxes, GM_ADDR index,
                                                            GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::LocatePointsTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  cannery::PointLocator(pipe, plan, points, boxes, index, AscendC::GetUserWorkspace(workspace)).Run();
}

// Loads a block of boxes and a block of points, and tests them against each other in grids.
#pragma once

#include "../boxes/block_walk.h"
#include "../boxes/shape_loader.h"
#include "../common/ramp.h"
#include "../formulas/box_shape.h"
#include "../formulas/point_in_box.h"
#include "mask_lanes.h"
#include "scratch.h"

namespace cannery {

class PointPairs {
 public:
  // Takes its lasting tiles from `arena`.
  __aicore__ inline PointPairs(Arena& arena, const PointsTiling& tiling, GM_ADDR points, GM_ADDR boxes)
      : tiling_(tiling),
        scratch_(arena, tiling),
        loader_({tiling.layout}, tiling.box),
        points_(GlobalAt<float>(points)),
        boxes_(GlobalAt<float>(boxes)) {
    FillRamp(scratch_.boxes.ramp, kBlockPoints);
    ordered::Muls(scratch_.point_offsets, scratch_.boxes.ramp,
                  static_cast<int32_t>(tiling.point_columns * sizeof(float)), int32_t{kBlockPoints});
  }

  __aicore__ inline const PointsTiling& tiling() const { return tiling_; }
  __aicore__ inline const ShapeTable& table() const { return scratch_.boxes; }

  // The containers in `fields`, which are laid out as the table's, from lane `first` on.
  __aicore__ inline Box<Tile<float>> BoxesIn(const TileArray& fields, uint32_t first = 0) const {
    return loader_.From(fields, first);
  }

  __aicore__ inline Point<Tile<float>> points() const {
    const TileArray& tiles = scratch_.points;
    return {{tiles[0], tiles[1]}, tiles[tiles.count - 1]};
  }

  // Fills the table with containers. Their last repeat is filled up with boxes whose columns are 0.
  __aicore__ inline void LoadBoxes(Arena spare, uint64_t first, uint32_t count) const {
    const uint32_t lanes = RoundUp(count, kRepeatLanes);
    const LoadScratch load(spare, tiling_.box, tiling_.table_lanes);
    loader_.Load(table(), {0, count}, lanes, load, boxes_, first);
    TileLanes v = load.temporaries;
    v.set_count(lanes);
    Box<Tile<float>> boxes = BoxesIn(table().fields);
    MakeContainer(v, boxes, tiling_.layout, tiling_.margin);
  }

  // Fills points(). Their last repeat is filled up with zeros.
  __aicore__ inline void LoadPoints(const Arena& spare, uint64_t first, uint32_t count) const {
    const Tile<float> raw = TakeRawPoints(spare, tiling_);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for earlier work to leave the arena
    CopyIn(raw, points_[first * tiling_.point_columns], count * tiling_.point_columns);
    WaitForVector();  // for earlier work to be done with the points
    for (uint32_t axis = 0; axis < tiling_.coordinates() && count % kRepeatLanes != 0; ++axis) {
      AscendC::Duplicate(scratch_.points[axis][RoundDown(count, kRepeatLanes)], 0.0f, kRepeatLanes);
    }
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the points to arrive
    WaitForVector();                        // for the zeros
    for (uint32_t axis = 0; axis < tiling_.coordinates(); ++axis) {
      AscendC::Gather(scratch_.points[axis], raw, As<uint32_t>(scratch_.point_offsets), axis * sizeof(float),
                      count);
    }
  }

  // The rows of each grid for `count` points, so that the grids are about equally long.
  __aicore__ inline uint32_t GridRowsFor(uint32_t count) const {
    return RoundUp(CeilDiv(count, CeilDiv(count, tiling_.grid_rows)), kBlockLanes);
  }

  // Makes `rows` points, from `first` on, the rows of the next grids. `first` is a multiple of kBlockLanes.
  __aicore__ inline void ChooseRows(const PointGridScratch& grid, uint32_t first, uint32_t rows) const {
    for (uint32_t axis = 0; axis < tiling_.coordinates(); ++axis) {
      SpreadToBlocks(grid.point_blocks[axis], scratch_.points[axis][first], rows);
    }
  }

  // Tests the rows against the kRepeatLanes boxes from `first_box` on. grid.test.inside gets 64 bits a row.
  __aicore__ inline void TestGrid(const PointGridScratch& grid, uint32_t rows, uint32_t first_box) const {
    GridOperand fields[BoxShape::kMaxFields];
    for (uint32_t field = 0; field < tiling_.box.fields; ++field) {
      fields[field] = PerColumn(table().fields[field][first_box]);
    }
    const TileArray& blocks = grid.point_blocks;
    const Point<GridOperand> points{{PerRow(blocks[0]), PerRow(blocks[1])}, PerRow(blocks[blocks.count - 1])};
    Tile<uint8_t> inside = grid.test.inside, within = grid.test.within;
    PointInBox(MaskLanes<GridLanes>(GridLanes(grid.test.temporaries, rows)), inside, within, points,
               loader_.shape().View(fields), tiling_.layout);
  }

 private:
  const PointsTiling& tiling_;
  const PointPairsScratch scratch_;
  const ShapeLoader<BoxShape> loader_;
  const AscendC::GlobalTensor<float> points_;
  const AscendC::GlobalTensor<float> boxes_;
};

// Whether a walk has come to another block of boxes.
__aicore__ inline bool MeetsNewBoxes(const BlockWalk& walk) {
  return walk.columns().first == walk.columns().region_first;
}

}  // namespace cannery

// Whether each box holds each point, as a matrix of bytes.
#include "points/point_pairs.h"
#include "points_in_boxes_tiling.h"

namespace cannery {

// Tests every pair, because a test costs less than culling it would.
class InsideMatrix {
 public:
  __aicore__ inline InsideMatrix(AscendC::TPipe& pipe, const PointsInBoxesTiling& tiling, GM_ADDR points,
                                 GM_ADDR boxes, GM_ADDR inside)
      : tiling_(tiling),
        spare_(pipe, tiling.pairs.arena_floats),
        pairs_(spare_, tiling.pairs, points, boxes),
        constants_(spare_),
        inside_(GlobalAt<uint8_t>(inside)) {
    pipe.InitBuffer(results_, kInsideTiles, tiling.result_bytes());
    ordered::Duplicate(As<half>(constants_.ones), static_cast<half>(1.0f), 2 * kRepeatLanes);
    if (!PacksRows()) return;
    for (uint32_t row = 0; row < 2; ++row) {
      constants_.box_lanes.SetValue(row, (uint64_t{1} << tiling.pairs.cuts.rows.length) - 1);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write those bits
  }

  __aicore__ inline void Run() {
    const BlockCuts& cuts = tiling_.pairs.cuts;
    for (BlockWalk walk(cuts, tiling_.pairs.fewest_points); walk.Next();) {
      const AxisPlace &boxes = walk.rows(), &points = walk.columns();
      if (MeetsNewBoxes(walk)) pairs_.LoadBoxes(spare_, walk.a_first(), boxes.count);
      pairs_.LoadPoints(spare_, walk.b_first(), points.count);
      const uint32_t step = pairs_.GridRowsFor(points.count);
      for (uint32_t first = 0; first < points.count; first += step) {
        const Rows rows{Min(step, points.count - first), boxes.count, cuts.rows.length, tiling_.pitch()};
        StoreRows(inside_[(walk.b_first() + first) * cuts.rows.length + boxes.first], first, rows);
      }
    }
  }

 private:
  // A chip that cannot store rows shorter than a block gets them end to end.
  __aicore__ inline bool PacksRows() const {
    return kShortestStore > 1 && tiling_.pairs.cuts.rows.length < kBlockBytes;
  }

  __aicore__ inline void StoreRows(const AscendC::GlobalTensor<uint8_t>& out, uint32_t first_point,
                                   const Rows& rows) {
    Arena arena = spare_;
    const PointGridScratch grid(arena, tiling_.pairs);
    pairs_.ChooseRows(grid, first_point, rows.count);
    Tile<uint8_t> bytes = results_.AllocTensor<uint8_t>();
    for (uint32_t box = 0; box < rows.length; box += kRepeatLanes) {
      pairs_.TestGrid(grid, rows.count, box);
      BitsToBytes(bytes[box], grid.test, rows);
    }
    results_.EnQue(bytes);
    bytes = results_.DeQue<uint8_t>();
    PacksRows() ? CopyPieceOut(out, bytes, rows.count * rows.length) : CopyRowsOut(out, bytes, rows);
    results_.FreeTensor(bytes);
  }

  // Select has no 8-bit lanes, so it goes by way of halves, of which a repeat holds two rows.
  __aicore__ inline void BitsToBytes(const Tile<uint8_t>& bytes, const PointTestScratch& test,
                                     const Rows& rows) const {
    const Tile<half> halves = As<half>(TileLanes(test.temporaries).Even());
    ordered::Select(halves, test.inside, As<half>(constants_.ones), static_cast<half>(0.0f),
                    AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, 2 * kWholeRepeat,
                    static_cast<uint8_t>(CeilDiv(rows.count, 2u)),
                    AscendC::BinaryRepeatParams(1, 1, 1, 8, 0, 0));
    if (PacksRows()) {
      const Tile<half> packed = As<half>(TileLanes(test.temporaries).Odd());
      const AscendC::GatherMaskParams same_pattern(1, static_cast<uint16_t>(CeilDiv(rows.count, 2u)), 8, 0);
      uint64_t kept = 0;
      ordered::GatherMask(packed, halves, As<uint16_t>(constants_.box_lanes), false, 0, same_pattern, kept);
      return ordered::Cast(bytes, packed, AscendC::RoundMode::CAST_TRUNC, rows.count * rows.length);
    }
    ordered::Cast(bytes, halves, AscendC::RoundMode::CAST_TRUNC, kWholeRepeat,
                  static_cast<uint8_t>(rows.count),
                  AscendC::UnaryRepeatParams(1, 1, static_cast<uint8_t>(rows.ub_stride / kBlockBytes), 4));
  }

  const PointsInBoxesTiling& tiling_;
  Arena spare_;
  const PointPairs pairs_;
  const ByteConstants constants_;
  const AscendC::GlobalTensor<uint8_t> inside_;
  AscendC::TQue<AscendC::TPosition::VECOUT, kInsideTiles> results_;
};

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_points_in_boxes(GM_ADDR points, GM_ADDR boxes, GM_ADDR inside,
                                                              GM_ADDR /*workspace*/, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::PointsInBoxesTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  cannery::InsideMatrix(pipe, plan, points, boxes, inside).Run();
}

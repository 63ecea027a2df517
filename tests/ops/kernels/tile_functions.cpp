// Calls the tile-level functions as another operator's kernel would, with the temporaries that they promise.
#include "common/copy.h"
#include "common/sizes.h"
#include "hypot/hypot_tile.h"
#include "kernel_operator.h"
#include "pair/merge.h"

using namespace cannery;

constexpr uint32_t kCount = 128, kRows = 8;

// `rows` holds x and y four times over. The first pair is only read; each other is overwritten by its
// results.
extern "C" __global__ __aicore__ void tile_functions(GM_ADDR rows) {
  AscendC::TPipe pipe;
  AscendC::TBuf<AscendC::TPosition::VECCALC> data, scratch;
  pipe.InitBuffer(data, kRows * kCount * sizeof(float));
  pipe.InitBuffer(scratch, (5 * kCount + kRepeatLanes) * sizeof(float));
  const TileLanes v(scratch.Get<float>(), 2, kCount);
  Tile<float> row[kRows];
  for (uint32_t i = 0; i < kRows; ++i) row[i] = data.Get<float>()[i * kCount];

  CopyIn(row[0], GlobalAt<float>(rows), kRows * kCount);
  WaitFor<AscendC::HardEvent::MTE2_V>();  // for the rows
  TileHypot(v, row[2], row[2], row[1]);
  TileHypot(v, row[3], row[0], row[3]);
  TileHypotGrad(v, row[4], row[5], row[4], row[5], row[0]);
  PairExtreme(v, Extreme::kMax, row[6], row[6], row[1]);
  PairSum(v, row[7], row[0], row[7]);
  WaitFor<AscendC::HardEvent::V_MTE3>();  // for the results
  CopyOut(GlobalAt<float>(rows), row[0], kRows * kCount);
}

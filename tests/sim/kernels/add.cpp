// The vendor's textbook kernel: z = x + y through double-buffered queues.
#include "kernel_operator.h"

using namespace AscendC;

struct AddTiling {
  uint32_t tiles;  // of each core
};

constexpr uint32_t kTile = 2048;

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling_address) {
  REGISTER_TILING_DEFAULT(AddTiling);
  GET_TILING_DATA(tiling, tiling_address);
  const uint64_t first = GetBlockIdx() * tiling.tiles * kTile;
  GlobalTensor<float> x_gm, y_gm, z_gm;
  x_gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + first);
  y_gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y) + first);
  z_gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z) + first);

  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  pipe.InitBuffer(inputs, 2, 2 * kTile * sizeof(float));
  pipe.InitBuffer(outputs, 2, kTile * sizeof(float));

  for (uint32_t tile = 0; tile < tiling.tiles; ++tile) {
    LocalTensor<float> both = inputs.AllocTensor<float>();
    DataCopy(both, x_gm[tile * kTile], kTile);
    DataCopy(both[kTile], y_gm[tile * kTile], kTile);
    inputs.EnQue(both);

    both = inputs.DeQue<float>();
    LocalTensor<float> sum = outputs.AllocTensor<float>();
    Add(sum, both, both[kTile], kTile);
    outputs.EnQue(sum);
    inputs.FreeTensor(both);

    sum = outputs.DeQue<float>();
    DataCopy(z_gm[tile * kTile], sum, kTile);
    outputs.FreeTensor(sum);
  }
}

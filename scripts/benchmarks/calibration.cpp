// The experiments that the vendor has timed on silicon, written from their descriptions.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
__aicore__ inline LocalTensor<T> UbAt(uint32_t address, uint32_t bytes = 32768) {
  return LocalTensor<T>(TPosition::VECCALC, address, bytes / sizeof(T));
}

__aicore__ inline GlobalTensor<half> HalvesAt(GM_ADDR address, uint64_t first) {
  GlobalTensor<half> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(address) + first);
  return tensor;
}

struct BankPlan {
  uint32_t adds, src0, src1, dst, src0_block_stride, src0_repeat_stride;
};

// Adds of 4096 floats at chosen UB addresses.
extern "C" __global__ __aicore__ void banks(GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(BankPlan, plan, tiling);
  const BinaryRepeatParams strides(1, plan.src0_block_stride, 1, 8, plan.src0_repeat_stride, 8);
  for (uint32_t i = 0; i < plan.adds; ++i) {
    Add(UbAt<float>(plan.dst), UbAt<float>(plan.src0), UbAt<float>(plan.src1), 64, 64, strides);
  }
}

struct SumPlan {
  uint32_t tiles, bypass_l2;
};

// Buffers lie 32 KiB apart, except that a shorter tile of the double buffer staggers x and y.
template <uint32_t kTile, uint32_t kBuffers, bool kOnScalarUnit = false>
__aicore__ inline void Sum(GM_ADDR x, GM_ADDR y, GM_ADDR z, const SumPlan& plan) {
  constexpr uint32_t kStep = kBuffers == 2 ? 2 * kTile : 32768, kSecondSet = 3 * 32768;
  const uint32_t tiles = plan.tiles;
  const uint64_t first = GetBlockIdx() * tiles * kTile;
  GlobalTensor<half> x_gm = HalvesAt(x, first), y_gm = HalvesAt(y, first), z_gm = HalvesAt(z, first);
  if (plan.bypass_l2) {
    x_gm.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    y_gm.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  }
  for (uint32_t id = 0; id < kBuffers; ++id) {
    SetFlag<HardEvent::V_MTE2>(id);
    SetFlag<HardEvent::MTE3_V>(id);
  }
  for (uint32_t step = 0; step < tiles; ++step) {
    const uint32_t id = step % kBuffers, at = id * kSecondSet;
    const LocalTensor<half> x_ub = UbAt<half>(at), y_ub = UbAt<half>(at + kStep),
                            z_ub = UbAt<half>(at + 65536);
    WaitFlag<HardEvent::V_MTE2>(id);  // for the last sum of these buffers
    DataCopy(x_ub, x_gm[step * kTile], kTile);
    DataCopy(y_ub, y_gm[step * kTile], kTile);
    SetFlag<HardEvent::MTE2_V>(id);
    WaitFlag<HardEvent::MTE2_V>(id);  // for the loads
    WaitFlag<HardEvent::MTE3_V>(id);  // for the last store from this buffer
    if constexpr (kOnScalarUnit) {
      for (uint32_t i = 0; i < kTile; ++i)
        z_ub.SetValue(i, float(x_ub.GetValue(i)) + float(y_ub.GetValue(i)));
    } else {
      Add(z_ub, x_ub, y_ub, kTile);
    }
    SetFlag<HardEvent::V_MTE2>(id);
    SetFlag<HardEvent::V_MTE3>(id);
    WaitFlag<HardEvent::V_MTE3>(id);  // for the sum
    DataCopy(z_gm[step * kTile], z_ub, kTile);
    SetFlag<HardEvent::MTE3_V>(id);
  }
  for (uint32_t id = 0; id < kBuffers; ++id) {
    WaitFlag<HardEvent::V_MTE2>(id);
    WaitFlag<HardEvent::MTE3_V>(id);
  }
}

// z = x + y in half precision. Sizes are constants, as in the vendor's example.
extern "C" __global__ __aicore__ void sum(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(SumPlan, plan, tiling);
  if (TILING_KEY_IS(0)) Sum<4096, 1, true>(x, y, z, plan);
  if (TILING_KEY_IS(1)) Sum<4096, 1>(x, y, z, plan);
  if (TILING_KEY_IS(2)) Sum<16384, 1>(x, y, z, plan);
  if (TILING_KEY_IS(3)) Sum<16384, 2>(x, y, z, plan);
  if (TILING_KEY_IS(4)) Sum<16256, 2>(x, y, z, plan);
}

struct LoadPlan {
  uint32_t tiles, rows, columns, pitch, core_step;  // in elements
};

// Loads a band of a matrix from left to right, tile by tile.
extern "C" __global__ __aicore__ void load(GM_ADDR matrix, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(LoadPlan, plan, tiling);
  const GlobalTensor<half> band = HalvesAt(matrix, GetBlockIdx() * plan.core_step);
  const uint32_t row_bytes = plan.columns * sizeof(half), tile_bytes = plan.rows * row_bytes;
  const DataCopyExtParams tile(plan.rows, row_bytes, (plan.pitch - plan.columns) * sizeof(half), 0, 0);
  for (uint32_t step = 0, address = 0; step < plan.tiles; ++step, address += tile_bytes) {
    if (address + tile_bytes > 192 * 1024) {
      PipeBarrier<PIPE_MTE2>();  // for the loads that are about to be overwritten
      address = 0;
    }
    DataCopyPad(UbAt<half>(address, tile_bytes), band[step * plan.columns], tile, {});
  }
}

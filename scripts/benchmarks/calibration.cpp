// The experiments that the vendor has timed on silicon, written from their descriptions.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
__aicore__ inline LocalTensor<T> UbAt(uint32_t address) {
  return LocalTensor<T>(TPosition::VECCALC, address, (192 * 1024 - address) / sizeof(T));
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
  uint32_t tiles, tile, buffers, bypass_l2;
  uint32_t addresses[2][3];  // of x, y and z in each set of buffers
};

template <bool kOnScalarUnit>
__aicore__ inline void Sum(GM_ADDR x, GM_ADDR y, GM_ADDR z, const SumPlan& plan) {
  const uint32_t tile = plan.tile, last_buffer = plan.buffers - 1;
  const uint64_t first = GetBlockIdx() * plan.tiles * tile;
  GlobalTensor<half> x_gm = HalvesAt(x, first), y_gm = HalvesAt(y, first), z_gm = HalvesAt(z, first);
  if (plan.bypass_l2) {
    x_gm.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    y_gm.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  }
  for (uint32_t id = 0; id <= last_buffer; ++id) {
    SetFlag<HardEvent::V_MTE2>(id);
    SetFlag<HardEvent::MTE3_V>(id);
  }
  for (uint32_t step = 0; step < plan.tiles; ++step) {
    const uint32_t id = step & last_buffer;
    const uint32_t* at = plan.addresses[id];
    const LocalTensor<half> x_ub = UbAt<half>(at[0]), y_ub = UbAt<half>(at[1]), z_ub = UbAt<half>(at[2]);
    WaitFlag<HardEvent::V_MTE2>(id);  // for the last sum of these buffers
    DataCopy(x_ub, x_gm[step * tile], tile);
    DataCopy(y_ub, y_gm[step * tile], tile);
    SetFlag<HardEvent::MTE2_V>(id);
    WaitFlag<HardEvent::MTE2_V>(id);  // for the loads
    WaitFlag<HardEvent::MTE3_V>(id);  // for the last store from this buffer
    if constexpr (kOnScalarUnit) {
      for (uint32_t i = 0; i < tile; ++i) z_ub.SetValue(i, float(x_ub.GetValue(i)) + float(y_ub.GetValue(i)));
    } else {
      Add(z_ub, x_ub, y_ub, tile);
    }
    SetFlag<HardEvent::V_MTE2>(id);
    SetFlag<HardEvent::V_MTE3>(id);
    WaitFlag<HardEvent::V_MTE3>(id);  // for the sum
    DataCopy(z_gm[step * tile], z_ub, tile);
    SetFlag<HardEvent::MTE3_V>(id);
  }
  for (uint32_t id = 0; id <= last_buffer; ++id) {
    WaitFlag<HardEvent::V_MTE2>(id);
    WaitFlag<HardEvent::MTE3_V>(id);
  }
}

// z = x + y in half precision; tiling key 1 adds on the scalar unit.
extern "C" __global__ __aicore__ void sum(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(SumPlan, plan, tiling);
  TILING_KEY_IS(1) ? Sum<true>(x, y, z, plan) : Sum<false>(x, y, z, plan);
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
    DataCopyPad(UbAt<half>(address), band[step * plan.columns], tile, {});
  }
}

// Stands in for CANN's Add, Mul and Cast, whose code is generated and not published: a double-buffered loop
// that moves the same bytes and converts the same types. Only its time is used.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kTile = 4096;

struct LoopPlan {
  uint32_t count, share;  // elements: all, and those of one core
  uint32_t y_count;       // 0 for a cast. With fewer than `count`, y is broadcast
  uint32_t y_is_row;      // so every tile uses the same y
};

template <typename T>
__aicore__ inline LocalTensor<T> Buffer(uint32_t index) {
  // Neighbours lie in different banks.
  return LocalTensor<T>(TPosition::VECCALC, index * (kTile * 4 + 256), kTile * 4 / sizeof(T));
}

template <typename T>
__aicore__ inline GlobalTensor<T> At(GM_ADDR address, uint64_t first) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + first);
  return tensor;
}

template <typename T>
__aicore__ inline DataCopyExtParams Run(uint32_t count) {
  return DataCopyExtParams(1, count * sizeof(T), 0, 0, 0);
}

template <typename In, typename Out>
__aicore__ inline void Compute(uint32_t set, uint32_t count, bool broadcasts) {
  const LocalTensor<In> x = Buffer<In>(set);
  const LocalTensor<Out> z = Buffer<Out>(4 + set);
  const LocalTensor<In> y = Buffer<In>(broadcasts ? 6 : 3 - set);
  // A broadcast is one pass of the vector unit.
  if (broadcasts) Duplicate(Buffer<int16_t>(6), int16_t{0}, count * sizeof(In) / 2);
  if constexpr (std::is_same_v<In, uint8_t>) {
    Cast(Buffer<half>(7), x, RoundMode::CAST_NONE, count);
    Cast(z, Buffer<half>(7), RoundMode::CAST_RINT, count);
  } else if constexpr (!std::is_same_v<In, Out>) {
    constexpr bool kRounds = std::is_same_v<In, float>;
    Cast(z, x, kRounds ? RoundMode::CAST_RINT : RoundMode::CAST_NONE, count);
  } else if constexpr (std::is_same_v<In, bfloat16_t>) {
    Cast(Buffer<float>(7), x, RoundMode::CAST_NONE, count);
    Cast(Buffer<float>(8), y, RoundMode::CAST_NONE, count);
    Add(Buffer<float>(7), Buffer<float>(7), Buffer<float>(8), count);
    Cast(z, Buffer<float>(7), RoundMode::CAST_RINT, count);
  } else if constexpr (std::is_same_v<In, int64_t>) {  // The vector unit has no such arithmetic.
    for (uint32_t i = 0; i < count; ++i) z.SetValue(i, x.GetValue(i) + y.GetValue(i));
    SetFlag<HardEvent::S_V>(0);
    WaitFlag<HardEvent::S_V>(0);  // for the sums
  } else {
    Add(z, x, y, count);
  }
}

template <typename In, typename Out>
__aicore__ inline void Loop(GM_ADDR x, GM_ADDR y, GM_ADDR z, const LoopPlan& plan) {
  constexpr uint32_t kLongest = sizeof(In) == 8 || sizeof(Out) == 8 ? kTile / 2 : kTile;
  const uint32_t begin = GetBlockIdx() * plan.share, end = Std::min(begin + plan.share, plan.count);
  const uint32_t uses = plan.y_count == 0 ? 0 : plan.count / plan.y_count;
  for (uint32_t set = 0; set < 2; ++set) {
    SetFlag<HardEvent::V_MTE2>(set);
    SetFlag<HardEvent::MTE3_V>(set);
  }
  for (uint32_t at = begin, set = 0; at < end; at += kLongest, set ^= 1) {
    const uint32_t count = Std::min(kLongest, end - at);
    WaitFlag<HardEvent::V_MTE2>(set);  // for the last use of these buffers
    DataCopyPad(Buffer<In>(set), At<In>(x, at), Run<In>(count), {});
    if (uses != 0 && !plan.y_is_row) {
      DataCopyPad(Buffer<In>(3 - set), At<In>(y, at / uses), Run<In>(Std::max(count / uses, 1u)), {});
    } else if (uses != 0 && at == begin) {
      DataCopyPad(Buffer<In>(3 - set), At<In>(y, 0), Run<In>(Std::min(count, plan.y_count)), {});
    }
    SetFlag<HardEvent::MTE2_V>(set);
    WaitFlag<HardEvent::MTE2_V>(set);  // for the loads
    WaitFlag<HardEvent::MTE3_V>(set);  // for the last store from this buffer
    Compute<In, Out>(set, count, uses > 1);
    SetFlag<HardEvent::V_MTE2>(set);
    SetFlag<HardEvent::V_MTE3>(set);
    WaitFlag<HardEvent::V_MTE3>(set);  // for the results
    DataCopyPad(At<Out>(z, at), Buffer<Out>(4 + set), Run<Out>(count));
    SetFlag<HardEvent::MTE3_V>(set);
  }
  for (uint32_t set = 0; set < 2; ++set) {
    WaitFlag<HardEvent::V_MTE2>(set);
    WaitFlag<HardEvent::MTE3_V>(set);
  }
}

// The keys are those of calibration_tasks.py.
extern "C" __global__ __aicore__ void loop(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  const auto* given = reinterpret_cast<__gm__ LoopPlan*>(tiling);
  const LoopPlan plan = {given->count, given->share, given->y_count, given->y_is_row};
  if (TILING_KEY_IS(0)) Loop<bfloat16_t, bfloat16_t>(x, y, z, plan);
  if (TILING_KEY_IS(1)) Loop<float, float>(x, y, z, plan);
  if (TILING_KEY_IS(2)) Loop<int32_t, int32_t>(x, y, z, plan);
  if (TILING_KEY_IS(3)) Loop<int64_t, int64_t>(x, y, z, plan);
  if (TILING_KEY_IS(4)) Loop<bfloat16_t, float>(x, y, z, plan);
  if (TILING_KEY_IS(5)) Loop<float, bfloat16_t>(x, y, z, plan);
  if (TILING_KEY_IS(6)) Loop<int32_t, int64_t>(x, y, z, plan);
  if (TILING_KEY_IS(7)) Loop<int64_t, int32_t>(x, y, z, plan);
  if (TILING_KEY_IS(8)) Loop<float, int64_t>(x, y, z, plan);
  if (TILING_KEY_IS(9)) Loop<uint8_t, int32_t>(x, y, z, plan);
}

// Turns this core's values into keys, tile by tile: on the vector unit where the rule allows.
#pragma once

#include "values.h"
#include "vector_rule.h"

namespace cannery::histc {

constexpr bool kCastsInt64 = __NPU_ARCH__ != 2002;

template <class T>
class Keys {
 public:
  __aicore__ inline Keys(Core& core, Values<T>& values, const Range<float>& range)
      : core_(core),
        values_(values),
        is_whole_(Values<T>::kAreIntegers && NeedsWholeRule(range, static_cast<int32_t>(core.tiling().bins))),
        real_(range, static_cast<int32_t>(core.tiling().bins)),
        whole_(range.low.whole, range.high.whole, real_.bins),
        vector_real_(real_),
        vector_whole_(whole_) {}

  __aicore__ inline bool HaveRange() const { return is_whole_ ? whole_.usable : real_.usable; }
  __aicore__ inline bool Start(uint32_t tile, uint32_t batch = 0, uint32_t batch_tiles = 0) {
    return values_.Start(tile, batch, batch_tiles);
  }
  __aicore__ inline bool AreLeft() const { return values_.AreLeft(); }

  // Fills slot 2 with keys, skipped ones up to a multiple of `piece`, and returns how many. Other slots are
  // lost.
  __aicore__ inline uint32_t Next(uint32_t piece) {
    const uint32_t count = values_.count(), padded = RoundUp(count, piece);
    const auto tile = values_.Take();
    const bool is_vector = ApplyVectorRule(tile, count);
    if (!is_vector) is_whole_ ? ApplyScalarRule(whole_, tile, count) : ApplyScalarRule(real_, tile, count);
    values_.Release();

    const Words unclamped = core_.Slot(3), keys = core_.Slot(2);
    const int32_t last_key = kFirstKey + real_.bins - 1;
    const uint32_t tail = count - count % kBlockLanes;
    if (padded > count) AscendC::Duplicate(keys[tail], kSkippedKey, padded - tail);
    AscendC::Mins(is_vector ? unclamped : keys, unclamped, last_key, count);
    if (is_vector) {
      AscendC::Select(As<float>(keys), core_.Mask(0), As<float>(unclamped), kSkippedKeyValue,
                      AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
    }
    return padded;
  }

 private:
  using Wide = typename Values<T>::Wide;

  __aicore__ inline bool ApplyVectorRule([[maybe_unused]] const Tile<Wide>& tile,
                                         [[maybe_unused]] uint32_t count) const {
    constexpr bool kIsLong = sizeof(T) == sizeof(int64_t);
    if (is_whole_) {
      if constexpr (Values<T>::kAreIntegers && !kIsLong) {
        if (vector_whole_.Applies()) vector_whole_.Apply(core_, tile, count);
        return vector_whole_.Applies();
      }
    } else if constexpr (!kIsLong || kCastsInt64) {
      if (vector_real_.Applies()) vector_real_.Apply(core_, Floats(tile, count), count);
      return vector_real_.Applies();
    }
    return false;
  }

  __aicore__ inline Tile<float> Floats(const Tile<Wide>& tile, [[maybe_unused]] uint32_t count) const {
    if constexpr (Values<T>::kAreIntegers) {
      AscendC::Cast(core_.Slot<float>(1), tile, kIntegerToFloat, count);
      return core_.Slot<float>(1);
    } else {
      return tile;
    }
  }

  template <class Rule>
  __aicore__ inline void ApplyScalarRule(const Rule& rule, const Tile<Wide>& tile, uint32_t count) const {
    const Words keys = core_.Slot(3);
    WaitFor<HardEvent::V_S>();  // for the tile, and for the last user of the slot
    for (uint32_t i = 0; i < count; ++i) {
      const auto value = static_cast<typename Rule::Value>(tile.GetValue(i));
      keys.SetValue(i, value >= rule.low && value <= rule.high ? kFirstKey + rule.Bin(value) : kSkippedKey);
    }
    WaitFor<HardEvent::S_V>();  // for the keys
  }

  Core& core_;
  Values<T>& values_;
  bool is_whole_;
  RealRule<float> real_;
  WholeRule whole_;
  VectorRealRule vector_real_;
  VectorWholeRule vector_whole_;
};

}  // namespace cannery::histc

// Turns this core's values into keys, tile by tile. The vector unit does it wherever it can be exact.
#pragma once

#include "values.h"
#include "vector_rule.h"

namespace cannery::histc {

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

  // False if the range is reversed or not finite.
  __aicore__ inline bool HasRange() const { return is_whole_ ? whole_.usable : real_.usable; }

  // As Values::Start.
  __aicore__ inline bool Start(uint32_t tile, uint32_t batch = 0, uint32_t batch_tiles = 0) {
    return values_.Start(tile, batch, batch_tiles);
  }
  __aicore__ inline bool HasNext() const { return values_.HasNext(); }

  // Fills Scratch::keys with the next tile's keys, pads them with skipped keys to a multiple of `step`, and
  // returns that length. Overwrites the rest of the Scratch.
  __aicore__ inline uint32_t Next(uint32_t step) {
    const Words keys = core_.scratch().keys, unclamped = core_.scratch().spare;
    const uint32_t count = values_.count(), padded = RoundUp(count, step);
    const auto tile = values_.Take();
    const bool is_vector =
        is_whole_ ? TryWholeRule(unclamped, tile, count) : TryRealRule(unclamped, tile, count);
    if (!is_vector) {
      is_whole_ ? ApplyScalarRule(whole_, unclamped, tile, count)
                : ApplyScalarRule(real_, unclamped, tile, count);
    }
    values_.Release();

    const int32_t last_key = kFirstKey + real_.bins - 1;
    const uint32_t tail = count - count % kBlockLanes;
    if (padded > count) AscendC::Duplicate(keys[tail], kSkippedKey, padded - tail);
    AscendC::Mins(is_vector ? unclamped : keys, unclamped, last_key, count);
    if (is_vector) {
      AscendC::Select(As<float>(keys), core_.scratch().in_range, As<float>(unclamped), kSkippedKeyValue,
                      AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
    }
    return padded;
  }

 private:
  using Wide = typename Values<T>::Wide;

  // These two return false where the vector unit cannot bin the tile.
  __aicore__ inline bool TryWholeRule([[maybe_unused]] const Words& keys,
                                      [[maybe_unused]] const Tile<Wide>& tile,
                                      [[maybe_unused]] uint32_t count) const {
    if (!vector_whole_.Applies()) return false;
    if constexpr (Values<T>::kAreInt64) {
      if (!NarrowInt64(core_, tile, count)) return false;
      vector_whole_.Apply(core_.scratch(), keys, core_.scratch().keys, count);
    } else if constexpr (Values<T>::kAreIntegers) {
      vector_whole_.Apply(core_.scratch(), keys, tile, count);
    }
    return Values<T>::kAreIntegers;
  }

  __aicore__ inline bool TryRealRule(const Words& keys, const Tile<Wide>& tile, uint32_t count) const {
    if (!vector_real_.Applies()) return false;
    if constexpr (Values<T>::kAreIntegers) {
      const Tile<float> floats = As<float>(core_.scratch().keys);
      if constexpr (Values<T>::kAreInt64 && kIs310p) {  // That chip has no cast from int64.
        if (!NarrowInt64(core_, tile, count)) return false;
        AscendC::Cast(floats, core_.scratch().keys, kIntegerToFloat, count);
      } else {
        AscendC::Cast(floats, tile, kIntegerToFloat, count);
      }
      vector_real_.Apply(core_.scratch(), keys, floats, count);
    } else {
      vector_real_.Apply(core_.scratch(), keys, tile, count);
    }
    return true;
  }

  template <class Rule>
  __aicore__ inline static void ApplyScalarRule(const Rule& rule, const Words& keys, const Tile<Wide>& tile,
                                                uint32_t count) {
    WaitFor<HardEvent::V_S>();  // for the tile to be ready, and for the vector unit to be done with `keys`
    for (uint32_t i = 0; i < count; ++i) {
      const auto value = static_cast<typename Rule::Value>(tile.GetValue(i));
      keys.SetValue(i, value >= rule.low && value <= rule.high ? kFirstKey + rule.Bin(value) : kSkippedKey);
    }
    WaitFor<HardEvent::S_V>();  // for the scalar unit to write the keys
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

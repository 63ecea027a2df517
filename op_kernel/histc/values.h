// This core's share of x, tile by tile, widened to a type that the chip computes in.
#pragma once

#include "core.h"

namespace cannery::histc {

// Into slot 2, by way of slot 3.
__aicore__ inline void WidenInt16(const Core& core, const Tile<int16_t>& raw, uint32_t count) {
  using AscendC::RoundMode;
#if __NPU_ARCH__ == 2002
  // The only cast from int16 is to half, which holds the low byte exactly, and the rest too.
  const auto low_byte = core.Slot<int16_t>(3), rest = low_byte[Core::kSlotWords];
  AscendC::Duplicate(rest, int16_t{0xff}, count);
  AscendC::And(low_byte, raw, rest, count);
  AscendC::Sub(raw, raw, low_byte, count);
  AscendC::Cast(As<half>(rest), raw, RoundMode::CAST_NONE, count);
  AscendC::Cast(core.Slot(2), As<half>(rest), RoundMode::CAST_RINT, count);
  AscendC::Cast(As<half>(raw), low_byte, RoundMode::CAST_NONE, count);
  AscendC::Cast(core.Slot(3), As<half>(raw), RoundMode::CAST_RINT, count);
  AscendC::Add(core.Slot(2), core.Slot(2), core.Slot(3), count);
#else
  AscendC::Cast(core.Slot<float>(3), raw, RoundMode::CAST_NONE, count);
  AscendC::Cast(core.Slot(2), core.Slot<float>(3), RoundMode::CAST_RINT, count);
#endif
}

template <class T>
class Values {
 public:
  static constexpr bool kAreIntegers = std::is_integral_v<T>;
  using Wide = std::conditional_t<kAreIntegers, std::conditional_t<sizeof(T) == 8, int64_t, int32_t>, float>;

  __aicore__ inline Values(Core& core, GM_ADDR x) : core_(core) {
    const HistcTiling& tiling = core.tiling();
    const uint32_t first = AscendC::GetBlockIdx() * tiling.share;
    share_ = GlobalAt<T>(x)[first];
    size_ = Min(tiling.share, tiling.count - first);
  }

  // Begins a pass over a batch of tiles, or over the whole share. False if the batch is empty. A pass must
  // run to its end.
  __aicore__ inline bool Start(uint32_t tile, uint32_t batch = 0, uint32_t batch_tiles = 0) {
    tile_ = sizeof(T) == sizeof(int64_t) ? tile / 2 : tile;
    at_ = batch * batch_tiles * tile_;
    end_ = batch_tiles > 0 ? Min(at_ + batch_tiles * tile_, size_) : size_;
    if (AreLeft()) Load();
    return AreLeft();
  }

  __aicore__ inline bool AreLeft() const { return at_ < end_; }
  __aicore__ inline uint32_t count() const { return Min(tile_, end_ - at_); }

  // The next count() values. Slots 2 and 3 are lost; the result may lie in slot 2.
  __aicore__ inline Tile<Wide> Take() {
    using AscendC::RoundMode;
    raw_ = core_.input().template DeQue<T>();
    if constexpr (std::is_same_v<T, Wide>) {
      return raw_;
    } else {
      if constexpr (!kAreIntegers) {
        Widen(core_.Slot<float>(2), raw_, count());
      } else if constexpr (sizeof(T) == 1) {
        AscendC::Cast(core_.Slot<half>(3), raw_, RoundMode::CAST_NONE, count());
        AscendC::Cast(core_.Slot(2), core_.Slot<half>(3), RoundMode::CAST_RINT, count());
      } else {
        WidenInt16(core_, raw_, count());
      }
      return core_.Slot<Wide>(2);
    }
  }

  // Gives back what was taken. The next tile loads while this one is counted.
  __aicore__ inline void Release() {
    core_.input().FreeTensor(raw_);
    at_ += count();
    if (AreLeft()) Load();
  }

 private:
  __aicore__ inline void Load() {
    const auto tile = core_.input().template AllocTensor<T>();
    CopyIn(tile, share_[at_], count());
    core_.input().EnQue(tile);
  }

  Core& core_;
  AscendC::GlobalTensor<T> share_;
  Tile<T> raw_;
  uint32_t size_, tile_ = 0, at_ = 0, end_ = 0;
};

}  // namespace cannery::histc

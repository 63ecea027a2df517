// Lanes with the two further verbs that PointInBox needs.
#pragma once

#include "../boxes/grid_lanes.h"

namespace cannery {

// `Lanes` is TileLanes or GridLanes.
template <class Lanes>
class MaskLanes : public Lanes {
 public:
  using Mask = typename Lanes::Mask;

  __aicore__ inline explicit MaskLanes(const Lanes& lanes) : Lanes(lanes) {}

  __aicore__ inline void LessEqual(const Mask& m, const Tile<float>& a, const Tile<float>& b) const {
    Lanes::LessEqual(m, a, b);
  }
  __aicore__ inline void LessEqual(const Mask& m, const GridOperand& a, const GridOperand& b) const {
    CompareGrid(m, a, b, AscendC::CMPMODE::LE, this->count() / kRepeatLanes);
  }

  // d &= other. It covers whole repeats, which is faster, so the masks must have room for them.
  __aicore__ inline void And(const Mask& d, const Mask& other) const {
    constexpr int32_t kWordLanes = 16, kRepeatWords = 2 * kRepeatLanes;
    ordered::And(As<uint16_t>(d), As<uint16_t>(d), As<uint16_t>(other),
                 RoundUp(this->count() / kWordLanes, kRepeatWords));
  }
};

}  // namespace cannery

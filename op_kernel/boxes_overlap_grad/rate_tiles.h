// The rates of a tile of pairs.
#pragma once

#include "../boxes_overlap_grad_tiling.h"
#include "../common/arena.h"
#include "../formulas/box_gradient.h"

namespace cannery {

__aicore__ inline uint32_t RateCount(const BoxLayout& layout) {
  return layout.volume ? kVolumeRates : kFootprintRates;
}

struct RateTiles {
  // `incoming` may still be on its way from GM. The rates keep the temporaries that they take from `v`, which
  // leaves the first odd one out.
  template <class Lanes, class Field>
  __aicore__ inline void Compute(Lanes& v, const Box<Field>& a, const Box<Field>& b,
                                 const Tile<float>& incoming, const BoxLayout& layout, Measure measure) {
    Tile<float> area = v.Odd();
    for (uint32_t rate = 0; rate < kFootprintRates; ++rate) of_b[rate] = v.Odd();
    for (uint32_t rate = kStretchX; rate < kFootprintRates; ++rate) of_a[rate] = v.Odd();
    DifferentiateArea(v, area, a, b, layout.corners);

    of_b[kShiftZ] = v.Odd();
    of_b[kStretchZ] = v.Odd();
    of_a[kStretchZ] = v.Odd();
    idle = v.NewMask();
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for `incoming`
    MeasureRates(v, of_a, of_b, idle, area, a, b, incoming, layout, measure);
  }

  Tile<float> of_a[kVolumeRates];
  Tile<float> of_b[kVolumeRates];
  Tile<uint8_t> idle;

 private:
  template <class Lanes, class Field>
  __aicore__ inline void DifferentiateArea(Lanes v, Tile<float>& area, const Box<Field>& a,
                                           const Box<Field>& b, bool corners) {
    XyLanes<Lanes> xy(v);
    Pose<Tile<float>> pose{xy.Even(), xy.Odd()};
    FindPose(v, pose, a, b, corners);
    AreaRates(v, of_a, of_b, pose, a, b);
    SharedArea(v, area, pose, a.half, b.half);  // Last, as it overwrites the pose.
  }
};

}  // namespace cannery

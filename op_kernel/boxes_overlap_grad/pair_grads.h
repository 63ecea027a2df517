// The derivatives of a tile of pairs.
#pragma once

#include "../common/copy.h"
#include "scratch.h"

#include "../formulas/box_enclosure_gradient.h"
#include "../formulas/box_measure.h"

namespace cannery {

struct PairGrads {
  // The results keep the tiles that they take from `v`. The copy of `grad_out` from GM may still be running.
  template <class Lanes, class Field>
  __aicore__ inline void Compute(Lanes& v, const Box<Field>& a, const Box<Field>& b,
                                 const Tile<float>& grad_out, const MeasureFormula& formula) {
    Tile<float> area = v.Odd();
    for (uint32_t grad = 0; grad < kFootprintGrads; ++grad) of_b[grad] = v.Odd();
    for (uint32_t grad = kByLogSideX; grad < kFootprintGrads; ++grad) of_a[grad] = v.Odd();
    DifferentiateArea(v, area, a, b, formula.layout.corners);

    of_b[kByZ] = v.Odd();
    of_b[kByLogHeight] = v.Odd();
    of_a[kByLogHeight] = v.Odd();
    no_grad = v.NewMask();
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for grad_out to arrive
    if (HasPenalty(formula.measure)) {
      PenalisedIouGrads(v, of_a, of_b, no_grad, area, a, b, grad_out, formula.layout, formula.measure);
    } else {
      MeasureGrads(v, of_a, of_b, no_grad, area, a, b, grad_out, formula.layout, formula.measure);
    }
  }

  // MeasureGrads describes these three.
  Tile<float> of_a[kVolumeGrads];
  Tile<float> of_b[kVolumeGrads];
  Tile<uint8_t> no_grad;

 private:
  template <class Lanes, class Field>
  __aicore__ inline void DifferentiateArea(Lanes v, Tile<float>& area, const Box<Field>& a,
                                           const Box<Field>& b, bool corners) {
    XyLanes<Lanes> xy(v);
    Pose<Tile<float>> pose{xy.Even(), xy.Odd()};
    FindPose(v, pose, a, b, corners);
    AreaGrads(v, of_a, of_b, pose, a, b);
    SharedArea(v, area, pose, a.half, b.half);  // This comes last because it overwrites the pose.
  }
};

}  // namespace cannery

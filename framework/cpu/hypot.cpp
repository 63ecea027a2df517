#include "common/runs.h"
#include "hypot/simd_hypot.h"
#include "hypot_call.h"

namespace cannery::hypot {

Status Run(const Call& call, int threads) {
  WithFloatType(call.x.type, [&](auto type) {
    using T = decltype(type);
    ForEachRun({&call.x, &call.y, &call.out}, threads, [](const RowRun& run) {
      const RunInput<T> x(run, 0), y(run, 1);
      T* const out = run.Start<T>(2);
      ForEachRegister<WideLanes<T>::kCount>(run.count, [&](int64_t first, auto lanes) {
        typename WideLanes<T>::Value length;
        Hypot(WideLanes<T>(), length, x.Load(first, lanes), y.Load(first, lanes),
              HypotSteps{kHypotScales<T>, false});
        StoreNarrow(out + first, length, lanes);
      });
    });
  });
  return Status::Ok();
}

}  // namespace cannery::hypot

#include "common/runs.h"
#include "hypot/simd_hypot.h"
#include "hypot_grad_call.h"

namespace cannery::hypot_grad {

Status Run(const Call& call, int threads) {
  WithFloatType(call.x.type, [&](auto type) {
    using T = decltype(type);
    ForEachRun({&call.x, &call.y, &call.grad, &call.x_grad, &call.y_grad}, threads, [](const RowRun& run) {
      const RunInput<T> x(run, 0), y(run, 1), grad(run, 2);
      T *const x_grad = run.Start<T>(3), *const y_grad = run.Start<T>(4);
      ForEachRegister<WideLanes<T>::kCount>(run.count, [&](int64_t first, auto lanes) {
        typename WideLanes<T>::Value along, across;
        HypotGrad(WideLanes<T>(), along, across, x.Load(first, lanes), y.Load(first, lanes),
                  grad.Load(first, lanes), kHypotScales<T>);
        StoreNarrow(x_grad + first, along, lanes);
        StoreNarrow(y_grad + first, across, lanes);
      });
    });
  });
  return Status::Ok();
}

}  // namespace cannery::hypot_grad

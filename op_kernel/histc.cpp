// Each core turns its share of x into keys on the vector unit, and counts them as tiling has chosen.
#include "kernel_operator.h"

#include "histc/data_range.h"
#include "histc/keys.h"
#include "histc/output.h"
#if __NPU_ARCH__ == 2002
#include "histc/count_in_place.h"
#else
#include "histc/count_one_hot.h"
#include "histc/count_runs.h"
#include "histc/count_windows.h"
#endif

namespace cannery::histc {

__aicore__ inline Bound<float> GivenBound(const BoundTiling& bound, GM_ADDR real, GM_ADDR whole) {
  if (bound.source == BoundSource::kRealTensor) return Bound<float>::Of(GlobalAt<float>(real).GetValue(0));
  if (bound.source == BoundSource::kWholeTensor)
    return Bound<float>::Of(GlobalAt<int64_t>(whole).GetValue(0));
  return {bound.source == BoundSource::kWhole, bound.whole, bound.real};
}

}  // namespace cannery::histc

extern "C" __global__ __aicore__ void cannery_histc(GM_ADDR x, GM_ADDR real_low_tensor,
                                                    GM_ADDR real_high_tensor, GM_ADDR whole_low_tensor,
                                                    GM_ADDR whole_high_tensor, GM_ADDR counts,
                                                    GM_ADDR workspace, GM_ADDR tiling) {
  using namespace cannery::histc;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::HistcTiling);
  GET_TILING_DATA(plan, tiling);

  AscendC::TPipe pipe;
  Core core(pipe, plan, counts, workspace);
  // The cores add to the output, except on ascend310p, where they overwrite it if there is anything to count.
  if (!kIs310p || plan.count == 0) ClearOutput(core);
  if (plan.count == 0) return;

  Values<DTYPE_X> values(core, x);
  const Range<float> range = plan.low.source == BoundSource::kData
                                 ? DataRange(core, values).template AsRange<float>()
                                 : Range<float>{GivenBound(plan.low, real_low_tensor, whole_low_tensor),
                                                GivenBound(plan.high, real_high_tensor, whole_high_tensor)};
  Keys<DTYPE_X> keys(core, values, range);
  if (!keys.HasRange()) {
    if (kIs310p) ClearOutput(core);
    return;
  }

#if __NPU_ARCH__ == 2002
  if (TILING_KEY_IS(HISTC_COLUMNS)) {
    CountInColumns(core, keys);
  } else if (TILING_KEY_IS(HISTC_SCALAR)) {
    CountOnScalarUnit(core, keys);
  }
#else
  if (!core.has_synced()) core.SyncCores();  // for every core to clear its part of the output
  if (TILING_KEY_IS(HISTC_ONE_HOT)) {
    CountOneHot(core, keys);
  } else if (TILING_KEY_IS(HISTC_SORTED)) {
    CountSorted(core, keys);
  } else if (TILING_KEY_IS(HISTC_WINDOWS)) {
    CountInWindows(core, keys);
  } else if (TILING_KEY_IS(HISTC_RUNS)) {
    CountRuns(core, keys);
  }
#endif
}

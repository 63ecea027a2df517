#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void scale_rows(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace,
                                                 GM_ADDR tiling) {
  GET_TILING_DATA(plan, tiling);
  if (TILING_KEY_IS(7)) {
    const uint32_t columns = plan.row.columns, first = GetBlockIdx() * plan.matrix.srcWidth;
    GlobalTensor<DTYPE_X> from, addend, to;
    from.SetGlobalBuffer((__gm__ DTYPE_X*)x + first);
    addend.SetGlobalBuffer((__gm__ DTYPE_BIAS*)bias);
    to.SetGlobalBuffer((__gm__ DTYPE_Y*)y + first);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 2 * columns * sizeof(DTYPE_X));
    const LocalTensor<DTYPE_X> row = buffer.Get<DTYPE_X>();

    DataCopy(row, from, columns);
    if (plan.hasBias) DataCopy(row[columns], addend, columns);
    PipeBarrier<PIPE_ALL>();  // Waits for the loads.
    // Only automatic synchronisation orders these three.
    Muls(row, row, DTYPE_X(plan.factors[GetBlockIdx()]), columns);
    if (plan.hasBias) Add(row, row, row[columns], columns);
    if (plan.row.negates) Muls(row, row, DTYPE_X(-1), columns);
    PipeBarrier<PIPE_ALL>();  // Waits for the arithmetic.
    DataCopy(to, row, columns);
  }
}

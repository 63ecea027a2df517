#include "../inc/store.h"

extern "C" __global__ __aicore__ void fill_list(GM_ADDR x, GM_ADDR x_ref, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(uint64_t, count, tiling);
  AscendC::ListTensorDesc list((__gm__ void*)x);
  for (uint32_t index = 0; index < count; ++index) {
    uint64_t shape[8];
    AscendC::TensorDesc<int32_t> tensor;
    tensor.SetShapeAddr(shape);
    list.GetDesc(tensor, index);
    Store<int32_t>(list.GetDataPtr<int32_t>(index), 0, tensor.GetShape(0));
  }
}

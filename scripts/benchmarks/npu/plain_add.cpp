// The yardstick of the element-wise rows: a double-buffered Add with nothing else to do.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kLine = 128;  // floats in 512 bytes
constexpr uint32_t kTile = 32 * kLine;

// `length` holds the number of floats, a multiple of kLine, and then whether the loads bypass L2.
extern "C" __global__ __aicore__ void plain_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR length) {
  const uint64_t lines = *reinterpret_cast<__gm__ uint64_t*>(length) / kLine;
  const uint64_t begin = lines * GetBlockIdx() / GetBlockNum() * kLine;
  const uint64_t end = lines * (GetBlockIdx() + 1) / GetBlockNum() * kLine;
  GlobalTensor<float> first, second, result;
  first.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  second.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  result.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z));
  if (length[8]) {
    first.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    second.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  }

  TPipe pipe;
  TQue<TPosition::VECIN, 1> loads;
  TQue<TPosition::VECOUT, 1> stores;
  constexpr uint32_t kSecond = kTile + kLine / 2;  // in the other banks
  pipe.InitBuffer(loads, 2, (2 * kTile + kLine) * sizeof(float));
  pipe.InitBuffer(stores, 2, kTile * sizeof(float));
  for (uint64_t at = begin; at < end; at += kTile) {
    const uint32_t count = end - at < kTile ? end - at : kTile;
    LocalTensor<float> terms = loads.AllocTensor<float>(), sum = stores.AllocTensor<float>();
    DataCopy(terms, first[at], count);
    DataCopy(terms[kSecond], second[at], count);
    loads.EnQue(terms);
    terms = loads.DeQue<float>();
    Add(sum, terms, terms[kSecond], count);
    loads.FreeTensor(terms);
    stores.EnQue(sum);
    sum = stores.DeQue<float>();
    DataCopy(result[at], sum, count);
    stores.FreeTensor(sum);
  }
}

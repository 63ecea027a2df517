// An entry for the vendor's scalar histogram, which comes as a class.
#include "kernel_operator.h"

// CANN generates this struct; these are the fields that the class reads.
struct HistogramV2TilingData {
  int64_t bins, ubBinsLength, formerNum;
  int64_t formerLength, formerLengthAligned, formerTileNum, formerTileDataLength, formerTileLeftDataLength;
  int64_t tailLength, tailLengthAligned, tailTileNum, tailTileDataLength, tailTileLeftDataLength;
};

#include "histogram_v2_scalar.h"

extern "C" __global__
__aicore__ void scalar_histogram(GM_ADDR x, GM_ADDR low, GM_ADDR high, GM_ADDR counts, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(HistogramV2TilingData);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  HistogramV2NS::HistogramV2Scalar<float, float, float> histogram;
  histogram.Init(x, low, high, counts, nullptr, &plan, &pipe);
  histogram.Process();
}

// Fills the tiling structs of the high-level calls. For the norms and for padding it sets only the shapes,
// which are all that the simulated calls read.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "tiling/matrix_sizes.h"

// Each struct comes plain, as kernels see it, and with setters, to stand in BEGIN_TILING_DATA_DEF.
namespace optiling {

#define CANNERY_UNSIGNED_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
#define CANNERY_FLOAT_FIELD(name) TILING_DATA_FIELD_DEF(float, name)
// clang-format off
#define CANNERY_TILING_CLASS(Name, fields)                             \
  BEGIN_TILING_DATA_DEF(Name)                                          \
  fields(CANNERY_UNSIGNED_FIELD, CANNERY_FLOAT_FIELD)                  \
  void operator=(const AscendC::tiling::Name& plain) {                 \
    std::memcpy(CanneryField<char>(0), &plain, sizeof(plain));         \
  }                                                                    \
  END_TILING_DATA_DEF
// clang-format on

CANNERY_TILING_CLASS(SoftMaxTiling, CANNERY_SIM_SOFTMAX_FIELDS)
CANNERY_TILING_CLASS(LogSoftMaxTiling, CANNERY_SIM_SOFTMAX_FIELDS)
CANNERY_TILING_CLASS(RmsNormTiling, CANNERY_SIM_RMS_NORM_FIELDS)
CANNERY_TILING_CLASS(LayerNormTiling, CANNERY_SIM_LAYER_NORM_FIELDS)
CANNERY_TILING_CLASS(LayerNormSeparateTiling, CANNERY_SIM_SEPARATE_NORM_FIELDS)
CANNERY_TILING_CLASS(PadTiling, CANNERY_SIM_PAD_FIELDS)
CANNERY_TILING_CLASS(UnPadTiling, CANNERY_SIM_UNPAD_FIELDS)
CANNERY_TILING_CLASS(TopkTiling, CANNERY_SIM_TOP_K_FIELDS)
#undef CANNERY_TILING_CLASS
#undef CANNERY_FLOAT_FIELD
#undef CANNERY_UNSIGNED_FIELD

}  // namespace optiling

namespace cannery {
namespace host {

// Cuts the rows into batches that fit the temporaries, and if possible into equal ones of 8 rows or more.
template <class Plain>
Plain SoftmaxBatches(Rows rows, uint32_t statistic_bytes, uint32_t temporary_bytes, uint32_t floats_per_row) {
  uint32_t batch = std::min(temporary_bytes / 4 / floats_per_row, rows.count);
  if (batch < rows.count && batch > 8) batch -= batch % 8;
  if (batch > 8 && rows.count % 8 == 0 && rows.length % kRepeatFloats == 0) {
    while (rows.count % batch != 0) batch -= 8;
    while (batch * rows.length >= 16384) batch /= 2;
  }
  Plain plain;
  plain.srcM = plain.outMaxM = rows.count;
  plain.srcK = plain.splitK = rows.length;
  plain.outMaxK = plain.reduceK = kBlockBytes / statistic_bytes;
  plain.splitM = plain.reduceM = batch;
  plain.rangeM = batch ? rows.count / batch : 0;
  plain.tailM = batch ? rows.count % batch : 0;
  plain.srcSize = rows.count * rows.length, plain.outMaxSize = rows.count * plain.reduceK;
  plain.splitSize = batch * rows.length, plain.reduceSize = batch * plain.reduceK;
  plain.tailSplitSize = plain.tailM * rows.length, plain.tailReduceSize = plain.tailM * plain.reduceK;
  return plain;
}

template <class Plain>
Plain NormShape(const ge::Shape& padded, int64_t length) {
  Plain plain;
  plain.bLength = uint32_t(padded.GetDim(0)), plain.sLength = uint32_t(padded.GetDim(1));
  plain.hLength = uint32_t(padded.GetDim(2)), plain.originalHLength = uint32_t(length);
  return plain;
}

}  // namespace host
}  // namespace cannery

namespace AscendC {

template <class Tiling>
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t temporary_bytes, Tiling& result) {
  using namespace cannery::host;
  result = SoftmaxBatches<tiling::SoftMaxTiling>(Rows(shape), bytes, temporary_bytes,
                                                 SoftmaxRow(Rows(shape), bytes));
}

template <class Tiling>
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t temporary_bytes, Tiling& result) {
  using namespace cannery::host;
  result = SoftmaxBatches<tiling::LogSoftMaxTiling>(Rows(shape), bytes, temporary_bytes,
                                                    SoftmaxRow(Rows(shape), bytes));
}

template <class Tiling>
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t temporary_bytes, Tiling& result,
                           bool only_sum = false) {
  using namespace cannery::host;
  result = SoftmaxBatches<tiling::SoftMaxTiling>(Rows(shape), bytes, temporary_bytes,
                                                 SoftmaxGradRow(Rows(shape), bytes, only_sum));
}

template <class Tiling>
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t statistic_bytes,
                              uint32_t temporary_bytes, Tiling& result, bool, bool is_basic_block = false,
                              bool = false) {
  using namespace cannery::host;
  const Rows rows(shape);
  const bool is_basic = is_basic_block && rows.length % kRepeatFloats == 0 && rows.count % 8 == 0;
  result = SoftmaxBatches<tiling::SoftMaxTiling>(rows, statistic_bytes, temporary_bytes,
                                                 FlashRow(rows, bytes, statistic_bytes, is_basic));
}

template <class Tiling>
bool GetRmsNormTilingInfo(const ge::Shape& padded, const ge::Shape& original, uint32_t temporary_bytes,
                          uint32_t bytes, Tiling& result, bool is_basic_block = false) {
  uint32_t largest, smallest;
  if (padded.GetDimNum() != 3 || padded.GetDim(2) * bytes % cannery::host::kBlockBytes != 0 ||
      !GetRmsNormMaxMinTmpSize(padded, bytes, largest, smallest, is_basic_block) ||
      temporary_bytes < smallest)
    return false;
  result = cannery::host::NormShape<tiling::RmsNormTiling>(padded, original.GetDim(2));
  return true;
}

template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, Tiling& result) {
  result = cannery::host::NormShape<tiling::LayerNormTiling>(shape, shape.GetDim(3));
}

template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, Tiling& result) {
  tiling::LayerNormSeparateTiling plain;
  plain.aLength = cannery::host::Rows(shape).count, plain.rLength = cannery::host::Rows(shape).length;
  result = plain;
}

// The simulated TopK takes all that it needs from its arguments.
template <class Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t, int32_t, int32_t, uint32_t, bool,
                    TopKMode, bool, Tiling& result) {
  result = tiling::TopkTiling();
  return true;
}

template <class Tiling>
void PadTilingFunc(const ge::Shape& padded, const ge::Shape& original, uint32_t, uint32_t, Tiling& result) {
  tiling::PadTiling plain;
  plain.srcHeight = uint32_t(padded.GetDim(0)), plain.srcWidth = uint32_t(padded.GetDim(1));
  plain.srcOriWidth = uint32_t(original.GetDim(1));
  result = plain;
}

template <class Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& result) {
  tiling::UnPadTiling plain;
  plain.srcHeight = uint32_t(shape.GetDim(0)), plain.srcWidth = uint32_t(shape.GetDim(1));
  result = plain;
}

}  // namespace AscendC

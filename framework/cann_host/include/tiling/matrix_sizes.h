// How much temporary UB the high-level calls on matrices need, by CANN's figures.
#pragma once

#include "tiling/function_sizes.h"

namespace cannery {
namespace host {

constexpr uint32_t kBlockFloats = 8, kRepeatFloats = 64;

// A shape as a matrix whose rows run along the last axis.
struct Rows {
  explicit Rows(const ge::Shape& shape)
      : length(uint32_t(shape.GetDim(shape.GetDimNum() - 1))),
        count(length ? uint32_t(shape.GetShapeSize() / length) : 0) {}

  uint32_t length, count;
};

inline bool Is950() { return ThisArchitecture() == NpuArch::DAV_3510; }

// The next three count the floats that each row of a batch needs.
inline uint32_t SoftmaxRow(Rows rows, uint32_t bytes) {
  return kBlockBytes / bytes + rows.length + kRepeatFloats;
}

inline uint32_t SoftmaxGradRow(Rows rows, uint32_t bytes, bool only_sum) {
  return SoftmaxRow(rows, bytes) + (bytes == 2 ? 16 + 2 * rows.length : only_sum ? 0 : kBlockFloats);
}

inline uint32_t FlashRow(Rows rows, uint32_t bytes, uint32_t statistic_bytes, bool is_basic_block) {
  const uint32_t block = kBlockBytes / statistic_bytes, widened = bytes == 2 ? rows.length : 0;
  if (is_basic_block) return block + widened + kRepeatFloats * (rows.length == 1024 ? 2 : 1);
  return block * (bytes == 2 ? 2 : 1) + widened + kRepeatFloats;
}

// The 950 takes all rows at once.
inline uint32_t SoftmaxOn950(Rows rows, uint32_t block_floats, uint32_t min_per_row) {
  return std::max(
      rows.count * (block_floats + rows.length) + 4 * kRepeatFloats + RoundUpTo(rows.count, kBlockFloats),
      rows.count * min_per_row);
}

}  // namespace host
}  // namespace cannery

namespace AscendC {

inline uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool) {
  using namespace cannery::host;
  const Rows rows(shape);
  return 4 * (Is950() ? SoftmaxOn950(rows, kBlockFloats, kBlockBytes / bytes + rows.length)
                      : SoftmaxRow(rows, bytes));
}

inline uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t bytes, bool) {
  using namespace cannery::host;
  const Rows rows(shape);
  return 4 * (Is950() ? SoftmaxOn950(rows, kBlockFloats, SoftmaxRow(rows, bytes))
                      : rows.count * SoftmaxRow(rows, bytes));
}

inline uint32_t GetLogSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool reuses_source) {
  return GetSoftMaxMinTmpSize(shape, bytes, reuses_source);
}
inline uint32_t GetLogSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t bytes, bool reuses_source) {
  return GetSoftMaxMaxTmpSize(shape, bytes, reuses_source);
}

// The next four give the 910's figures on the 950 too, since the simulated calls take the 910's steps.
inline uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool only_sum, bool) {
  return 4 * cannery::host::SoftmaxGradRow(cannery::host::Rows(shape), bytes, only_sum);
}
inline uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t bytes, bool only_sum, bool) {
  return cannery::host::Rows(shape).count * GetSoftMaxGradMinTmpSize(shape, bytes, only_sum, false);
}

inline uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t bytes, uint32_t statistic_bytes,
                                            bool, bool is_basic_block = false, bool one_value_a_row = false) {
  using namespace cannery::host;
  const Rows rows(shape);
  const bool is_basic = is_basic_block && rows.length % kRepeatFloats == 0;
  const uint32_t batch = one_value_a_row ? std::min(kBlockBytes / bytes, rows.count) : is_basic ? 8 : 1;
  return 4 * batch * FlashRow(rows, bytes, statistic_bytes, is_basic);
}

inline uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t bytes, uint32_t statistic_bytes,
                                            bool, bool is_basic_block = false, bool = false) {
  using namespace cannery::host;
  const Rows rows(shape);
  const bool is_basic = is_basic_block && rows.length % kRepeatFloats == 0 && rows.count % 8 == 0;
  uint32_t batch = rows.count;
  while (is_basic && batch * rows.length >= 16384) batch /= 2;
  return 4 * batch * FlashRow(rows, bytes, statistic_bytes, is_basic);
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, uint32_t& largest,
                                    uint32_t& smallest, bool is_basic_block = false) {
  using namespace cannery::host;
  const Rows rows(shape);
  if (is_basic_block && (rows.length % kRepeatFloats != 0 || rows.count % 8 != 0 || rows.length >= 2048))
    return false;
  const uint32_t row = rows.length * (bytes == 2 ? 2 : 1);
  smallest = 4 * (row + kBlockFloats);
  largest = 4 * (rows.count * row + RoundUpTo(rows.count, kBlockBytes / bytes));
  return true;
}

// The shape is B, S, H and the H before padding.
inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool reuses_source,
                                      uint32_t& largest, uint32_t& smallest) {
  using namespace cannery::host;
  const int64_t rows = shape.GetDim(0) * shape.GetDim(1), length = shape.GetDim(2);
  const uint32_t copies = reuses_source && bytes == 4 ? 2 : 3,
                 statistics = 2 * RoundUpTo(4 * rows, kBlockBytes);
  smallest = copies * RoundUpTo(4 * length, kBlockBytes) + statistics;
  largest = copies * RoundUpTo(4 * rows * length, kBlockBytes) + statistics;
}

// The next two give the 910's figures on the 950 too.
inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t weight_bytes, uint32_t bytes, bool,
                                      bool, bool, uint32_t& largest, uint32_t& smallest) {
  using namespace cannery::host;
  const Rows rows(shape);
  const uint32_t row_bytes = 4 * RoundUpTo(rows.length, kBlockBytes / bytes);
  smallest = std::max(RoundUpTo(4 * rows.count, kBlockBytes), (weight_bytes == 4 ? 2 : 4) * row_bytes);
  largest = 2 * (1 + RoundUpTo(rows.count, 8)) * row_bytes;
}

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool, bool, bool,
                                      uint32_t& largest, uint32_t& smallest) {
  GetNormalizeMaxMinTmpSize(shape, bytes, bytes, false, true, false, largest, smallest);
  const uint32_t statistics = cannery::host::RoundUpTo(4 * shape.GetDim(0), cannery::host::kBlockBytes);
  largest += statistics, smallest += statistics;
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool along_rows, bool,
                                   uint32_t& largest, uint32_t& smallest) {
  const cannery::host::Rows rows(shape);
  const uint32_t row_bytes = rows.length * (bytes == 2 ? 6 : 2 * bytes);
  smallest = along_rows ? 16 * row_bytes : bytes == 2 ? 4 * rows.count * rows.length : 0;
  largest = along_rows ? cannery::host::RoundUpTo(rows.count, 16) * row_bytes : smallest;
}

inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t bytes, uint32_t sum_bytes, bool, uint32_t& largest,
                                 uint32_t& smallest) {
  using namespace cannery::host;
  const uint32_t widened = bytes < sum_bytes ? 2 * RoundUpTo(count * bytes, kBlockBytes) : 0;
  largest = smallest =
      RoundUpTo(RoundUpTo(count * sum_bytes, kRepeatBytes) / kRepeatBytes, kBlockBytes) + widened;
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, int32_t length,
                                 int32_t rows, bool, bool has_indices, TopKMode mode, bool takes_largest,
                                 uint32_t bytes, uint32_t& largest, uint32_t& smallest) {
  const NpuArch architecture = platform.GetCurNpuArch();
  const bool is_small = mode == TopKMode::TOPK_NSMALL;
  uint32_t per_element = (is_small ? 8 : 16) + (has_indices ? 0 : 4), masks = 0;
  if (architecture == NpuArch::DAV_2002) per_element = 16 * bytes + (is_small ? 0 : 4);
  if (architecture == NpuArch::DAV_2201 && is_small) per_element += takes_largest ? 0 : 4, masks = 64;
  largest = smallest = (is_small ? rows : 1) * length * per_element + masks;
  return true;
}

inline uint32_t GetDropOutMinTmpSize(const ge::Shape&, uint32_t, bool) {
  return 2 * cannery::host::kRepeatBytes;
}
inline uint32_t GetDropOutMaxTmpSize(const ge::Shape& shape, uint32_t, bool) {
  return std::max(2 * cannery::host::kRepeatBytes, uint32_t(8 * shape.GetShapeSize()));
}
inline void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool, uint32_t& largest,
                                    uint32_t& smallest) {
  largest = GetDropOutMaxTmpSize(shape, bytes, false), smallest = GetDropOutMinTmpSize(shape, bytes, false);
}

// One of the two sources is a scalar.
inline void GetSelectMaxMinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t,
                                   const ge::Shape& mask, uint32_t mask_bytes, bool reuses_mask,
                                   uint32_t& largest, uint32_t& smallest) {
  using namespace cannery::host;
  const Rows rows(first.GetShapeSize() > 1 ? first : second);
  const uint32_t elements = rows.count * rows.length, mask_length = Rows(mask).length;
  const bool trims_mask = mask_length != rows.length && mask_length > 1 && !reuses_mask;
  const uint32_t trimmed = trims_mask ? RoundUpTo(elements * mask_bytes, kBlockBytes) : 0;
  largest = std::max(1024u, 2 * RoundUpTo(elements, kBlockBytes) + 512) + trimmed;
  smallest = std::min(largest, 2 * 4096 + 512 + trimmed);
}

inline void GetSelectWithBytesMaskMaxMinTmpSize(const ge::Shape& first, const ge::Shape& second,
                                                uint32_t bytes, const ge::Shape& mask, uint32_t mask_bytes,
                                                bool reuses_mask, uint32_t& largest, uint32_t& smallest) {
  GetSelectMaxMinTmpSize(first, second, bytes, mask, mask_bytes, reuses_mask, largest, smallest);
}

inline void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& largest, uint32_t& smallest) {
  smallest = 16 * 2 * cannery::host::kBlockBytes;
  largest = cannery::host::RoundUpTo(shape.GetShapeSize(), 16) * 2 * cannery::host::kBlockBytes;
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& shape,
                                  uint32_t bytes, uint32_t& largest, uint32_t& smallest) {
  largest = smallest = 0;
  if (platform.GetCurNpuArch() == NpuArch::DAV_2002) GetPadMaxMinTmpSize(shape, bytes, largest, smallest);
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                                      const ge::Shape& from, const ge::Shape& to, uint32_t bytes, bool,
                                      uint32_t& largest, uint32_t& smallest) {
  using namespace cannery::host;
  const Rows rows(to);
  const NpuArch architecture = platform.GetCurNpuArch();
  // Bytes pass through half.
  const uint32_t widened =
      bytes == 1 ? 2 * (RoundUpTo(from.GetShapeSize(), 16) + RoundUpTo(to.GetShapeSize(), 16)) : 0;
  const uint32_t lane_bytes = std::max(bytes, 2u), per_block = kBlockBytes / lane_bytes;
  if (from.GetShapeSize() == to.GetShapeSize() || from.GetShapeSize() == 1) {
    largest = smallest = widened ? widened + kBlockBytes : 0;
  } else if (architecture == NpuArch::DAV_3510) {
    largest = smallest = 0;
  } else if (from.GetDim(1) != 1) {
    largest = smallest = widened + kBlockBytes;
  } else if (architecture == NpuArch::DAV_2002) {
    smallest = widened + kBlockBytes + RoundUpTo(rows.length, 8) / 8 * kBlockBytes;
    largest = widened + kBlockBytes + rows.count * rows.length * lane_bytes;
  } else {
    const uint32_t padded_row =
        rows.length % per_block ? RoundUpTo(rows.length * lane_bytes, kBlockBytes) : 0;
    smallest = widened + per_block * (kBlockBytes + padded_row);
    largest = widened + RoundUpTo(rows.count, 8) * kBlockBytes + rows.count * padded_row;
  }
}

inline void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& largest,
                                        uint32_t& smallest) {
  using namespace cannery::host;
  smallest = 2 * kRepeatBytes;
  largest = std::max(smallest, RoundUpTo(2 * shape.GetShapeSize(), kBlockBytes));
}

inline void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& largest,
                                          uint32_t& smallest) {
  using namespace cannery::host;
  const Rows rows(shape);
  smallest = 4 * (kRepeatFloats + kBlockFloats + 2 * rows.length);
  largest = smallest + 4 * (rows.count - 1) * rows.length;
}

inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                            bool is_transposed, ge::DataType, ge::DataType result,
                                            uint32_t& largest, uint32_t& smallest) {
  const uint32_t scales = uint32_t(scale.GetShapeSize());
  if (result == ge::DT_FLOAT16) {
    largest = smallest = 0;
  } else if (scales == 1) {
    smallest = 1024, largest = uint32_t(4 * shape.GetShapeSize());
  } else {
    largest = smallest = 4 * (is_transposed ? 80 * scales : 2 * scales + 64 * uint32_t(shape.GetDim(0)));
  }
}

}  // namespace AscendC

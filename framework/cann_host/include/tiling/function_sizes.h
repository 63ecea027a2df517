// How much temporary UB the high-level calls need, by CANN's figures. The largest size does a call in one
// pass.
#pragma once

#include "kernel_tiling/modes.h"
#include "register/op_def_registry.h"

namespace ge {

class Shape {
 public:
  Shape() {}
  explicit Shape(const std::vector<int64_t>& sizes) : sizes_(sizes) {}

  size_t GetDimNum() const { return sizes_.size(); }
  int64_t GetDim(size_t axis) const { return axis < sizes_.size() ? sizes_[axis] : 0; }
  std::vector<int64_t> GetDims() const { return sizes_; }
  int64_t GetShapeSize() const {
    int64_t elements = !sizes_.empty();
    for (int64_t size : sizes_) elements *= size;
    return elements;
  }

 private:
  std::vector<int64_t> sizes_;
};

}  // namespace ge

namespace cannery {
namespace host {

constexpr uint32_t kBlockBytes = 32, kRepeatBytes = 256;

inline uint32_t RoundUpTo(uint64_t value, uint32_t unit) {
  return uint32_t((value + unit - 1) / unit * unit);
}

// For a call that needs `copies` temporaries as large as its source, and at least a repeat of each.
inline void SizesOfCopies(const ge::Shape& shape, uint32_t element_bytes, uint32_t copies, uint32_t& largest,
                          uint32_t& smallest) {
  smallest = copies * kRepeatBytes;
  largest = std::max(smallest, copies * uint32_t(shape.GetShapeSize()) * element_bytes);
}

// The first step of a reduction by halving keeps this many of `count` values.
inline uint32_t FirstFold(int64_t count) {
  uint32_t kept = 1;
  while (2 * kept < count) kept *= 2;
  return kept;
}

inline NpuArch ThisArchitecture() {
  return platform_ascendc::PlatformAscendCManager::GetInstance()->GetCurNpuArch();
}

}  // namespace host
}  // namespace cannery

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

// The three numbers say how many temporaries of the source's size the call needs: for half, for float, and
// for float if it may overwrite the source.
#define CANNERY_NEEDS_COPIES(Name, of_half, of_float, reusing)                                          \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool reuses_source,      \
                                       uint32_t& largest, uint32_t& smallest) {                         \
    const uint32_t copies[] = {of_half, of_float, reusing};                                             \
    cannery::host::SizesOfCopies(shape, bytes, copies[bytes == 4 ? 1 + reuses_source : 0], largest,     \
                                 smallest);                                                             \
  }                                                                                                     \
  inline void Get##Name##TmpBufferFactorSize(uint32_t bytes, uint32_t& copies, uint32_t& extra_bytes) { \
    const uint32_t by_type[] = {of_half, of_float};                                                     \
    copies = by_type[bytes == 4], extra_bytes = 0;                                                      \
  }
CANNERY_NEEDS_COPIES(Acos, 6, 2, 2)
CANNERY_NEEDS_COPIES(Acosh, 2, 1, 1)
CANNERY_NEEDS_COPIES(Asin, 6, 2, 2)
CANNERY_NEEDS_COPIES(Asinh, 3, 3, 3)
CANNERY_NEEDS_COPIES(Atan, 12, 5, 5)
CANNERY_NEEDS_COPIES(Atanh, 4, 1, 1)
CANNERY_NEEDS_COPIES(Axpy, 4, 0, 0)
CANNERY_NEEDS_COPIES(Ceil, 2, 1, 1)
CANNERY_NEEDS_COPIES(Cos, 8, 3, 2)
CANNERY_NEEDS_COPIES(Cosh, 6, 2, 2)
CANNERY_NEEDS_COPIES(Erf, 8, 3, 3)
CANNERY_NEEDS_COPIES(Erfc, 16, 7, 7)
CANNERY_NEEDS_COPIES(Floor, 2, 0, 0)
CANNERY_NEEDS_COPIES(Fmod, 8, 1, 1)
CANNERY_NEEDS_COPIES(Frac, 4, 0, 0)
CANNERY_NEEDS_COPIES(GeGLU, 4, 0, 0)
CANNERY_NEEDS_COPIES(Log, 0, 0, 0)
CANNERY_NEEDS_COPIES(Log10, 0, 0, 0)
CANNERY_NEEDS_COPIES(Sigmoid, 1, 1, 1)
CANNERY_NEEDS_COPIES(Sign, 3, 3, 3)
CANNERY_NEEDS_COPIES(Sin, 8, 3, 2)
CANNERY_NEEDS_COPIES(Sinh, 4, 1, 1)
CANNERY_NEEDS_COPIES(Tan, 10, 4, 4)
CANNERY_NEEDS_COPIES(Tanh, 4, 1, 1)
CANNERY_NEEDS_COPIES(Trunc, 2, 1, 1)
CANNERY_NEEDS_COPIES(Xor, 1, 1, 1)
#undef CANNERY_NEEDS_COPIES

inline bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool reuses_source, uint32_t& largest,
                                uint32_t& smallest) {
  return cannery::host::SizesOfCopies(shape, 4, bytes == 4 ? 3 - reuses_source : 4, largest, smallest), true;
}

inline void GetClampMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, bool, uint32_t& largest,
                                  uint32_t& smallest) {
  smallest = cannery::host::kRepeatBytes / bytes;
  largest = std::max(smallest, uint32_t(shape.GetShapeSize()));
}

inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& largest, uint32_t& smallest) {
  cannery::host::SizesOfCopies(shape, 4, 3, largest, smallest);
}
inline uint32_t GetGeluMinTmpSize(const ge::Shape&, uint32_t) { return 3 * cannery::host::kRepeatBytes; }

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t bytes, uint32_t& largest,
                                   uint32_t& smallest, bool) {
  cannery::host::SizesOfCopies(shape, bytes, bytes == 4 ? 0 : 6, largest, smallest);
}

inline void GetSiluTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& largest, uint32_t& smallest) {
  largest = smallest = 0;
}
inline void GetSwishTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& largest, uint32_t& smallest) {
  largest = smallest = 0;
}
inline void GetArangeMaxMinTmpSize(uint32_t& largest, uint32_t& smallest) { largest = smallest = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& largest, uint32_t& smallest) {
  largest = smallest = 0;
}
inline void GetRintMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape&, uint32_t, bool,
                                 uint32_t& largest, uint32_t& smallest) {
  largest = smallest = 0;
}

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& shape,
                                  uint32_t bytes, bool, uint32_t& largest, uint32_t& smallest) {
  const uint32_t copies = (bytes != 4) + (platform.GetCurNpuArch() == NpuArch::DAV_2002);
  cannery::host::SizesOfCopies(shape, bytes, copies, largest, smallest);
}

inline void GetPowerTmpBufferFactorSize(bool base_is_tensor, bool exponent_is_tensor, bool is_integer,
                                        uint32_t bytes, uint32_t& copies, uint32_t& extra_bytes) {
  const NpuArch architecture = cannery::host::ThisArchitecture();
  const uint32_t on_310p = architecture == NpuArch::DAV_2002,
                 with_scalar = !(base_is_tensor && exponent_is_tensor);
  copies = bytes == 2 && !is_integer ? 14 + 2 * on_310p : (is_integer ? 6 : 4) + with_scalar + on_310p;
  extra_bytes = is_integer ? 0 : cannery::host::kRepeatBytes;
  if (architecture == NpuArch::DAV_3510) copies = is_integer ? 0 : 12 / bytes, extra_bytes = 0;
}

// A shape of {1} stands for a scalar.
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool is_integer,
                                  uint32_t bytes, bool, uint32_t& largest, uint32_t& smallest) {
  const std::vector<int64_t> scalar{1};
  uint32_t copies, extra_bytes;
  GetPowerTmpBufferFactorSize(base.GetDims() != scalar, exponent.GetDims() != scalar, is_integer, bytes,
                              copies, extra_bytes);
  const uint32_t elements = uint32_t(std::max(base.GetShapeSize(), exponent.GetShapeSize()));
  smallest = copies * 64 * bytes + extra_bytes;
  largest = std::max(smallest, copies * elements * bytes + extra_bytes);
}

inline void GetSumMaxMinTmpSize(uint32_t count, uint32_t bytes, bool, uint32_t& largest, uint32_t& smallest) {
  using namespace cannery::host;
  largest = smallest = RoundUpTo(RoundUpTo(count * bytes, kRepeatBytes) / kRepeatBytes * bytes, kBlockBytes);
}

inline void GetReduceMaxMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern, bool,
                                      bool reuses_source, uint32_t& largest, uint32_t& smallest) {
  using namespace cannery::host;
  const uint32_t rows = uint32_t(shape.GetDim(0));
  const uint32_t row_bytes = uint32_t(shape.GetDim(1) * ge::GetSizeByDataType(type));
  const uint32_t for_each_row = row_bytes <= kBlockBytes   ? 0
                                : row_bytes < kRepeatBytes ? kBlockBytes
                                                           : kRepeatBytes;
  const uint32_t needed = pattern == ReducePattern::AR ? rows * for_each_row
                                                       : FirstFold(rows) * RoundUpTo(row_bytes, kBlockBytes);
  largest = smallest = reuses_source ? 0 : needed;
}

inline void GetReduceMinMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                                      bool padded, bool reuses_source, uint32_t& largest,
                                      uint32_t& smallest) {
  GetReduceMaxMaxMinTmpSize(shape, type, pattern, padded, reuses_source, largest, smallest);
}

inline void GetReduceSumMaxMinTmpSize(const ge::Shape& shape, ge::DataType, ReducePattern pattern,
                                      bool padded, bool reuses_source, uint32_t& largest,
                                      uint32_t& smallest) {
  GetReduceMaxMaxMinTmpSize(shape, ge::DT_FLOAT, pattern, padded, reuses_source, largest, smallest);
  if (pattern != ReducePattern::AR || reuses_source) return;
  const int64_t rows = shape.GetDim(0), columns = shape.GetDim(1);
  largest = smallest =
      columns <= 64 ? 0 : uint32_t(rows * cannery::host::FirstFold(columns + (rows == 1)) * 4);
}

// On a 310P, sorting works on records of 8 elements. Elsewhere a record has 8 bytes.
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                                 uint32_t bytes) {
  return platform.GetCurNpuArch() == NpuArch::DAV_2002 ? count * 8 * bytes : 0;
}
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                               uint32_t bytes) {
  return platform.GetCurNpuArch() == NpuArch::DAV_2002 ? count * 8 * bytes : count * 8;
}

}  // namespace AscendC

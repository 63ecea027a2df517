// The shape that a tensor may be given, for the high-level calls and for DumpTensor.
#pragma once

#include "language.h"

#define ASCENDC_SHAPE(rank, ...) rank, ::cannery::sim::Sizes{{__VA_ARGS__}}.values

namespace cannery::sim {

struct Sizes {
  uint32_t values[GivenShape::kMaxAxes];
};

}  // namespace cannery::sim

namespace AscendC {

namespace sim = ::cannery::sim;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t* sizes, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, sizes, rank, sizes, format) {}
  ShapeInfo(uint8_t rank, const uint32_t* sizes, uint8_t original_rank, const uint32_t* original_sizes,
            DataFormat format)
      : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
    for (int axis = 0; axis < rank; ++axis) shape[axis] = sizes[axis];
    for (int axis = 0; axis < original_rank; ++axis) originalShape[axis] = original_sizes[axis];
  }
  explicit ShapeInfo(const sim::GivenShape& kept)
      : ShapeInfo(kept.rank, kept.sizes, kept.original_rank, kept.original_sizes,
                  static_cast<DataFormat>(kept.format)) {}

  CANNERY_SIM_CALL sim::GivenShape SimShape() const {
    sim::GivenShape kept = {shapeDim, originalShapeDim, static_cast<uint8_t>(dataFormat)};
    for (uint32_t axis = 0; axis < sim::GivenShape::kMaxAxes; ++axis)
      kept.sizes[axis] = shape[axis], kept.original_sizes[axis] = originalShape[axis];
    return kept;
  }

  uint8_t shapeDim = 0, originalShapeDim = 0;
  uint32_t shape[sim::GivenShape::kMaxAxes] = {}, originalShape[sim::GivenShape::kMaxAxes] = {};
  DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo& shape) {
  uint64_t elements = 1;
  for (int axis = 0; axis < shape.shapeDim; ++axis) elements *= shape.shape[axis];
  return elements;
}

}  // namespace AscendC

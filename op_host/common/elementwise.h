// Tiling for op_kernel/common/elementwise.h.
#pragma once

#include "../../op_kernel/common/elementwise_tiling.h"
#include "../../op_kernel/common/ub_geometry.h"
#include "cores.h"
#include "plan.h"
#include "scratch.h"
#include "status.h"
#include "walk.h"

namespace cannery {
namespace elementwise_detail {

constexpr uint32_t kBankBytes = kBankLanes * sizeof(float);
// Tiles in these steps start on 512-byte lines in GM, and their masks are whole blocks.
constexpr uint32_t kTileStep = 256;
// A shorter tile spends more time starting instructions and copies than running them.
constexpr uint32_t kMinTile = 2048;
constexpr uint32_t kMaxRows = 4095;  // One copy takes no more.
// The speed of one core. It lies between that of a plain copy and that of a long formula.
constexpr double kBytesPerCycle = 30;
// Operands this large fill most chips' L2. Inputs that are read once then bypass it, which leaves it to the
// outputs: asc-devkit's add_high_performance measures 1.4 times the speed.
constexpr double kL2Bytes = 128 << 20;

inline bool IsReadOnce(const Walk& walk, size_t operand) {
  for (uint32_t axis = 0; axis < kWalkAxes; ++axis) {
    if (walk.shape[axis] > 1 && walk.operands[operand].strides[axis] == 0) return false;
  }
  return true;
}

// Places the tiles of one capacity in UB, and returns the bytes they take.
inline uint64_t Place(uint32_t capacity, size_t inputs, size_t operands, TileBudget scratch,
                      ElementwiseTiling& tiling) {
  tiling.capacity = capacity;
  tiling.input_bytes = tiling.output_bytes = 0;
  for (size_t i = 0; i < operands; ++i) {
    uint32_t& used = i < inputs ? tiling.input_bytes : tiling.output_bytes;
    const bool odd = i < inputs && i % 2 == 1;
    tiling.ub_offsets[i] = used + (odd ? kBankBytes / 2 : 0);
    used = RoundUp(tiling.ub_offsets[i] + capacity * tiling.walk.operands[i].element_bytes, kBankBytes);
  }
  tiling.temporaries = scratch;
  tiling.scratch_floats = ScratchFloats([&](Arena& arena) { arena.TakeLanes(scratch, capacity); });
  return 2 * (tiling.input_bytes + tiling.output_bytes) + tiling.scratch_floats * sizeof(float);
}

// A tile spans only rows and columns, so the longest axis outside the columns becomes the rows.
inline void ChooseRows(Walk& walk) {
  for (uint32_t axis = 0; axis < kRowAxis; ++axis) {
    if (walk.shape[axis] <= walk.shape[kRowAxis]) continue;
    std::swap(walk.shape[axis], walk.shape[kRowAxis]);
    for (WalkOperand& operand : walk.operands) std::swap(operand.strides[axis], operand.strides[kRowAxis]);
  }
}

// Returns 0 if every operand's rows lie end to end. Otherwise it returns the smallest pitch that starts each
// operand's rows on a block.
inline uint64_t PitchOf(const Walk& walk, size_t operands) {
  bool packed = true;
  uint32_t narrowest = kBlockBytes;
  for (size_t i = 0; i < operands; ++i) {
    const WalkOperand& operand = walk.operands[i];
    packed &= operand.columns == 0 ||
              (operand.strides[kColumnAxis] == 1 && operand.strides[kRowAxis] == operand.columns);
    narrowest = std::min(narrowest, operand.element_bytes);
  }
  return packed ? 0 : RoundUp(walk.shape[kColumnAxis], kBlockBytes / narrowest);
}

// Cuts the walk into tiles that fit the capacity and give each core about the same work.
// Returns the number of tiles.
inline uint64_t Cut(uint64_t pitch, uint32_t cores, ElementwiseTiling& tiling) {
  const uint64_t* shape = tiling.walk.shape;
  const uint64_t slabs = shape[0] * shape[1] * shape[2], rows = shape[kRowAxis], columns = shape[kColumnAxis];
  const uint64_t row_lanes = std::max(pitch, columns), lanes = slabs * rows * row_lanes;
  const uint64_t even_share = BalancedTileLength(lanes, tiling.capacity, cores);
  const uint64_t size =
      std::min<uint64_t>(RoundUp(std::max<uint64_t>(even_share, kMinTile), kTileStep), tiling.capacity);
  tiling.tile_rows = std::max<uint64_t>(std::min<uint64_t>({size / row_lanes, rows, kMaxRows}), 1);
  tiling.tile_columns = RoundUp(CeilDiv(columns, CeilDiv(columns, size)), kTileStep);
  tiling.pitch = tiling.tile_rows > 1 ? pitch : 0;
  return slabs * CeilDiv(rows, tiling.tile_rows) * CeilDiv(columns, tiling.tile_columns);
}

}  // namespace elementwise_detail

// Operands are as WalkOver takes them, in the order that the kernel gives them to its loop.
inline Status PlanElementwise(const Operands& inputs, const Operands& outputs, TileBudget scratch,
                              const Chip& chip, Plan& plan, ElementwiseTiling& tiling) {
  namespace detail = elementwise_detail;
  Operands operands = inputs;
  for (const Tensor* output : outputs) operands.push_back(output);
  tiling.walk = WalkOver(operands);
  detail::ChooseRows(tiling.walk);
  const uint64_t pitch = detail::PitchOf(tiling.walk, operands.size());

  for (size_t i = 0; i < operands.size(); ++i) {
    const WalkOperand& operand = tiling.walk.operands[i];
    if (operand.strides[kColumnAxis] == 0 && operand.element_bytes != 2 && operand.element_bytes != 4) {
      return Status::Refuse(
          std::string("only 16-bit and 32-bit inputs can be read as broadcast views, got ") +
          InfoOf(operands[i]->type).name);
    }
    if (chip.soc == Soc::kAscend310p && pitch > 0 && tiling.walk.shape[kRowAxis] > 1 &&
        operand.columns * operand.element_bytes < kBlockBytes) {
      return Status::Refuse("on ascend310p the rows of a view need at least 32 bytes, got shape " +
                            Show(operands[i]->shape));
    }
  }

  const auto fits = [&](uint32_t capacity) {
    return detail::Place(capacity, inputs.size(), operands.size(), scratch, tiling) <= chip.ub_bytes;
  };
  const uint32_t capacity = LargestThatFits(detail::kTileStep, kMaxRepeats * kRepeatLanes, fits);
  if (capacity == 0)
    return Status::Refuse("the operator's tiles do not fit " + Show(chip.ub_bytes) + " bytes of UB");
  detail::Place(capacity, inputs.size(), operands.size(), scratch, tiling);

  double bytes = 0;
  for (const Tensor* operand : operands) bytes += Numel(operand->shape) * SizeOf(operand->type);
  tiling.bypass_l2 = 0;
  for (size_t i = 0; bytes > detail::kL2Bytes && i < inputs.size(); ++i)
    tiling.bypass_l2 |= uint32_t{detail::IsReadOnce(tiling.walk, i)} << i;
  const uint32_t cores = CoresThatPay(bytes / detail::kBytesPerCycle, chip);
  plan.blocks = std::min<uint64_t>(detail::Cut(pitch, cores, tiling), cores);
  return Status::Ok();
}

}  // namespace cannery

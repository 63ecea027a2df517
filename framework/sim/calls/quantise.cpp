// AscendQuant, AscendDequant and AscendAntiQuant. A scale or an offset is a scalar or holds one value a
// column.
#include "calls/rows.h"

namespace cannery::sim {

// The device computes in half, whatever the source is.
void Quantise(const MatrixCall& call, const Operand& scale, const Operand& offset) {
  const Expansion steps(call.name);
  CheckPitch(steps.core, call);
  const auto in_half = [](Number value) { return RoundedTo(Type::kF16, value); };
  Chain(steps.core, call.shape)
      .Append({{Op::kCast, call.src.type == Type::kF32 ? 2u : 1}, {Op::kMuls, 2}}, sizeof(uint16_t))
      .Map({call.dst, call.shape.pitch}, {{call.src, call.shape.pitch}, scale, offset},
           [&](Number x, Number factor, Number shift) {
             const float whole = std::rint(in_half(in_half(in_half(x) * in_half(factor)) + in_half(shift)));
             return std::isnan(whole) ? 0 : std::clamp<float>(whole, INT8_MIN, INT8_MAX);
           });
}

// (x + offset) * scale. Each row of dst starts on a block.
void Dequantise(const MatrixCall& call, const Operand& scale, const Operand& offset, uint32_t scale_step) {
  const Expansion steps(call.name);
  CheckPitch(steps.core, call);
  const Matrix shape = call.shape;
  const uint32_t dst_pitch = RoundUp(shape.pitch, Tile(call.dst).per_block());
  steps.ForbidOverlap("dst overlaps src", call.dst, uint64_t{shape.rows} * dst_pitch, call.src,
                      uint64_t{shape.rows} * shape.pitch);
  const Type working = scale.type == Type::kF16 ? Type::kF16 : Type::kF32;
  Chain(steps.core, shape)
      .Append({{Op::kCast, call.dst.type == working ? 1u : 2},
               {Op::kMul, 1u + (offset.kind != Operand::kAbsent)}},
              BytesOf(working))
      .Map({call.dst, dst_pitch}, {{call.src, shape.pitch}, {scale, 0, scale_step}, offset},
           [&](Number x, Number factor, Number shift) {
             return RoundedTo(working, RoundedTo(working, x) + shift) * static_cast<float>(factor);
           });
}

}  // namespace cannery::sim

// Calls that move the elements of a matrix: Pad, UnPad, the transposes of whole tensors and interleaving.
#include "calls/rows.h"

namespace cannery::sim {

// Rows that do not start on blocks are transposed, padded as whole blocks and transposed back.
void PadRows(const MatrixCall& call, uint32_t left, uint32_t right, const Operand& value) {
  const Expansion steps(call.name);
  const auto [rows, columns, pitch] = call.shape;
  const uint32_t padded = RoundUp(pitch, Tile(call.src).per_block());
  steps.core.CheckRange("leftPad", left, 0, pitch == padded ? 0 : padded - columns);
  steps.core.CheckRange("the padded width", left + columns + right, 1, padded);
  const View src(call.src, pitch);
  Chain chain(steps.core, {rows, padded});
  chain.Append({{Op::kTranspose, pitch == padded ? 0 : 2u}, {Op::kCopy}, {Op::kDuplicate}},
               BytesOf(call.src.type));
  chain.Reads(src, {rows, pitch}).Fill({call.dst, padded}, [&](uint32_t row, uint32_t column) {
    const uint32_t end = left + call.shape.columns;
    if (column < left || (column >= end && column < end + right)) return Element{value.bits};
    return column - left < call.shape.pitch ? chain.Get(src, row, column - left) : Element{0, true};
  });
}

void UnpadRows(const MatrixCall& call) {
  const Expansion steps(call.name);
  CheckPitch(steps.core, call);
  Chain(steps.core, call.shape)
      .Append({{Op::kGatherMask}}, BytesOf(call.src.type))
      .Copy({call.dst, call.shape.columns}, {call.src, call.shape.pitch});
}

void TransposeMatrices(const MatrixCall& call, uint32_t matrices) {
  const Expansion steps(call.name);
  const auto [rows, columns, pitch] = call.shape;
  const uint64_t size = uint64_t{rows} * columns;
  const Tile dst = call.dst, src = call.src, temporaries(Type::kU8, call.temporaries);
  steps.ForbidOverlap("dst overlaps src", dst, matrices * size, src, matrices * size);
  for (uint32_t matrix = 0; size != 0 && matrix < matrices; ++matrix) {
    Chain(steps.core, call.shape)
        .Append({{Op::kTranspose, 2}, {Op::kCopy}}, BytesOf(src.type))
        .Clobbers(temporaries, temporaries.size())
        .Copy({dst[matrix * size], 1, rows}, {src[matrix * size], pitch});
  }
}

// Both pairs of tensors count as one of twice the length.
void InterleaveLanes(const char* name, const Operand (&dst)[2], const Operand (&src)[2], uint32_t count,
                     bool interleaves) {
  const Expansion steps(name);
  for (uint32_t half = 0; half < 2; ++half) {
    Chain chain(steps.core, {1, count});
    for (const Operand& source : src)
      steps.ForbidOverlap("dst overlaps src", dst[half], count, source, count);
    // With a single source, its second half need not start on a block.
    const bool is_one = src[1].kind == Operand::kAbsent;
    chain.Append({{Op::kCopy}}, BytesOf(dst[0].type)).Reads(src[0], {1, count << is_one}).Reads(src[1]);
    chain.Fill(dst[half], [&](uint32_t, uint32_t lane) {
      const uint32_t interleaved = interleaves ? half * count + lane : 2 * lane + half;
      if (interleaves) return chain.Get(src[interleaved % 2], 0, interleaved / 2);
      return is_one ? chain.Get(src[0], 0, interleaved)
                    : chain.Get(src[interleaved / count], 0, interleaved % count);
    });
  }
}

}  // namespace cannery::sim

// Reductions and running sums along one axis of a matrix.
#include "calls/rows.h"

namespace cannery::sim {
namespace {

// As Sum and Mean do it: a pass reduces each repeat of a row, and the next pass the results.
void ReduceRowsInPasses(Expansion& steps, const MatrixCall& call, Op combine, const Tile& dst) {
  const Tile src = call.src;
  const uint32_t lanes = src.per_repeat(), partials = CeilDiv(call.shape.columns, lanes);
  const Tile work = steps.Temporaries(call.temporaries, src.type, partials);
  for (uint32_t row = 0; row < call.shape.rows; ++row) {
    Tile from = src[uint64_t{row} * call.shape.pitch];
    for (uint32_t count = call.shape.columns; count > 1; count = CeilDiv(count, lanes), from = work) {
      steps.ReduceRepeats(combine, Order::kValue, {Extent::kCount, count}, count > lanes ? work : dst[row],
                          from);
      steps.Barrier();
    }
  }
  steps.Forget(work, partials);
}

// Adds the second half of the rows to the first, until one row is left.
void ReduceColumns(Expansion& steps, const MatrixCall& call, Op combine, bool reuses_source) {
  const uint32_t columns = call.shape.columns, pitch = call.shape.pitch;
  uint32_t rows = call.shape.rows, kept = 1;
  while (2 * kept < rows) kept *= 2;
  const uint32_t temporaries = reuses_source || rows == 1 ? 0 : kept * pitch;
  const Tile src = call.src,
             work = temporaries ? steps.Temporaries(call.temporaries, src.type, temporaries) : src;
  if (temporaries) steps.CopyBlocks(work, src, temporaries);
  for (Tile from = src; rows > 1; rows = kept, kept /= 2, from = work) {
    steps.SetCount((rows - kept) * pitch);
    steps.Step(combine, work, work, from[kept * pitch]);
  }
  steps.SetCount(columns);
  steps.Step(Op::kAdds, call.dst, work, 0);
  steps.Forget(work, temporaries);
}

}  // namespace

void ReduceMatrix(const MatrixCall& call, const MatrixReduction& how) {
  Expansion steps(call.name);
  CheckPitch(steps.core, call);
  const Tile dst = call.dst, src = call.src;
  const auto [rows, columns, pitch] = call.shape;
  const uint32_t results = how.along_rows ? rows : columns;
  steps.core.CheckRange("the number of rows", rows, 1, steps.core.ub.size());
  steps.core.ub.CheckAlignment("dst", dst.ref.address);
  steps.ForbidOverlap("dst overlaps src", dst, results, src, uint64_t{rows} * pitch);
  if (!how.along_rows) {
    ReduceColumns(steps, call, how.combine, how.reuses_source);
  } else if (how.in_passes && columns > src.per_repeat()) {
    ReduceRowsInPasses(steps, call, how.combine, dst);
  } else {
    const uint32_t work = columns > src.per_repeat() && !how.reuses_source ? src.per_repeat() : 0;
    Batches batches(steps, call, src.type, work, false);
    batches.ForEach([&](const RowSteps& batch, uint32_t first_row) {
      const Tile terms = RowsAt(src, call.shape.pitch, first_row);
      batch.Reduce(how.combine, call.shape.columns, dst[first_row], terms, work ? batches.Take(work) : terms);
    });
  }
  if (how.reuses_source) steps.Forget(src, uint64_t{rows} * pitch);
  if (!how.averages) return;
  steps.SetCount(results);
  steps.Step(Op::kMuls, dst, dst, 1.0 / (how.along_rows ? columns : rows));
}

// Halves are summed in float. Along the rows, the device transposes the matrix before and after.
void Accumulate(const MatrixCall& call, bool along_rows, const Operand& last_row) {
  const Expansion steps(call.name);
  CheckPitch(steps.core, call);
  const Matrix shape = call.shape;
  const View src(call.src, shape.pitch), dst(call.dst, shape.pitch);
  Chain chain(steps.core, shape);
  chain.Append({Op::kAdd, along_rows ? shape.columns : shape.rows},
               CeilDiv(along_rows ? shape.rows : shape.columns, kRepeatFloats));
  chain.Append({{Op::kTranspose, along_rows ? 2u : 0}, {Op::kCast, call.src.type == Type::kF16 ? 2u : 0}});
  chain.Reads(src);
  std::vector<std::pair<float, bool>> running(along_rows ? shape.rows : shape.columns);
  chain.Fill(dst, [&](uint32_t row, uint32_t column) {
    auto& [sum, undefined] = running[along_rows ? row : column];
    const Element term = chain.Get(src, row, column);
    sum += static_cast<float>(NumberOf(call.src.type, term));
    return Element{ImmediateOf(call.dst.type, sum).bits, undefined |= term.undefined};
  });
  if (last_row.kind == Operand::kTensor && shape.rows != 0)
    steps.CopyBlocks(last_row, dst.At(shape.rows - 1, 0), shape.columns);
}

}  // namespace cannery::sim

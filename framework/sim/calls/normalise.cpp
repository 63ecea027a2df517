// RmsNorm, LayerNorm and Normalize: y = (x - mean) / sqrt(variance + epsilon) * gamma + beta, in float.
#include "calls/rows.h"

namespace cannery::sim {

void Normalise(const NormCall& call) {
  const Expansion steps(call.name);
  CheckPitch(steps.core, call);
  const uint32_t columns = call.shape.columns, pitch = call.shape.pitch;
  const bool widens = call.src.type != Type::kF32, is_given = call.kind == NormCall::kGivenStatistics;
  steps.ForbidOverlap("dst overlaps gamma", call.dst, uint64_t{call.shape.rows} * pitch, call.gamma,
                      call.gamma.kind == Operand::kTensor ? columns : 0);
  Batches batches(steps, call, Type::kF32, (1 + widens) * pitch, true);
  batches.ForEach([&](const RowSteps& rows, uint32_t first_row) {
    const Tile work = batches.Take(pitch), dst = RowsAt(call.dst, pitch, first_row),
               y = widens ? batches.Take(pitch) : dst;
    Tile x = RowsAt(call.src, pitch, first_row);
    if (widens) rows.Cast(pitch, y, x), x = y;
    const View values(batches.Values(), 1, 0);
    const auto of_batch = [&](const Tile& statistic) { return View(statistic[first_row], 1, 0); };
    // Each term is scaled first, so that the sum cannot overflow before the mean does.
    const auto average = [&](const Tile& terms, const Operand& statistic) {
      rows.Step(Op::kMuls, columns, work, terms, 1.0 / columns);
      rows.Reduce(Op::kAdd, columns, values.tile, work, work);
      rows.PerRow({{Op::kCast}}, of_batch(statistic), 1, {values}, First);
    };

    if (call.kind != NormCall::kRootMeanSquare) {
      if (!is_given) average(x, call.mean);
      rows.Step(Op::kSub, pitch, y, x, rows.Spread(work, is_given ? of_batch(call.mean) : values));
      x = y;
    }
    if (!is_given) {
      rows.Step(Op::kMul, columns, work, x, x);
      average(work, call.variance);
    }
    rows.PerRow({{Op::kAdds}, {Op::kSqrt}, {Op::kDuplicate}, {Op::kDiv}}, values, 1,
                {is_given ? of_batch(call.variance) : values}, [&](Number variance, Number, Number) {
                  return 1 / std::sqrt(float(variance) + call.epsilon);
                });
    rows.PerRow({{Op::kCopy}}, of_batch(call.reciprocal_deviation), 1, {values}, First);
    rows.Step(Op::kMul, pitch, y, x, rows.Spread(work, values));

    for (const auto& [op, weights] : {std::pair{Op::kMul, Tile(call.gamma)}, {Op::kAdd, call.beta}}) {
      if (weights.kind != Operand::kTensor) continue;
      if (weights.type != Type::kF32) RowSteps(steps, 1).Cast(columns, work, weights);
      rows.Step(op, columns, y, y, SameInEachRow(weights.type == Type::kF32 ? weights : work));
    }
    if (widens) rows.Cast(pitch, dst, y);
  });
}

}  // namespace cannery::sim

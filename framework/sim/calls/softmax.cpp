// SoftMax and its kin. All compute in float, and also write the padding at the end of each row.
#include "calls/rows.h"

namespace cannery::sim {
namespace {

// The steps for one batch of rows.
class SoftmaxRows {
 public:
  SoftmaxRows(const SoftmaxCall& call, Batches& batches, const RowSteps& rows, uint32_t first_row)
      : call_(call),
        batches_(batches),
        rows_(rows),
        first_row_(first_row),
        columns_(call.shape.columns),
        pitch_(call.shape.pitch),
        values_(batches.Values(), 1, 0),
        work_(batches.Take(WorkFloats(call))) {}

  static uint32_t WorkFloats(const SoftmaxCall& call) {
    return call.shape.columns > kRepeatFloats ? kRepeatFloats : kBlockFloats;
  }

  // softmax(x) = exp(x - max) / sum. The flash form leaves the division to its caller.
  void Forward() {
    const Tile x = InFloat(call_.src), y = Result(x);
    const bool is_given = call_.kind == SoftmaxCall::kSimple,
               updates = call_.old_max.kind == Operand::kTensor && !is_given;
    if (is_given) {
      rows_.Step(Op::kSub, pitch_, y, x, rows_.Spread(work_, Statistic(call_.old_max)));
      rows_.Step(Op::kExp, pitch_, y, y);
      rows_.Step(Op::kDiv, pitch_, y, y, rows_.Spread(work_, Statistic(call_.old_sum)));
      return Store(y);
    }
    // When a running maximum grows, the running sum shrinks by this factor.
    const View shrink(batches_.Take(updates ? kBlockFloats : 0), 1, 0);
    rows_.Reduce(Op::kMax, columns_, values_.tile, x, work_);
    if (updates) {
      const View old_max = Statistic(call_.old_max);
      rows_.PerRow({{Op::kMax}}, values_, 1, {values_, old_max},
                   [](Number a, Number b, Number) { return Maximum(a, b); });
      rows_.PerRow({{Op::kSub}, {Op::kExp}}, shrink, 1, {old_max, values_},
                   [](Number a, Number b, Number) { return std::exp(float(a - b)); });
      Export(call_.shrink, shrink);
    }
    Export(call_.max, values_);
    rows_.Step(Op::kSub, pitch_, y, x, rows_.Spread(work_, values_));
    rows_.Step(Op::kExp, pitch_, y, y);
    rows_.Reduce(Op::kAdd, columns_, values_.tile, y, work_);
    if (updates) {
      rows_.PerRow({{Op::kMul}, {Op::kAdd}}, values_, 1, {values_, shrink, Statistic(call_.old_sum)},
                   [](Number a, Number b, Number c) { return a + float(b * c); });
    }
    Export(call_.sum, values_);
    if (call_.kind != SoftmaxCall::kFlash) rows_.Step(Op::kDiv, pitch_, y, y, rows_.Spread(work_, values_));
    if (call_.kind == SoftmaxCall::kLog10) {
      rows_.Step(Op::kLn, pitch_, y, y);
      rows_.Step(Op::kMuls, pitch_, y, y, M_LOG10E);
    }
    Store(y);
  }

  // (g - sum(g y)) y, or only the sum.
  void Gradient() {
    const Tile y = InFloat(call_.src), g = InFloat(call_.gradient), product = batches_.Take(pitch_);
    rows_.Step(Op::kMul, columns_, product, g, y);
    rows_.Reduce(Op::kAdd, columns_, values_.tile, product, product);
    if (call_.kind == SoftmaxCall::kGradientSum) return Export(call_.dst, values_);
    rows_.Step(Op::kSub, pitch_, product, g, rows_.Spread(work_, values_));
    const Tile result = Result(product);
    rows_.Step(Op::kMul, pitch_, result, product, y);
    Store(result);
  }

 private:
  bool Widens() const { return call_.src.type != Type::kF32; }
  Tile Batch(const Tile& tensor) const { return RowsAt(tensor, pitch_, first_row_); }
  Tile Result(const Tile& if_widened) const { return Widens() ? if_widened : Batch(call_.dst); }

  Tile InFloat(const Tile& tensor) {
    if (!Widens()) return Batch(tensor);
    const Tile wide = batches_.Take(pitch_);
    rows_.Cast(pitch_, wide, Batch(tensor));
    return wide;
  }

  void Store(const Tile& result) const {
    if (Widens()) rows_.Cast(pitch_, Batch(call_.dst), result);
  }

  // The caller keeps a row's maximum or sum either once or all over a block.
  uint32_t Copies(const Tile& tensor) const { return call_.one_value_a_row ? 1 : tensor.per_block(); }
  View Statistic(const Tile& tensor) const {
    return {tensor[first_row_ * Copies(tensor)], Copies(tensor), 0};
  }

  void Export(const Tile& tensor, const View& values) const {
    rows_.PerRow({{Op::kBrcb}}, {Statistic(tensor).tile, Copies(tensor)}, Copies(tensor), {values}, First);
  }

  const SoftmaxCall& call_;
  Batches& batches_;
  const RowSteps& rows_;
  const uint32_t first_row_, columns_, pitch_;
  const View values_;
  const Tile work_;
};

}  // namespace

void Softmax(const SoftmaxCall& call) {
  const Expansion steps(call.name);
  CheckPitch(steps.core, call);
  const bool is_gradient = call.gradient.kind == Operand::kTensor;
  const uint32_t widened = call.src.type != Type::kF32, whole_rows = is_gradient ? 1 + 2 * widened : widened;
  const uint32_t shrink = call.shrink.kind == Operand::kTensor ? kBlockFloats : 0;
  Batches batches(steps, call, Type::kF32,
                  SoftmaxRows::WorkFloats(call) + shrink + whole_rows * call.shape.pitch, true);
  batches.ForEach([&](const RowSteps& rows, uint32_t first_row) {
    SoftmaxRows batch(call, batches, rows, first_row);
    is_gradient ? batch.Gradient() : batch.Forward();
  });
}

bool ReplaceRows(const MatrixCall& call, uint32_t marker_bits, const Operand& replacement) {
  const Expansion steps(call.name);
  const Tile maxima = call.src;
  steps.Signal(kVector, kScalar);
  bool any = false;
  for (uint32_t row = 0; row < call.shape.rows; ++row) {
    const Element maximum = steps.Load(maxima[row * maxima.per_block()]);
    if (maximum.undefined)
      steps.core.findings.Report(Rule::kUnwritten, "a row's maximum was made from unwritten UB");
    if (maximum.bits != marker_bits) continue;
    RowSteps(steps, 1).Step(Op::kDuplicate, call.shape.pitch, RowsAt(call.dst, call.shape.pitch, row),
                            replacement);
    any = true;
  }
  return any;
}

}  // namespace cannery::sim

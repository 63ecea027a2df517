// Runs a row of the function table: checks the operands, cuts the call into pieces and widens 16-bit floats.
#include "calls/formula.h"

namespace cannery::sim {
namespace {

struct FunctionRow {
  const char* name;
  uint32_t temporaries, traits;
  void (*expand)(const Formula&);
};

constexpr FunctionRow kFunctionRows[] = {
#define CANNERY_SIM_FUNCTION(name, form, types, temporaries, traits) \
  {#name, temporaries, traits, Expand##name},
#include "ascendc/function_table.inc"
};

// Pieces are multiples of this many lanes.
constexpr uint32_t kPieceUnit = 32;

bool IsTensor(const Operand& operand) { return operand.kind == Operand::kTensor; }

void CheckOperands(const Expansion& steps, const FunctionCall& call, const FunctionRow& row, uint32_t count,
                   const Tile& temporaries, uint64_t temporary_elements) {
  const Tile dst = call.dst;
  steps.core.ub.Checked("dst", dst.ref, dst.ref.address, uint64_t{count} * BytesOf(dst.type));
  steps.ForbidOverlap("the temporary buffer overlaps dst", temporaries, temporary_elements, dst, count);
  for (const Operand& src : call.sources) {
    // Axpy adds to its dst.
    if (!IsTensor(src) || (call.function == Function::kAxpy && &src != call.sources)) continue;
    steps.core.ub.Checked("src", src.ref, src.ref.address, uint64_t{count} * BytesOf(src.type));
    steps.ForbidOverlap("the temporary buffer overlaps src", temporaries, temporary_elements, src, count);
    if (!(row.traits & kOverlapIsDocumented) || src.ref.address != dst.ref.address)
      steps.ForbidOverlap("dst overlaps src", dst, count, src, count);
  }
}

}  // namespace

void Formula::Priced(std::initializer_list<Links> links, Value value, Number largest_input) const {
  Chain chain(steps.core, {1, count});
  chain.Append(links, std::max(BytesOf(y.type), BytesOf(a.type)));
  for (const Tile& temporary : temporaries) chain.Clobbers(temporary, count);
  chain.Map(y, {a, b, c}, value, largest_input);
}

void Evaluate(const FunctionCall& call) {
  const FunctionRow& row = kFunctionRows[static_cast<int>(call.function)];
  Expansion steps(row.name);
  const Tile dst = call.dst;
  const uint32_t count =
      call.count != kWholeSource ? call.count : Tile(call.sources[!IsTensor(call.sources[0])]).size();
  if (count == 0) return;

  const bool widens =
      ((row.traits & kWidens) || call.options.widens) && (SetOf(dst.type) & (kHalf | kBfloat16));
  const bool shares_result = (row.traits & kWorksInPlace) && IsTensor(call.sources[0]);
  const uint32_t needed =
      row.temporaries +
      (widens ? std::count_if(call.sources, call.sources + 3, IsTensor) + !shares_result : 0);
  const Tile buffer =
      steps.Temporaries(call.temporaries, widens ? Type::kF32 : dst.type, needed * kPieceUnit);
  const uint32_t piece = needed ? buffer.size() / needed / kPieceUnit * kPieceUnit : count;
  // The device may overwrite any part of a temporary buffer that the caller gives.
  const uint32_t clobbered = needed == 0 ? 0 : Tile(dst.type, call.temporaries).IsGiven() ? buffer.size() : 0;
  CheckOperands(steps, call, row, count, buffer, clobbered);

  for (uint32_t done = 0; done < count; done += piece) {
    Formula formula = {steps, std::min(piece, count - done), call.options.variant, dst[done], {}, {}, {}, {}};
    steps.SetCount(formula.count);
    uint32_t taken = 0;
    const auto take = [&] { return buffer[taken++ * piece]; };
    while (taken < row.temporaries) formula.temporaries.push_back(take());
    Tile* sources[] = {&formula.a, &formula.b, &formula.c};
    for (int i = 0; i < 3; ++i) {
      const Tile source = call.sources[i];
      *sources[i] = IsTensor(source) ? source[done] : source;
      if (widens && IsTensor(source)) steps.Cast(*sources[i] = take(), source[done]);
    }
    if (widens) formula.y = shares_result ? formula.a : take();
    row.expand(formula);
    if (widens) steps.Cast(dst[done], formula.y);
  }
  steps.Forget(buffer, clobbered);
  if (call.options.reuses_source && row.temporaries > 1 && IsTensor(call.sources[0]))
    steps.Forget(call.sources[0], count);
}

}  // namespace cannery::sim

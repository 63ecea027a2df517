// Sin, Cos, Atan, Sign and BroadCast. Values come from the host's library. The cost is that of the chain of
// basic calls in asc-devkit's impl/adv_api/detail, with a barrier after each and no bank conflict.
#include <cmath>

#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

struct Steps {
  Op op;
  uint32_t count;
};

struct Priced {
  float (*value)(float);
  uint32_t temporaries;
  float largest_input;  // that the documentation allows
  Steps steps[4];
};

constexpr float kAnyInput = INFINITY;

// In the order of Function.
const Priced kExpansions[] = {
    {[](float x) { return std::sin(x); }, 3, 65504, {{Op::kMul, 11}, {Op::kMuls, 14}, {Op::kCast, 2}}},
    {[](float x) { return std::cos(x); }, 3, 65504, {{Op::kMul, 12}, {Op::kMuls, 20}, {Op::kCast, 2}}},
    {[](float x) { return std::atan(Minimum(Maximum(x, -10000), 10000)); },
     5,
     kAnyInput,
     {{Op::kMul, 30}, {Op::kMuls, 38}, {Op::kAbs, 5}, {Op::kDiv, 4}}},
    {[](float x) { return static_cast<float>((x > 0) - (x < 0)); },
     3,
     kAnyInput,
     {{Op::kCopy, 3}, {Op::kCompare, 2}, {Op::kSelect, 2}, {Op::kAdd, 1}}},
};

// Sums up a chain, then issues it as one instruction that reads src and writes dst and the temporaries.
class Chain {
 public:
  Chain(Core& core, const ExpandedCall& call) : core_(core), call_(call), bytes_(BytesOf(call.dst.type)) {}

  // The caller's temporary buffer, or else whatever of UB the TPipe has not given out.
  uint32_t RequireScratch(uint32_t least) const {
    const uint32_t bytes = HasOwnScratch() ? call_.scratch.end - call_.scratch.address : core_.ub.Unused();
    if (bytes < least) {
      core_.findings.Fail(Rule::kUbOverflow,
                          Format("the call needs %u bytes of temporaries, and has %u", least, bytes));
    }
    return bytes;
  }

  void Append(const Steps& steps, uint32_t repeats, bool partial) {
    const Costs& costs = core_.costs;
    const double startup = costs[steps.op].startup + (partial ? costs.partial_repeat : 0);
    cycles_ += steps.count * (startup + std::max(repeats * costs[steps.op].rate, costs.shortest_instruction));
    instructions_ += steps.count;
  }

  void Issue(uint64_t dst_count, uint64_t src_count) {
    const Span dst = Cover("dst", call_.dst.ref, dst_count * bytes_);
    const Span src = Cover("src", call_.src.ref, src_count * bytes_);
    if (dst.begin < src.end && src.begin < dst.end) {
      core_.findings.Report(Rule::kOverlap, "dst overlaps src, which this call never allows");
    }
    Instruction& instruction = core_.Begin(kVector);
    instruction.reads.push_back(src);
    instruction.writes.push_back(dst);
    if (call_.reuses_source) spoiled_.push_back(src);
    if (HasOwnScratch()) {
      spoiled_.push_back(Cover("the temporary buffer", call_.scratch, RequireScratch(0)));
      for (const Span operand : {dst, src}) {
        if (operand.begin < spoiled_.back().end && spoiled_.back().begin < operand.end) {
          core_.findings.Report(Rule::kOverlap, "the temporary buffer overlaps dst or src");
        }
      }
    }
    instruction.writes.insert(instruction.writes.end(), spoiled_.begin(), spoiled_.end());
    instruction.cost.busy = cycles_;
    core_.Issue();
    core_.Barrier(kVector);
    core_.SpendScalar(instructions_ * core_.costs.call_issue + 4 * core_.costs.mask_write);
    core_.registers.counter_mode = false;
    core_.registers.ResetMask();
  }

  // Once the result is written.
  void SpoilTemporaries() const {
    for (const Span span : spoiled_) core_.ub.ForgetContents({span.begin, span.end});
  }

 private:
  bool HasOwnScratch() const { return call_.scratch.buffer != UbRef::kUnassigned; }

  Span Cover(const char* role, const UbRef& tensor, uint64_t bytes) const {
    return core_.ub.Checked(role, tensor, tensor.address, bytes);
  }

  Core& core_;
  const ExpandedCall& call_;
  const uint32_t bytes_;
  double cycles_ = 0;
  uint32_t instructions_ = 0;
  std::vector<Span> spoiled_;
};

void PriceBroadcast(Core& core, Chain& chain, Matrix to, Matrix from, uint32_t bytes) {
  const uint32_t per_block = kBlockBytes / bytes, per_repeat = kRepeatBytes / bytes;
  const uint64_t total = uint64_t{to.rows} * to.columns;
  if (from.rows * from.columns == 1 || from.rows * from.columns == total) {
    chain.Append({Op::kCopy, 1}, DivideUp(total, per_repeat), total % per_repeat != 0);
  } else if (from.rows == 1) {
    if (to.columns % per_block != 0)
      core.findings.Report(Rule::kAlignment, "the rows are no multiple of 32 bytes");
    chain.Append({Op::kCopy, 1}, 1, false);
    chain.Append({Op::kOr, 1}, DivideUp(to.rows, 8) * DivideUp(to.columns, per_block), false);
  } else {
    chain.RequireScratch(per_block * kBlockBytes);
    const uint32_t repeats = to.rows * DivideUp(to.columns, per_repeat);
    chain.Append({Op::kBrcb, 1}, DivideUp(to.rows, 8), false);
    chain.Append({Op::kCopy, 1}, repeats, false);
    if (to.columns % per_block != 0) chain.Append({Op::kGatherMask, 1}, repeats, false);
  }
}

}  // namespace

void Evaluate(const ExpandedCall& call, Function function, uint32_t count) {
  Core& core = Core::Enter(call.name);
  const Priced& expansion = kExpansions[static_cast<int>(function)];
  const Type type = call.dst.type;
  // Halves are widened into one more temporary. What does not fit the temporaries at once is done in pieces.
  const bool widens = type == Type::kF16 && function != Function::kSign;
  constexpr uint32_t kLeastLanes = 32, kRepeatLanes = kRepeatBytes / sizeof(float);
  const uint32_t least = (expansion.temporaries + widens) * kLeastLanes * sizeof(float);
  Chain chain(core, call);
  const uint32_t piece = chain.RequireScratch(least) / least * kLeastLanes;
  for (uint64_t done = 0; done < count; done += piece) {
    const uint32_t lanes = std::min<uint64_t>(piece, count - done), repeats = DivideUp(lanes, kRepeatLanes);
    for (const Steps& steps : expansion.steps) chain.Append(steps, repeats, lanes % kRepeatLanes != 0);
    chain.Append({Op::kCast, 2u * widens}, repeats, lanes % kRepeatLanes != 0);
  }
  chain.Issue(count, count);

  const uint32_t bytes = BytesOf(type);
  const Values src = core.ub.At(call.src.ref.address), result = core.Scratch(count * bytes);
  const Array<float> inputs = AsFloats(core, type, src.data, count), values(core.Scratch(count * 4).data);
  for (uint32_t lane = 0; lane < count; ++lane) {
    values.Set(lane, expansion.value(inputs[lane]));
    const bool unknown =
        AnySet(src.undefined + lane * bytes, bytes) || std::fabs(inputs[lane]) > expansion.largest_input;
    memset(result.undefined + lane * bytes, unknown ? 0xff : 0, bytes);
  }
  StoreFloats(type, result.data, values, count);
  chain.SpoilTemporaries();
  core.ub.At(call.dst.ref.address).CopyFrom(result, count * bytes);
}

void Spread(const ExpandedCall& call, Matrix to, Matrix from, bool along_rows) {
  Core& core = Core::Enter(call.name);
  const Matrix narrowest = along_rows ? Matrix{to.rows, 1} : Matrix{1, to.columns};
  const auto is = [from](Matrix shape) { return from.rows == shape.rows && from.columns == shape.columns; };
  if (!is(to) && !is(narrowest)) {
    core.findings.Fail(Rule::kParameter, Format("%u x %u does not broadcast to %u x %u along that axis",
                                                from.rows, from.columns, to.rows, to.columns));
  }
  const uint32_t bytes = BytesOf(call.dst.type);
  const uint64_t total = uint64_t{to.rows} * to.columns;
  Chain chain(core, call);
  PriceBroadcast(core, chain, to, from, bytes);
  // One value is read by the scalar unit, which first waits for the vector pipe.
  if (from.rows * from.columns == 1) {
    core.timeline.Await(kScalar, kVector);
    core.SpendScalar(core.costs.ub_access);
  }
  chain.Issue(total, uint64_t{from.rows} * from.columns);

  const Values src = core.ub.At(call.src.ref.address), result = core.Scratch(total * bytes);
  for (uint64_t index = 0; index < total; ++index) {
    const uint64_t source = index / to.columns % from.rows * from.columns + index % from.columns;
    (result + index * bytes).CopyFrom(src + source * bytes, bytes);
  }
  chain.SpoilTemporaries();
  core.ub.At(call.dst.ref.address).CopyFrom(result, total * bytes);
}

}  // namespace cannery::sim

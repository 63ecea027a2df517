// Reductions over each repeat, each block or each pair of lanes.
#include "calls/reduce.h"

#include <cmath>

namespace cannery::sim {
namespace {

struct Partial {
  float value;
  uint32_t index;
  bool undefined;
};

Partial Identity(Op combine) {
  return {combine == Op::kAdd ? 0 : combine == Op::kMax ? -INFINITY : INFINITY, UINT32_MAX, false};
}

// A tie goes to the left.
Partial Combined(const Partial& left, const Partial& right, Op combine, Type type) {
  const float value = combine == Op::kAdd   ? RoundedTo(type, left.value + right.value)
                      : combine == Op::kMax ? Maximum(left.value, right.value)
                                            : Minimum(left.value, right.value);
  const bool left_wins = left.index != UINT32_MAX && (left.value == value || std::isnan(left.value));
  return {value, left_wins ? left.index : right.index, left.undefined || right.undefined};
}

// Neighbours are combined in a binary tree, as on the device.
Partial Fold(Partial* partials, uint32_t count, Op combine, Type type) {
  for (uint32_t step = 1; step < count; step *= 2) {
    for (uint32_t i = 0; i + step < count; i += 2 * step)
      partials[i] = Combined(partials[i], partials[i + step], combine, type);
  }
  return partials[0];
}

// One result for each `group` lanes, with its index within the repeat.
std::vector<Partial> FoldGroups(Core& core, Values source, const Lanes& lanes, uint32_t group, Op combine,
                                Type type) {
  const uint32_t bytes = BytesOf(type);
  const Array<float> values = AsFloats(core, type, source.data, lanes.Limit());
  std::vector<Partial> results;
  for (uint32_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    Partial partials[kRepeatBytes / 2];
    std::fill_n(partials, lanes.per_repeat, Identity(combine));
    for (const Run run : lanes.Of(repeat)) {
      for (uint32_t lane = run.begin; lane < run.end; ++lane) {
        const size_t at = size_t{repeat} * lanes.per_repeat + lane;
        partials[lane] = {values[at], lane, AnySet(source.undefined + at * bytes, bytes)};
      }
    }
    for (uint32_t first = 0; first < lanes.per_repeat; first += group)
      results.push_back(Fold(partials + first, group, combine, type));
  }
  return results;
}

// Combines the results of all repeats into a register. Only the 910 adds them up one after another.
Partial KeepTotal(Core& core, std::vector<Partial> repeats, uint32_t index_step, Op combine, Type type) {
  for (uint32_t repeat = 0; repeat < repeats.size(); ++repeat) repeats[repeat].index += repeat * index_step;
  Partial total = repeats[0];
  if (core.Is(Architecture::k910)) {
    for (size_t repeat = 1; repeat < repeats.size(); ++repeat)
      total = Combined(total, repeats[repeat], combine, type);
  } else {
    total = Fold(repeats.data(), repeats.size(), combine, type);
  }
  VectorRegisters::Result& held =
      combine == Op::kAdd ? core.registers.vector.sum : core.registers.vector.extreme;
  held = ImmediateOf(type, total.value).bits | (combine == Op::kAdd ? 0 : uint64_t{total.index} << 32);
  if (total.undefined) held.reset();
  return total;
}

void Write(Values out, const Partial& result, Type type, Order order) {
  const uint32_t bytes = BytesOf(type);
  const uint32_t index_bytes = order == Order::kValue ? 0 : order == Order::kIndex ? sizeof(uint32_t) : bytes;
  if (order != Order::kIndex)
    StoreFloats(type, out.data + (order == Order::kIndexValue ? bytes : 0), Array<float>(&result.value), 1);
  memcpy(out.data + (order == Order::kValueIndex ? bytes : 0), &result.index, index_bytes);
  memset(out.undefined, result.undefined ? 0xff : 0, index_bytes + (order == Order::kIndex ? 0 : bytes));
}

}  // namespace

void Reduce(const VectorCall& call, Op combine, Order order) {
  Core& core = EnterCall(call.name);
  const Type type = call.dst.type;
  const uint32_t bytes = BytesOf(type);
  const bool with_both = order == Order::kValueIndex || order == Order::kIndexValue;
  if (core.Is(Architecture::k310p) && call.op == Op::kReduceRepeat && combine != Op::kAdd && !with_both) {
    core.findings.Report(Rule::kParameter, "this chip always returns both the value and the index");
  }
  core.CheckRange("dstRepStride", call.dst.repeat_stride, 0, UINT16_MAX);
  const Lanes lanes = ResolveLanes(core, call.extent, bytes);
  if (IsEmpty(core, lanes)) return;

  // Groups without an active lane are left alone, except on the 950.
  const uint32_t group = call.op == Op::kReducePair    ? 2
                         : call.op == Op::kReduceBlock ? kBlockBytes / bytes
                                                       : lanes.per_repeat;
  const Lanes groups = core.Is(Architecture::k950) && !core.registers.counter_mode
                           ? Lanes::Whole(lanes.per_repeat / group, lanes.repeats)
                           : Lanes{lanes.per_repeat / group, lanes.repeats, lanes.usual.Grouped(group),
                                   lanes.last.Grouped(group)};
  const uint32_t result_bytes = with_both ? 2 * bytes : order == Order::kIndex ? sizeof(uint32_t) : bytes;
  VectorInstruction instruction(core, call.op, type, lanes, false);
  Stream dst = instruction.PackedStream("dst", call.dst.ref, groups, 8 * result_bytes),
         src = instruction.StreamOf("src", call.src0);
  dst.repeat_stride *= call.dst.repeat_stride;
  instruction.Write(dst, std::min(dst.RepeatBytes(), kBlockBytes));
  instruction.Read(src);
  instruction.Issue(Aliasing::kInPlace);

  const std::vector<Partial> folded = FoldGroups(core, instruction.Load(src), lanes, group, combine, type);
  const Values result = core.Scratch(dst.PackedBytes());
  for (size_t i = 0; i < folded.size(); ++i) Write(result + i * result_bytes, folded[i], type, order);
  instruction.Store(dst, result);
  if (call.op == Op::kReduceRepeat && combine != Op::kAdd)
    KeepTotal(core, folded, lanes.per_repeat, combine, type);
}

Element ReduceAllRepeats(Core& core, const VectorCall& call, Op combine, bool with_index) {
  const Type type = call.src0.type;
  const uint32_t bytes = BytesOf(type);
  // The number of repeats has no limit here.
  Extent extent = call.extent;
  extent.repeats = std::min<int64_t>(extent.repeats, 1);
  Lanes lanes = ResolveLanes(core, extent, bytes);
  if (extent.form != Extent::kCount && !core.registers.counter_mode) lanes.repeats = call.extent.repeats;
  if (IsEmpty(core, lanes)) return {};

  VectorInstruction instruction(core, Op::kReduceRepeat, type, lanes, false);
  Stream src = instruction.StreamOf("src", call.src0);
  instruction.Read(src);
  const uint32_t address = call.dst.ref.address;
  const bool has_dst = call.dst.kind == Operand::kTensor;
  if (has_dst)
    instruction.WriteAfterAllReads(core.ub.Checked("dst", call.dst.ref, address, bytes << with_index, bytes));
  instruction.Issue(Aliasing::kInPlace);

  const Partial total =
      KeepTotal(core, FoldGroups(core, instruction.Load(src), lanes, lanes.per_repeat, combine, type),
                src.repeat_stride / bytes, combine, type);
  if (has_dst) Write(core.ub.At(address), total, type, with_index ? Order::kValueIndex : Order::kValue);
  return {ImmediateOf(type, total.value).bits, total.undefined};
}

uint64_t ReadReduction(const char* name, bool sum) {
  Core& core = Core::Enter(name);
  core.timeline.Await(kScalar, kVector);
  core.SpendScalar(core.costs.call_issue);
  const VectorRegisters::Result held = sum ? core.registers.vector.sum : core.registers.vector.extreme;
  if (!held) core.findings.Report(Rule::kUnwritten, "no such reduction has run, or it read unwritten UB");
  return held.value_or(~uint64_t{0});
}

}  // namespace cannery::sim

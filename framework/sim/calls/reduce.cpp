// Reductions over each repeat, each block or each pair of lanes.
#include <cmath>

#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

struct Partial {
  float value;
  uint32_t index;
  bool undefined;
};

// Neighbours are combined in a binary tree, as on the device. A tie goes to the lower index.
Partial Fold(Partial* partials, uint32_t count, Op combine, Type type) {
  for (uint32_t step = 1; step < count; step *= 2) {
    for (uint32_t i = 0; i < count; i += 2 * step) {
      Partial& left = partials[i];
      const Partial& right = partials[i + step];
      const float value = combine == Op::kAdd   ? RoundedTo(type, left.value + right.value)
                          : combine == Op::kMax ? Maximum(left.value, right.value)
                                                : Minimum(left.value, right.value);
      const bool left_wins = left.index != UINT32_MAX && (left.value == value || std::isnan(left.value));
      left = {value, left_wins ? left.index : right.index, left.undefined || right.undefined};
    }
  }
  return partials[0];
}

}  // namespace

void Reduce(const VectorCall& call, Op combine, Order order) {
  Core& core = Core::Enter(call.name);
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

  const Values source = instruction.Load(src), result = instruction.Blank(dst.PackedBytes());
  const Array<float> values = AsFloats(core, type, source.data, lanes.Limit());
  const float identity = combine == Op::kAdd ? 0 : combine == Op::kMax ? -INFINITY : INFINITY;
  for (uint32_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    Partial partials[kRepeatBytes / 2];
    std::fill_n(partials, lanes.per_repeat, Partial{identity, UINT32_MAX, false});
    for (const Run run : lanes.Of(repeat)) {
      for (uint32_t lane = run.begin; lane < run.end; ++lane) {
        const size_t at = size_t{repeat} * lanes.per_repeat + lane;
        partials[lane] = {values[at], lane, AnySet(source.undefined + at * bytes, bytes)};
      }
    }
    for (uint32_t i = 0; i < groups.per_repeat; ++i) {
      const Partial folded = Fold(partials + i * group, group, combine, type);
      const Values out = result + (size_t{repeat} * groups.per_repeat + i) * result_bytes;
      if (order != Order::kIndex)
        StoreFloats(type, out.data + (order == Order::kIndexValue ? bytes : 0), Array<float>(&folded.value),
                    1);
      if (order != Order::kValue)
        memcpy(out.data + (order == Order::kValueIndex ? bytes : 0), &folded.index,
               with_both ? bytes : result_bytes);
      if (folded.undefined) memset(out.undefined, 0xff, result_bytes);
    }
  }
  instruction.Store(dst, result);
}

}  // namespace cannery::sim

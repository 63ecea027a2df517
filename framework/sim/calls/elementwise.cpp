// Lane-by-lane calls with up to two sources.
#include "calls/arithmetic.h"
#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

Aliasing AliasingOf(const VectorCall& call) {
  const bool accumulates = Has(call.op, kAccumulates) && (SetOf(call.dst.type) & (kFloats | kInt32));
  return accumulates ? Aliasing::kAccumulate : Aliasing::kInPlace;
}

// In counter mode, Copy alone takes the count as the lanes of each repeat, and keeps its number of repeats.
Lanes LanesOf(Core& core, const VectorCall& call, uint32_t lane_bytes) {
  const Lanes lanes = ResolveLanes(core, call.extent, lane_bytes);
  if (call.op != Op::kCopy) return lanes;
  core.CheckRange("a repeat stride", std::max(call.dst.repeat_stride, call.src0.repeat_stride), 0, 4095);
  if (!core.registers.counter_mode) return lanes;
  core.CheckRange("the count in the mask register", lanes.Limit(), 0, core.ub.size());
  return Lanes::Whole(lanes.Limit(), CheckedRepeats(core, call.extent.repeats));
}

Stream OneRepeat(Stream stream, uint32_t repeat, const Lanes& lanes) {
  stream.ref.address += repeat * stream.repeat_stride;
  stream.lanes = &lanes;
  return stream;
}

}  // namespace

void Elementwise(const VectorCall& call) {
  Core& core = EnterCall(call.name);
  const uint32_t bytes = std::max(BytesOf(call.dst.type), BytesOf(call.src0.type));
  const Lanes lanes = LanesOf(core, call, bytes);
  if (IsEmpty(core, lanes)) return;

  VectorInstruction instruction(core, call.op, call.dst.type, lanes, call.extent.form == Extent::kCount);
  Stream dst = instruction.StreamOf("dst", call.dst), src0 = instruction.StreamOf("src0", call.src0),
         src1 = src0;
  instruction.Write(dst);
  if (call.src0.kind == Operand::kTensor) instruction.Read(src0);
  if (call.src1.kind == Operand::kTensor) instruction.Read(src1 = instruction.StreamOf("src1", call.src1));
  instruction.cost().busy *= CeilDiv(lanes.per_repeat * bytes, kRepeatBytes);
  if (Has(call.op, kReadsDst)) instruction.Read(dst);
  const bool feeds_itself = instruction.Issue(AliasingOf(call));

  const auto run = [&](const Stream& to, const Stream& first, const Stream& second) {
    const auto load = [&](const Operand& operand, const Stream& stream) {
      return operand.kind == Operand::kTensor ? instruction.Load(stream)
                                              : instruction.Splat(operand.bits, BytesOf(operand.type));
    };
    const Values a = load(call.src0, first),
                 b = call.src1.kind == Operand::kAbsent ? a : load(call.src1, second);
    const Values previous = Has(call.op, kReadsDst) ? instruction.Load(to) : a,
                 result = instruction.Blank(to.PackedBytes());
    Compute(core, {call.op, call.dst.type, call.src0.type, to.lanes->Limit(), a, b, previous}, result);
    if (call.dst.type == Type::kF16 && call.op != Op::kDuplicate && call.op != Op::kCopy)
      SaturateIfSet(core, Type::kF16, result.data, to.lanes->Limit());
    instruction.Store(to, result);
  };
  if (!feeds_itself) return run(dst, src0, src1);
  for (uint32_t repeat = 0; repeat < lanes.repeats; ++repeat) {
    const Lanes one = {lanes.per_repeat, 1, lanes.Of(repeat), lanes.Of(repeat)};
    core.FreeScratch();
    run(OneRepeat(dst, repeat, one), OneRepeat(src0, repeat, one), OneRepeat(src1, repeat, one));
  }
}

}  // namespace cannery::sim

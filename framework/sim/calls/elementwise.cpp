// Lane-by-lane calls with up to two sources.
#include "calls/arithmetic.h"
#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

Aliasing AliasingOf(const VectorCall& call) {
  const Op op = call.op;
  const Type type = call.dst.type;
  const bool chains = op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kMax ||
                      op == Op::kMin || op == Op::kAddRelu || op == Op::kSubRelu;
  return chains && (type == Type::kF16 || type == Type::kF32 || type == Type::kI32) ? Aliasing::kAccumulate
                                                                                    : Aliasing::kInPlace;
}

Stream OneRepeat(Stream stream, uint32_t repeat, const Lanes& lanes) {
  stream.ref.address += repeat * stream.repeat_stride;
  stream.lanes = &lanes;
  return stream;
}

}  // namespace

void Elementwise(const VectorCall& call) {
  Core& core = Core::Enter(call.name);
  const uint32_t bytes = BytesOf(call.dst.type);
  const Lanes lanes = ResolveLanes(core, call.extent, bytes);
  if (IsEmpty(core, lanes)) return;

  VectorInstruction instruction(core, call.op, call.dst.type, lanes, call.extent.form == Extent::kCount);
  Stream dst = instruction.StreamOf("dst", call.dst), src0 = instruction.StreamOf("src0", call.src0),
         src1 = src0;
  instruction.Write(dst);
  if (call.src0.kind == Operand::kTensor) instruction.Read(src0);
  if (call.src1.kind == Operand::kTensor) instruction.Read(src1 = instruction.StreamOf("src1", call.src1));
  if (call.src1.kind == Operand::kImmediate) instruction.cost().latency += core.costs.immediate_startup;
  if (ReadsDst(call.op)) instruction.Read(dst);
  const bool feeds_itself = instruction.Issue(AliasingOf(call));

  const auto run = [&](const Stream& to, const Stream& first, const Stream& second) {
    const auto load = [&](const Operand& operand, const Stream& stream) {
      return operand.kind == Operand::kTensor ? instruction.Load(stream)
                                              : instruction.Splat(operand.bits, BytesOf(operand.type));
    };
    const Values a = load(call.src0, first),
                 b = call.src1.kind == Operand::kAbsent ? a : load(call.src1, second);
    const Values previous = ReadsDst(call.op) ? instruction.Load(to) : a,
                 result = instruction.Blank(to.PackedBytes());
    Compute(core, {call.op, call.dst.type, call.src0.type, to.lanes->Limit(), a, b, previous}, result);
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

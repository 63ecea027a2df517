// Compare, Select and the register that holds one repeat of bits.
#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

// Packs one byte a lane, each 0 or 1, into bits, lowest first.
void PackBits(uint8_t* bits, const uint8_t* flags, size_t count) {
  for (size_t i = 0; i < count / 8; ++i) bits[i] = Array<uint64_t>(flags)[i] * 0x0102040810204080 >> 56;
}

template <typename T>
void Relate(uint8_t* flags, Array<T> a, Array<T> b, size_t count, Relation relation, bool nan_is_unequal) {
  const auto map = [&](auto holds) {
    for (size_t i = 0; i < count; ++i) flags[i] = holds(a[i], b[i]);
  };
  if (relation == Relation::kGreater || relation == Relation::kGreaterEqual) std::swap(a, b);
  if (relation == Relation::kEqual) return map([](T x, T y) { return x == y; });
  if (relation == Relation::kNotEqual)
    return map([=](T x, T y) { return nan_is_unequal ? x != y : (x < y) | (y < x); });
  if (relation == Relation::kLess || relation == Relation::kGreater)
    return map([](T x, T y) { return x < y; });
  map([](T x, T y) { return x <= y; });
}

// Compare works on whole repeats. Only the 950 looks at the mask, and there the other lanes' bits are not
// promised.
Lanes ComparedLanes(Core& core, const VectorCall& call) {
  const Extent& extent = call.extent;
  const uint32_t bytes = BytesOf(call.src0.type);
  const uint32_t per_repeat = kRepeatBytes / bytes;
  if (extent.form == Extent::kCount) {
    if (core.registers.counter_mode)
      core.findings.Report(Rule::kParameter, "the count form needs the mask in normal mode");
    if (extent.low % per_repeat != 0) {
      core.findings.Report(Rule::kPartialLength,
                           Format("the count %lu is no multiple of %u, one repeat", extent.low, per_repeat));
    }
    return Lanes::Whole(per_repeat, extent.low / per_repeat);
  }
  if (core.Is(Architecture::k950)) return ResolveLanes(core, extent, bytes);
  // The form that fills the compare register sets the mask, for the Select that follows.
  if (call.dst.kind == Operand::kCompareRegister && extent.form != Extent::kMaskRegister)
    ResolveLanes(core, extent, bytes);
  const Registers& registers = core.registers;
  const uint32_t repeats = CheckedRepeats(core, extent.repeats);
  if (registers.counter_mode && CeilDiv(registers.mask_low, per_repeat) != repeats) {
    core.findings.Report(Rule::kParameter,
                         "in counter mode, the number of repeats must agree with the count");
  }
  return Lanes::Whole(per_repeat, repeats);
}

template <typename Word>
void Choose(uint8_t* result, const uint8_t* flags, const uint8_t* chosen, const uint8_t* other,
            size_t count) {
  const Array<Word> a(chosen), b(other);
  for (size_t i = 0; i < count; ++i)
    Array<Word>(result).Set(i, (a[i] & -Word{flags[i]}) | (b[i] & (Word{flags[i]} - 1)));
}

// One byte a lane, from bits that start again after `period` lanes.
Values UnpackBits(Core& core, Values bits, size_t count, size_t period) {
  const Values flags = core.Scratch(RoundUp(count, 8));
  const auto spread = [](uint64_t byte) {
    return (((byte * 0x0101010101010101) & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7 &
           0x0101010101010101;
  };
  for (size_t i = 0, byte = 0; i < CeilDiv(count, 8); ++i, byte = byte + 1 == period / 8 ? 0 : byte + 1) {
    Array<uint64_t>(flags.data).Set(i, spread(bits.data[byte]));
    Array<uint64_t>(flags.undefined).Set(i, spread(bits.undefined[byte]));
  }
  return flags;
}

// Before the 950, Select gets its bits, their address or its scalar through the compare register.
void IssueRegisterLoad(Core& core, Selection selection) {
  if (core.Is(Architecture::k950)) return;
  if (selection != Selection::kSameBits) {
    core.ub.ClaimScratch();
    core.IssueVectorStep(Op::kCopy);
  }
  core.IssueVectorStep(Op::kCopy);
  memset(core.registers.compare_undefined, 0xff, sizeof(core.registers.compare_undefined));
}

void MoveCompareRegister(const char* name, const UbRef& ref, bool to_register) {
  Core& core = Core::Enter(name);
  const Lanes lanes = Lanes::Whole(core.Is(Architecture::k950) ? kBlockBytes : kBlockBytes / 2, 1);
  VectorInstruction instruction(core, Op::kCopy, Type::kU8, lanes, true);
  Stream stream = instruction.PackedStream("the tensor", ref, lanes, 8);
  to_register ? instruction.Read(stream) : instruction.Write(stream);
  core.Barrier(kVector);
  instruction.Issue(Aliasing::kInPlace);
  core.Barrier(kVector);
  if (!to_register) return instruction.Store(stream, core.registers.CompareRegister());
  core.registers.CompareRegister().CopyFrom(instruction.Load(stream), lanes.per_repeat);
}

}  // namespace

void LoadCompareRegister(const UbRef& src) { MoveCompareRegister("SetCmpMask", src, true); }
void StoreCompareRegister(const UbRef& dst) { MoveCompareRegister("GetCmpMask", dst, false); }

void CompareLanes(const VectorCall& call, Relation relation) {
  Core& core = EnterCall(call.name);
  const Type type = call.src0.type;
  const bool on_950 = core.Is(Architecture::k950);
  if (!IsFloat(type) && !on_950 && relation != Relation::kEqual) {
    core.findings.Report(Rule::kParameter, "this chip compares integers only with CMPMODE::EQ");
  }
  const Lanes lanes = ComparedLanes(core, call), whole = Lanes::Whole(lanes.per_repeat, lanes.repeats);
  if (IsEmpty(core, lanes)) return;

  VectorInstruction instruction(core, Op::kCompare, type, lanes, call.extent.form == Extent::kCount);
  Stream dst = instruction.PackedStream("dst", call.dst.ref, whole, 1);
  Stream src0 = instruction.StreamOf("src0", call.src0), src1 = instruction.StreamOf("src1", call.src1);
  if (call.dst.kind == Operand::kTensor) instruction.Write(dst);
  instruction.Read(src0);
  if (call.src1.kind == Operand::kTensor) instruction.Read(src1);
  instruction.Issue(Aliasing::kInPlace);

  const size_t count = lanes.Limit(), all = whole.Limit();
  const Values a = instruction.Load(src0);
  const Values b = call.src1.kind == Operand::kTensor ? instruction.Load(src1)
                                                      : instruction.Splat(call.src1.bits, BytesOf(type));
  const Values flags = instruction.Blank(all), bits = core.Scratch(all / 8);
  memset(flags.data, 0, all);
  if (IsFloat(type)) {
    Relate(flags.data, AsFloats(core, type, a.data, count), AsFloats(core, type, b.data, count), count,
           relation, on_950);
  } else {
    WithInteger(type, [&](auto integer) {
      Relate(flags.data, Array<decltype(integer)>(a.data), Array<decltype(integer)>(b.data), count, relation,
             true);
    });
  }
  if (on_950) {
    memset(flags.undefined, 0xff, all);
    lanes.ForEach([&](size_t lane) { flags.undefined[lane] = 0; });
  }
  SpreadUndefined(flags.undefined, 1, a.undefined, BytesOf(type), count);
  SpreadUndefined(flags.undefined, 1, b.undefined, BytesOf(type), count);
  for (size_t i = 0; i < all; ++i) flags.undefined[i] &= 1;
  PackBits(bits.data, flags.data, all);
  PackBits(bits.undefined, flags.undefined, all);
  if (call.dst.kind == Operand::kTensor) return instruction.Store(dst, bits);
  // A repeat of 32-bit lanes clears the upper half of the register.
  memset(core.registers.compare, 0, kBlockBytes / 2);
  memset(core.registers.compare_undefined, 0, kBlockBytes / 2);
  core.registers.CompareRegister().CopyFrom(bits, std::min<size_t>(all / 8, kBlockBytes));
  core.Barrier(kVector);
}

void SelectLanes(const VectorCall& call, const Operand& bits_operand, Selection selection) {
  Core& core = EnterCall(call.name);
  const uint32_t bytes = BytesOf(call.dst.type);
  if ((selection == Selection::kTensorOrScalar) == (call.src1.kind == Operand::kTensor)) {
    core.findings.Fail(Rule::kParameter,
                       "VSEL_TENSOR_SCALAR_MODE goes with a scalar src1, and the other modes with a tensor");
  }
  const Lanes lanes = ResolveLanes(core, call.extent, bytes);
  if (IsEmpty(core, lanes)) return;

  const Values held = core.registers.CompareRegister();
  const bool same_bits = selection == Selection::kSameBits,
             bits_held = bits_operand.kind == Operand::kCompareRegister;
  UbRef bits_ref = bits_operand.ref;
  if (bits_held && !same_bits) {
    if (AnySet(held.undefined, sizeof(uint32_t)))
      core.findings.Fail(Rule::kUnwritten, "the compare register holds no address");
    bits_ref = {Array<uint32_t>(held.data)[0], UINT32_MAX, UbRef::kFixedAddress};
  }
  const bool loads_register = !bits_held && call.src1.kind != Operand::kCompareRegister;
  if (loads_register) IssueRegisterLoad(core, selection);

  const size_t count = lanes.Limit(), period = same_bits ? lanes.per_repeat : RoundUp(count, 8);
  const Lanes bit_lanes = Lanes::Counted(lanes.per_repeat, std::min(count, period));
  VectorInstruction instruction(core, Op::kSelect, call.dst.type, lanes, call.extent.form == Extent::kCount);
  Stream dst = instruction.StreamOf("dst", call.dst),
         bits = instruction.PackedStream("selMask", bits_ref, bit_lanes, 1);
  Stream src0 = instruction.StreamOf("src0", call.src0), src1 = instruction.StreamOf("src1", call.src1);
  instruction.Write(dst);
  instruction.Read(src0);
  if (call.src1.kind == Operand::kTensor) instruction.Read(src1);
  if (!(bits_held && same_bits)) instruction.Read(bits);
  instruction.Issue(Aliasing::kInPlace);
  if (call.extent.form == Extent::kCount && selection == Selection::kTensorOrTensor) core.Barrier(kVector);

  const Values flags =
      UnpackBits(core, bits_held && same_bits ? held : instruction.Load(bits), count, period);
  const Values a = instruction.Load(src0), result = core.Scratch(dst.PackedBytes());
  const Values b = call.src1.kind == Operand::kTensor      ? instruction.Load(src1)
                   : call.src1.kind == Operand::kImmediate ? instruction.Splat(call.src1.bits, bytes)
                                                           : instruction.Splat(held, bytes);
  WithWord(bytes, [&](auto word) {
    Choose<decltype(word)>(result.data, flags.data, a.data, b.data, count);
    Choose<decltype(word)>(result.undefined, flags.data, a.undefined, b.undefined, count);
  });
  SpreadUndefined(result.undefined, bytes, flags.undefined, 1, count);
  instruction.Store(dst, result);
}

}  // namespace cannery::sim

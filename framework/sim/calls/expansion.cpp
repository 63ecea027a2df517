#include "calls/expansion.h"

namespace cannery::sim {

Number NumberOf(const Operand& immediate) {
  if (immediate.type == Type::kF32) return FloatFromBits(immediate.bits);
  if (immediate.type == Type::kF16) return HalfFormat::Widen(immediate.bits);
  if (immediate.type == Type::kBf16) return Bfloat16Format::Widen(immediate.bits);
  Number number = 0;
  WithInteger(immediate.type, [&](auto integer) { number = static_cast<decltype(integer)>(immediate.bits); });
  return number;
}

Operand ImmediateOf(Type type, Number number) {
  Operand immediate = {Operand::kImmediate, type, {}, 0, 0};
  const float single = number;
  if (IsFloat(type)) {
    StoreFloats(type, reinterpret_cast<uint8_t*>(&immediate.bits), Array<float>(&single), 1);
  } else {
    immediate.bits = WrappedBits(number);
  }
  return immediate;
}

Element ElementAt(Values place, Type type) {
  Element element = {0, AnySet(place.undefined, BytesOf(type))};
  memcpy(&element.bits, place.data, BytesOf(type));
  return element;
}

void SetElement(Values place, Type type, Element element) {
  memcpy(place.data, &element.bits, BytesOf(type));
  memset(place.undefined, element.undefined ? 0xff : 0, BytesOf(type));
}

Tile Expansion::Temporaries(const UbRef& given, Type type, uint64_t min_elements) const {
  const Tile tile(type, given.buffer != UbRef::kUnassigned ? given : core.ub.Rest());
  if (tile.size() < min_elements) {
    core.findings.Fail(Rule::kUbOverflow, Format("the call needs %lu bytes of temporaries, and has %u",
                                                 min_elements * BytesOf(type), tile.size() * BytesOf(type)));
  }
  return tile;
}

void Expansion::Forget(const Tile& tile, uint64_t elements) const {
  // No step has checked the part that the call did not use, which may lie beyond UB.
  const uint32_t end = std::min(tile[elements].ref.address, core.ub.size());
  if (tile.ref.address < end) core.ub.ForgetContents({tile.ref.address, end});
}

void Expansion::ForbidOverlap(const char* what, const Tile& first, uint64_t first_elements,
                              const Tile& second, uint64_t second_elements) const {
  if (first_elements != 0 && second_elements != 0 &&
      first.ref.address < second[second_elements].ref.address &&
      second.ref.address < first[first_elements].ref.address)
    core.findings.Report(Rule::kOverlap, Format("%s, which this call never allows", what));
}

void Expansion::SetCount(uint64_t count) {
  // The first count also switches to counter mode, and in the end back to a full mask in normal mode.
  core.SpendScalar((counted_.count_is_set ? 1 : 4) * core.costs.mask_write);
  counted_ = {Extent::kCount, count, 0, 1, true};
}

void Expansion::Step(Op op, const Extent& extent, const Tile& dst, const Source& a, const Source& b) const {
  const Operand first = a.As(dst.type);
  Elementwise({nullptr, op, extent, dst, first, b.As(first.type)});
  Barrier();
}

void Expansion::Step(Op op, const Tile& dst, const Source& a, const Source& b) const {
  Step(op, counted_, dst, a, b);
}

void Expansion::Cast(const Tile& dst, const Tile& src, Rounding rounding) const {
  Convert({nullptr, Op::kCast, counted_, dst, src}, rounding, ~0u);
  Barrier();
}

void Expansion::ReduceRepeats(Op combine, Order order, const Extent& extent, const Tile& dst,
                              const Tile& src) const {
  Reduce({nullptr, Op::kReduceRepeat, extent, dst.Strided(1, 1), src}, combine, order);
}

void Expansion::CopyBlocks(const Tile& dst, const Tile& src, uint64_t elements) const {
  CopyWithin(dst.ref, src.ref, {Bursts::kCount, BytesOf(src.type), 1, elements, 0, 0, true});
  Barrier();
}

void Expansion::Signal(Pipe from, Pipe to) const {
  const int32_t id = core.order.NextEventId(from, to, false);
  core.SpendScalar(3 * core.costs.call_issue);
  core.SetFlag(from, to, id);
  core.WaitFlag(from, to, id);
}

Values Expansion::AccessAsScalar(const Tile& place, bool writes) const {
  const uint32_t bytes = BytesOf(place.type);
  const Span span =
      core.ub.Checked(writes ? "dst" : "an element", place.ref, place.ref.address, bytes, bytes);
  Instruction& access = core.Begin(kScalar);
  (writes ? access.writes : access.reads).push_back(span);
  access.cost.issue = core.costs.ub_access;
  core.Issue();
  return core.ub.At(span.begin);
}

Element Expansion::Load(const Tile& place) const {
  return ElementAt(AccessAsScalar(place, false), place.type);
}

void Expansion::Store(const Tile& place, Element element) const {
  SetElement(AccessAsScalar(place, true), place.type, element);
}

}  // namespace cannery::sim

// DataCopy and DataCopyPad, and the atomic modes of copies to GM.
#include "calls/copy.h"

#include "calls/arithmetic.h"
#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

// In bytes. A step leads from the start of one burst to that of the next.
struct Shape {
  uint64_t count, length, src_step, dst_step;
};

const char* NameOf(const Bursts& bursts) {
  return bursts.is_step ? nullptr : bursts.form == Bursts::kBytes ? "DataCopyPad" : "DataCopy";
}

Shape ShapeOf(Core& core, const Bursts& bursts, bool from_ub, uint32_t padding_bytes = 0) {
  core.CheckRange("blockCount", bursts.count, 0, 4095);
  if (bursts.form == Bursts::kBytes) {
    core.CheckRange("blockLen", bursts.length, 0, 2097151);
    core.CheckRange("srcStride", bursts.src_gap, 0, from_ub ? UINT16_MAX : UINT32_MAX);
    core.CheckRange("dstStride", bursts.dst_gap, 0, from_ub ? UINT32_MAX : UINT16_MAX);
    if (bursts.length % bursts.element_bytes != 0) {
      core.findings.Report(Rule::kParameter,
                           Format("blockLen %lu is no whole number of elements", bursts.length));
    }
    const uint64_t gap_in_ub = (from_ub ? bursts.src_gap : bursts.dst_gap) * kBlockBytes;
    const uint64_t in_ub =
        bursts.is_compact ? bursts.length : RoundUp(bursts.length + padding_bytes, kBlockBytes) + gap_in_ub;
    return {bursts.count, bursts.length, from_ub ? in_ub : bursts.length + bursts.src_gap,
            from_ub ? bursts.length + bursts.dst_gap : in_ub};
  }
  const uint64_t asked = bursts.length * (bursts.form == Bursts::kCount ? bursts.element_bytes : kBlockBytes);
  if (asked % kBlockBytes != 0)
    core.findings.Report(Rule::kPartialLength, Format("%lu bytes are no multiple of 32", asked));
  const uint64_t length = asked - asked % kBlockBytes;
  return {bursts.count, length, length + bursts.src_gap * kBlockBytes, length + bursts.dst_gap * kBlockBytes};
}

void CoverUb(Core& core, const char* role, const UbRef& tensor, uint64_t count, uint64_t length,
             uint64_t step, std::vector<Span>& spans) {
  core.ub.Checked(role, tensor, tensor.address, (count - 1) * step + length);
  for (uint32_t burst = 0, begin = tensor.address; burst < count; ++burst, begin += step) {
    spans.push_back({begin, static_cast<uint32_t>(begin + length)});
  }
}

// The GM side of a copy. Bursts that leave their argument are cut short, in case the launch goes on.
class GmBursts {
 public:
  GmBursts(Core& core, const void* pointer, const Bursts& bursts, const Shape& shape, uint64_t step)
      : start_(core.launch.gm.AddressOf(pointer)),
        step_(step),
        shape_(shape),
        inside_(core.launch.gm.Checked({start_, start_ + (shape.count - 1) * step + shape.length})) {
    if (start_ % bursts.element_bytes != 0)
      core.findings.Report(Rule::kAlignment, "the GM address lies within an element");
  }

  // Calls visit(burst, span, bytes cut off at the burst's start).
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (uint64_t burst = 0, begin = start_; burst < shape_.count; ++burst, begin += step_) {
      const GmSpan span = {std::max(begin, inside_.begin), std::min(begin + shape_.length, inside_.end)};
      if (span.begin < span.end) visit(burst, span, span.begin - begin);
    }
  }

  void Cover(std::vector<GmSpan>& spans) const {
    ForEach([&](uint64_t, GmSpan span, uint64_t) {
      if (spans.empty() || spans.back().end != span.begin) spans.push_back(span);
      spans.back().end = span.end;
    });
  }

 private:
  uint64_t start_, step_;
  Shape shape_;
  GmSpan inside_;
};

// With no value asked for, the device pads with the burst's first element, which nothing should rely on.
void Pad(Values burst, uint32_t left, uint64_t length, uint64_t end, uint32_t element_bytes,
         const Padding& padding) {
  const bool has_value = padding.has_value && (padding.left != 0 || padding.right != 0);
  const void* element = has_value ? static_cast<const void*>(&padding.bits) : burst.data + left;
  const auto fill = [&](uint64_t from, uint64_t to) {
    for (uint64_t byte = from; byte < to; ++byte)
      burst.data[byte] = static_cast<const uint8_t*>(element)[byte % element_bytes];
    memset(burst.undefined + from, has_value ? 0 : 0xff, to - from);
  };
  fill(0, left);
  fill(left + length, end);
}

// After SetPadValue, a copy that brings no value pads with the last one given.
Padding WithPadValue(Core& core, Padding padding) {
  std::optional<uint64_t>& held = core.registers.vector.padding;
  if (!held) return padding;
  if (padding.has_value) held = padding.bits;
  return {true, padding.left, padding.right, *held};
}

void StoreAtomically(Core& core, uint8_t* dst, Values src, uint64_t bytes) {
  const Type type = core.registers.atomic_type;
  core.FreeScratch();
  const Values result = core.Scratch(bytes);
  const size_t count = bytes / BytesOf(type);
  Compute(core, {core.registers.atomic_op, type, type, count, {dst, src.undefined}, src, src}, result);
  memcpy(dst, result.data, count * BytesOf(type));
}

void LoadBursts(Core& core, const UbRef& dst, const void* src, const Bursts& bursts, const Padding& asked,
                bool bypass_l2) {
  const Padding padding = WithPadValue(core, asked);
  const uint32_t left = bursts.is_compact ? 0 : padding.left * bursts.element_bytes,
                 right = padding.right * bursts.element_bytes;
  core.CheckRange("the padding in bytes", std::max(left, right), 0, kBlockBytes);
  if (padding.has_value && bursts.element_bytes == 8)
    core.CheckRange("a 64-bit padding value", padding.bits, 0, 0);
  const Shape shape = ShapeOf(core, bursts, false, left + right);
  if (shape.count == 0 || shape.length == 0) return;

  // Compact bursts are padded as one.
  const uint64_t pieces = bursts.is_compact ? 1 : shape.count, length = shape.length * shape.count / pieces;
  const uint64_t padded = RoundUp(left + length + (bursts.is_compact ? 0 : right), kBlockBytes);
  const GmBursts source(core, src, bursts, shape, shape.src_step);
  core.registers.loads_bypass_l2 = bypass_l2;
  Instruction& copy = core.Begin(kMte2);
  CoverUb(core, "dst", dst, pieces, padded, shape.dst_step, copy.writes);
  source.Cover(copy.gm_reads);
  PriceCopy(core, copy, shape.count);
  core.Issue();
  source.ForEach([&](uint64_t burst, GmSpan span, uint64_t skipped) {
    core.launch.gm.Load(core.ub.At(dst.address + burst * shape.dst_step + left + skipped), span);
  });
  Padding filler = padding;
  filler.right |= bursts.is_compact;
  for (uint64_t piece = 0; piece < pieces; ++piece)
    Pad(core.ub.At(dst.address + piece * shape.dst_step), left, length, padded, bursts.element_bytes, filler);
}

void StoreBursts(Core& core, void* dst, const UbRef& src, const Bursts& bursts) {
  const Shape shape = ShapeOf(core, bursts, true);
  if (shape.count == 0 || shape.length == 0) return;

  const bool atomic = core.registers.atomic_since != kNoSite;
  const GmBursts target(core, dst, bursts, shape, shape.dst_step);
  Instruction& copy = core.Begin(kMte3);
  CoverUb(core, "src", src, shape.count, shape.length, shape.src_step, copy.reads);
  target.Cover(copy.gm_writes);
  copy.atomic = atomic;
  copy.writes_zeros = !atomic && shape.count == 1 && !AnySet(core.ub.At(src.address).data, shape.length);
  PriceCopy(core, copy, shape.count);
  core.Issue();
  target.ForEach([&](uint64_t burst, GmSpan span, uint64_t skipped) {
    const Values from = core.ub.At(src.address + burst * shape.src_step + skipped);
    core.launch.gm.NoteUndefined(span, from.undefined, atomic);
    if (atomic) return StoreAtomically(core, core.launch.gm.Bytes(span.begin), from, span.end - span.begin);
    memcpy(core.launch.gm.Bytes(span.begin), from.data, span.end - span.begin);
  });
}

// Calls copy(bytes into dst, bytes into src) for each turn of the loops.
template <typename Copy>
void ForEachTurn(const CopyLoops& loops, Copy copy) {
  for (uint64_t outer = 0; outer < loops.size[1]; ++outer) {
    for (uint64_t inner = 0; inner < loops.size[0]; ++inner)
      copy(outer * loops.dst_step[1] + inner * loops.dst_step[0],
           outer * loops.src_step[1] + inner * loops.src_step[0]);
  }
}

UbRef Moved(UbRef place, uint64_t bytes) {
  place.address = std::min<uint64_t>(place.address + bytes, UINT32_MAX);
  return place;
}

}  // namespace

void PriceCopy(const Core& core, Instruction& copy, uint64_t bursts) {
  core.launch.memory.Price(copy, core.physical, bursts, copy.pipe == kMte2 && core.registers.loads_bypass_l2);
}

void CopyIn(const UbRef& dst, const void* src, const Bursts& bursts, const Padding& padding, bool bypass_l2) {
  Core& core = EnterCall(NameOf(bursts));
  ForEachTurn(core.registers.vector.load_loops, [&](uint64_t to, uint64_t from) {
    LoadBursts(core, Moved(dst, to), static_cast<const uint8_t*>(src) + from, bursts, padding, bypass_l2);
  });
}

void CopyOut(void* dst, const UbRef& src, const Bursts& bursts) {
  Core& core = EnterCall(NameOf(bursts));
  ForEachTurn(core.registers.vector.store_loops, [&](uint64_t to, uint64_t from) {
    StoreBursts(core, static_cast<uint8_t*>(dst) + to, Moved(src, from), bursts);
  });
}

void SetCopyLoops(bool of_loads, const CopyLoops& loops) {
  Core& core = Core::Enter("SetLoopModePara");
  if (!core.Is(Architecture::k950)) core.findings.Fail(Rule::kParameter, "this chip has no loop mode");
  for (const uint64_t size : loops.size) core.CheckRange("the size of a loop", size, 0, (1 << 21) - 1);
  core.SpendScalar(3 * core.costs.call_issue);
  (of_loads ? core.registers.vector.load_loops : core.registers.vector.store_loops) = loops;
}

void CopyWithin(const UbRef& dst, const UbRef& src, const Bursts& bursts) {
  Core& core = EnterCall(NameOf(bursts));
  const Shape shape = ShapeOf(core, bursts, true);
  if (shape.count == 0 || shape.length == 0) return;

  Instruction& copy = core.Begin(kVector);
  CoverUb(core, "src", src, shape.count, shape.length, shape.src_step, copy.reads);
  CoverUb(core, "dst", dst, shape.count, shape.length, shape.dst_step, copy.writes);
  const bool same = dst.address == src.address && (shape.count == 1 || shape.dst_step == shape.src_step);
  for (size_t read = 0, write = 0; !same && read < shape.count && write < shape.count;) {
    const Span from = copy.reads[read], to = copy.writes[write];
    if (from.begin < to.end && to.begin < from.end) core.findings.Report(Rule::kOverlap, "dst overlaps src");
    ++(from.end < to.end ? read : write);
  }
  copy.cost.busy = std::max(core.costs.shortest_instruction,
                            shape.count * std::max(1.0, shape.length / core.costs.ub_copy_bytes_per_cycle));
  copy.cost.issue = core.costs.copy_call;
  copy.cost.latency = core.costs[Op::kCopy].startup;
  core.Issue();
  const Values held = core.Scratch(shape.length);
  for (size_t burst = 0; burst < shape.count; ++burst) {
    held.CopyFrom(core.ub.At(copy.reads[burst].begin), shape.length);
    core.ub.At(copy.writes[burst].begin).CopyFrom(held, shape.length);
  }
}

void SetPadding(uint64_t bits) {
  Core& core = Core::Enter("SetPadValue");
  core.SpendScalar(core.costs.call_issue);
  core.registers.vector.padding = bits;
}

void SetAtomic(Op op, Type type) {
  Core& core = Core::Enter(op == Op::kAdd   ? "SetAtomicAdd"
                           : op == Op::kMax ? "SetAtomicMax"
                                            : "SetAtomicMin");
  core.SpendScalar(core.costs.call_issue);
  core.registers.atomic_since = core.findings.place.site;
  core.registers.atomic_op = op;
  core.registers.atomic_type = type;
}

void ClearAtomic() {
  Core& core = Core::Enter("SetAtomicNone");
  core.SpendScalar(core.costs.call_issue);
  core.registers.atomic_since = kNoSite;
}

}  // namespace cannery::sim

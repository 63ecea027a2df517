#include "calls/vector_instruction.h"

#include "checks/overlap.h"
#include "model/banks.h"

namespace cannery::sim {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};

// No operand that fits UB comes near this, unless its strides are 0.
constexpr int64_t kMaxCount = 1 << 24;

uint64_t LowBits(int64_t count) { return count <= 0 ? 0 : count >= 64 ? kAllBits : ~(kAllBits << count); }

void SetLanes(Core& core, int64_t lanes, uint32_t lane_bytes) {
  core.CheckRange("the mask", lanes, 0, kRepeatBytes / std::max(lane_bytes, 2u));
  core.registers.SetMask(LowBits(lanes - 64), LowBits(lanes));
}

Core& EnterMaskCall(const char* name) {
  Core& core = Core::Enter(name);
  core.SpendScalar(core.costs.mask_write);
  return core;
}

}  // namespace

Core& EnterCall(const char* name) {
  if (name) return Core::Enter(name);
  Core::Current().FreeScratch();
  return Core::Current();
}

void SetCounterMode(bool on) {
  EnterMaskCall(on ? "SetMaskCount" : "SetMaskNorm").registers.counter_mode = on;
}

void SetMaskBits(uint64_t high, uint64_t low) { EnterMaskCall("SetVectorMask").registers.SetMask(high, low); }

void SetMaskLanes(int64_t lanes, uint32_t lane_bytes) {
  SetLanes(EnterMaskCall("SetVectorMask"), lanes, lane_bytes);
}

uint32_t CheckedRepeats(Core& core, int64_t repeats) {
  core.CheckRange("the number of repeats", repeats, 0, 255);
  return repeats;
}

Lanes ResolveLanes(Core& core, const Extent& extent, uint32_t lane_bytes) {
  Registers& registers = core.registers;
  const uint32_t per_repeat = kRepeatBytes / lane_bytes;
  if (extent.form == Extent::kCount) {
    core.CheckRange("the count", extent.low, 0, kMaxCount);
    if (!extent.count_is_set) core.SpendScalar(4 * core.costs.mask_write);
    registers.counter_mode = false;
    registers.ResetMask();
    registers.mask_is_left_over = !core.Is(Architecture::k910);
    return Lanes::Counted(per_repeat, extent.low);
  }
  if (extent.form != Extent::kMaskRegister) {
    core.SpendScalar(core.costs.mask_write);
    registers.SetMask(extent.high, extent.low);
    // Before the 950 a number of lanes always becomes bits, which counter mode then takes for the count.
    if (extent.form == Extent::kFirstLanes && !(registers.counter_mode && core.Is(Architecture::k950))) {
      if (registers.counter_mode && extent.low > 1) {
        core.findings.Report(Rule::kParameter,
                             "in counter mode the count goes into a mask array or SetVectorMask: a plain "
                             "number is turned into that many bits");
      }
      SetLanes(core, extent.low, lane_bytes);
    }
  }
  if (registers.mask_is_left_over) {
    core.findings.Report(Rule::kParameter,
                         "the mask is what an earlier call left behind: call SetVectorMask first");
  }
  if (registers.counter_mode) {
    core.CheckRange("the count in the mask register", registers.mask_low, 0, kMaxCount);
    return Lanes::Counted(per_repeat, registers.mask_low);
  }
  const Runs runs = Runs::FromBits(registers.mask_low, registers.mask_high, per_repeat);
  return {per_repeat, CheckedRepeats(core, extent.repeats), runs, runs};
}

bool IsEmpty(Core& core, const Lanes& lanes) {
  if (lanes.repeats != 0 && lanes.last.Limit() != 0) return false;
  if (core.Is(Architecture::k950))
    core.findings.Report(Rule::kParameter, "a length of 0 is not promised to do nothing on this chip");
  return true;
}

VectorInstruction::VectorInstruction(Core& core, Op op, Type rate_type, const Lanes& lanes, bool packed)
    : core_(core), instruction_(core.Begin(kVector)), lanes_(lanes), packed_(packed), op_(op) {
  const VectorCost& price = core.costs[op];
  cost().busy = lanes.repeats * (BytesOf(rate_type) == 2 ? price.half_rate : price.rate);
  cost().issue = core.costs.vector_call;
  cost().latency = price.startup;
  if (lanes.last.Limit() != lanes.usual.Limit()) cost().latency += core.costs.partial_repeat;
}

Stream VectorInstruction::PackedStream(const char* role, const UbRef& ref, const Lanes& lanes,
                                       uint32_t lane_bits) {
  return {role, ref, &lanes, lane_bits, kBlockBytes, lanes.per_repeat * lane_bits / 8};
}

Stream VectorInstruction::StreamOf(const char* role, const Operand& operand) const {
  Stream stream = PackedStream(role, operand.ref, lanes_, WidthOf(operand.type));
  if (packed_) return stream;
  const bool is_word = stream.lane_bits == 16 || stream.lane_bits == 32;
  if (!is_word && operand.kind == Operand::kTensor && !Has(op_, kStridesAnyWidth)) {
    core_.findings.Report(Rule::kParameter, "8-bit and 64-bit types have only the count form");
  }
  core_.CheckRange("a block stride", operand.block_stride, 0, UINT16_MAX);
  core_.CheckRange("a repeat stride", operand.repeat_stride, 0, UINT16_MAX);
  stream.block_stride = operand.block_stride * kBlockBytes;
  stream.repeat_stride = operand.repeat_stride * kBlockBytes;
  return stream;
}

void VectorInstruction::Cover(Stream& stream, uint32_t alignment, std::vector<Span>& spans) {
  uint64_t begin = UINT64_MAX, end = 0;
  stream.ForEachPiece([&](uint64_t address, size_t, size_t bytes) {
    if (end != 0 && address >= spans.back().begin && address <= spans.back().end) {
      spans.back().end = std::max<uint32_t>(spans.back().end, address + bytes);
    } else {
      spans.push_back({static_cast<uint32_t>(address), static_cast<uint32_t>(address + bytes)});
    }
    begin = std::min(begin, address);
    end = std::max(end, address + bytes);
  });
  if (end == 0) return;
  core_.ub.CheckRange(stream.role, stream.ref, begin, end);
  core_.ub.CheckAlignment(stream.role, stream.ref.address, alignment);
  stream.hull = {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
}

void VectorInstruction::Read(Stream& stream, uint32_t alignment) {
  Cover(stream, alignment, instruction_.reads);
  sources_[source_count_++] = &stream;
}

void VectorInstruction::Write(Stream& stream, uint32_t alignment) {
  Cover(stream, alignment, instruction_.writes);
  dst_ = &stream;
}

void VectorInstruction::ForbidMeeting(const std::vector<Span>& spans, const Stream& stream) {
  bool meets = false;
  for (const Span span : spans) {
    if (span.end <= stream.hull.begin || span.begin >= stream.hull.end) continue;
    stream.ForEachPiece([&](uint64_t address, size_t, size_t bytes) {
      meets |= address < span.end && span.begin < address + bytes;
    });
  }
  if (meets) core_.findings.Report(Rule::kOverlap, "dst overlaps a source, which this call never allows");
}

void VectorInstruction::ReadScattered(const std::vector<Span>& spans) {
  instruction_.reads.insert(instruction_.reads.end(), spans.begin(), spans.end());
  if (dst_) ForbidMeeting(spans, *dst_);
}

void VectorInstruction::WriteScattered(const std::vector<Span>& spans) {
  instruction_.writes.insert(instruction_.writes.end(), spans.begin(), spans.end());
  for (int i = 0; i < source_count_; ++i) ForbidMeeting(spans, *sources_[i]);
}

bool VectorInstruction::Issue(Aliasing aliasing) {
  bool feeds_itself = false;
  const Stream* through_banks[3];
  int bank_sources = 0;
  for (int i = 0; i < source_count_; ++i) {
    const Stream& src = *sources_[i];
    // Bit masks are a small share of the traffic.
    if (src.lane_bits > 1) through_banks[bank_sources++] = &src;
    const Overlap overlap = dst_ ? FindOverlap(*dst_, src) : Overlap::kNone;
    feeds_itself |= overlap == Overlap::kFeedsLater;
    if (overlap != Overlap::kNone && aliasing == Aliasing::kForbidden) {
      core_.findings.Report(Rule::kOverlap,
                            Format("dst overlaps %s, which this call never allows", src.role));
    } else if (overlap == Overlap::kPartial) {
      core_.findings.Report(Rule::kOverlap,
                            Format("within a repeat, dst overlaps %s without being the same", src.role));
    } else if (overlap == Overlap::kFeedsLater && !(aliasing == Aliasing::kAccumulate && i == 1 &&
                                                    (src.repeat_stride == 0 || dst_->repeat_stride == 0))) {
      core_.findings.Report(Rule::kOverlap,
                            Format("a repeat reads as %s what an earlier repeat wrote", src.role));
    }
  }
  if (!Has(op_, kRateHasConflicts)) {
    cost().busy *=
        BankFactor(core_.costs, dst_ && dst_->lane_bits > 1 ? dst_ : nullptr, through_banks, bank_sources);
  }
  if (!packed_ && core_.costs[op_].repeat_barrier > 0) {
    if (!core_.launch.kernel.entry->repeats_are_unordered) {
      cost().busy += lanes_.repeats * core_.costs[op_].repeat_barrier;
    } else if (feeds_itself) {
      core_.findings.Report(
          Rule::kOverlap,
          "a repeat reads what an earlier one wrote, which NO_OVERLAP_IN_MULTI_REPEAT rules out");
    }
  }
  cost().busy = std::max(cost().busy, core_.costs.shortest_instruction);
  core_.Issue();
  return feeds_itself;
}

Values VectorInstruction::Load(const Stream& stream) const {
  if (stream.IsPacked()) return core_.ub.At(stream.ref.address);
  const Values packed = Blank(stream.PackedBytes());
  stream.ForEachPiece([&](uint64_t address, size_t offset, size_t bytes) {
    (packed + offset).CopyFrom(core_.ub.At(address), bytes);
  });
  return packed;
}

Values VectorInstruction::Splat(Values value, uint32_t bytes) const {
  const size_t count = lanes_.Limit();
  const Values lanes = core_.Scratch(count * bytes);
  WithWord(bytes, [&](auto word) {
    using Word = decltype(word);
    std::fill_n(reinterpret_cast<Word*>(lanes.data), count, Array<Word>(value.data)[0]);
    std::fill_n(reinterpret_cast<Word*>(lanes.undefined), count, Array<Word>(value.undefined)[0]);
  });
  return lanes;
}

Values VectorInstruction::Splat(uint64_t bits, uint32_t bytes) const {
  uint8_t defined[sizeof(bits)] = {};
  return Splat({reinterpret_cast<uint8_t*>(&bits), defined}, bytes);
}

Values VectorInstruction::Blank(size_t bytes) const {
  const Values values = core_.Scratch(bytes);
  memset(values.undefined, 0, bytes);
  return values;
}

void VectorInstruction::Store(const Stream& stream, Values values) const {
  stream.ForEachPiece([&](uint64_t address, size_t offset, size_t bytes) {
    core_.ub.At(address).CopyFrom(values + offset, bytes);
  });
}

}  // namespace cannery::sim

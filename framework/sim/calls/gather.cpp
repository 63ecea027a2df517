// Calls whose addresses come from the data: Gather, Gatherb, Scatter and GatherMask.
#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

// Checks each active offset into `table`, and returns the blocks that they lead to.
std::vector<Span> Targets(Core& core, const char* role, const UbRef& table, uint64_t base, Values offsets,
                          const Lanes& lanes, uint32_t bytes) {
  const Array<uint32_t> offset(offsets.data), undefined(offsets.undefined);
  uint32_t lowest = UINT32_MAX, highest = 0, all_bits = base, any_undefined = 0;
  lanes.ForEach([&](size_t lane) {
    lowest = std::min(lowest, offset[lane]);
    highest = std::max(highest, offset[lane]);
    all_bits |= offset[lane];
    any_undefined |= undefined[lane];
  });
  if (any_undefined) core.findings.Report(Rule::kUnwritten, "an offset was made from unwritten UB");
  if (all_bits % bytes != 0)
    core.findings.Report(Rule::kAlignment, Format("an offset is no multiple of %u bytes", bytes));
  if (core.Is(Architecture::k950) && bytes <= 2) core.CheckRange("an offset", highest, 0, bytes * 65536 - 1);
  base += table.address;
  core.ub.CheckRange(role, table, base + lowest, base + highest + bytes);
  core.ub.CheckAlignment(role, table.address);

  const uint32_t first = (base + lowest) / kBlockBytes;
  std::vector<uint8_t> touched((base + highest) / kBlockBytes + 1 - first);
  lanes.ForEach([&](size_t lane) { touched[(base + offset[lane]) / kBlockBytes - first] = 1; });
  std::vector<Span> spans;
  for (uint32_t block = 0; block < touched.size(); ++block) {
    if (!touched[block]) continue;
    const uint32_t address = (first + block) * kBlockBytes;
    if (spans.empty() || spans.back().end != address) spans.push_back({address, address});
    spans.back().end += kBlockBytes;
  }
  return spans;
}

template <size_t kBytes>
void Fetch(Values result, Values table, Array<uint32_t> offset, const Lanes& lanes) {
  lanes.ForEach([&](size_t lane) { (result + lane * kBytes).CopyFrom(table + offset[lane], kBytes); });
}

void GatherUnits(Core& core, const VectorCall& call, const Lanes& lanes, uint32_t base, uint32_t bytes) {
  if (IsEmpty(core, lanes)) return;
  VectorInstruction instruction(core, call.op, call.dst.type, lanes, call.extent.form == Extent::kCount);
  Stream dst = instruction.StreamOf("dst", call.dst),
         offsets = instruction.PackedStream("the offsets", call.src1.ref, lanes, 32);
  dst.lane_bits = 8 * bytes;
  dst.block_stride = std::max(dst.block_stride, kBlockBytes);
  instruction.Write(dst);
  instruction.Read(offsets);
  const Values offset = instruction.Load(offsets), result = core.Scratch(dst.PackedBytes());
  instruction.ReadScattered(Targets(core, "src", call.src0.ref, base, offset, lanes, bytes));
  instruction.Issue(Aliasing::kForbidden);

  const Values table = core.ub.At(call.src0.ref.address + base);
  if (bytes == kBlockBytes) {
    Fetch<kBlockBytes>(result, table, Array<uint32_t>(offset.data), lanes);
  } else {
    WithWord(bytes,
             [&](auto word) { Fetch<sizeof(word)>(result, table, Array<uint32_t>(offset.data), lanes); });
  }
  instruction.Store(dst, result);
}

// Before the 950, the count forms of Gather and Scatter are the masked forms with 8 bits for the repeats.
Lanes AddressedLanes(Core& core, const VectorCall& call) {
  const uint32_t bytes = BytesOf(call.dst.type);
  const bool counted = call.extent.form == Extent::kCount;
  if (counted && !core.Is(Architecture::k950)) {
    core.CheckRange("the count", call.extent.low, 0, 256 * kRepeatBytes / bytes - 1);
    if (core.registers.counter_mode)
      core.findings.Report(Rule::kParameter, "the count form needs the mask in normal mode");
  }
  const Lanes lanes = ResolveLanes(core, call.extent, bytes);
  core.registers.mask_is_left_over = counted;
  return lanes;
}

Lanes CompactedLanes(Core& core, const Extent& extent, uint32_t per_repeat) {
  if (extent.form != Extent::kCount) return Lanes::Whole(per_repeat, extent.repeats);
  core.CheckRange("the count", extent.low, 1, core.ub.size());
  // The 310P counts the lanes of the whole call, later chips those of each repeat.
  return core.Is(Architecture::k310p) ? Lanes::Counted(per_repeat, extent.low)
                                      : Lanes::Whole(extent.low, extent.repeats);
}

}  // namespace

void GatherLanes(const VectorCall& call, uint32_t base) {
  Core& core = EnterCall(call.name);
  GatherUnits(core, call, AddressedLanes(core, call), base, BytesOf(call.dst.type));
}

void GatherBlocks(const VectorCall& call) {
  Core& core = EnterCall(call.name);
  core.registers.ResetMask();
  GatherUnits(core, call, Lanes::Whole(kRepeatBlocks, CheckedRepeats(core, call.extent.repeats)), 0,
              kBlockBytes);
}

void ScatterLanes(const VectorCall& call, uint32_t base) {
  Core& core = EnterCall(call.name);
  const uint32_t bytes = BytesOf(call.dst.type);
  const Lanes lanes = AddressedLanes(core, call);
  if (IsEmpty(core, lanes)) return;
  VectorInstruction instruction(core, call.op, call.dst.type, lanes, call.extent.form == Extent::kCount);
  Stream src = instruction.StreamOf("src", call.src0),
         offsets = instruction.PackedStream("the offsets", call.src1.ref, lanes, 32);
  instruction.Read(src);
  instruction.Read(offsets);
  const Values offset = core.Scratch(offsets.PackedBytes()), values = core.Scratch(src.PackedBytes());
  offset.CopyFrom(instruction.Load(offsets), lanes.Limit() * sizeof(uint32_t));
  values.CopyFrom(instruction.Load(src), lanes.Limit() * bytes);
  const std::vector<Span> targets = Targets(core, "dst", call.dst.ref, base, offset, lanes, bytes);
  instruction.WriteScattered(targets);
  instruction.Issue(Aliasing::kForbidden);

  std::vector<bool> written(targets.back().end);
  lanes.ForEach([&](size_t lane) {
    const uint32_t address = call.dst.ref.address + base + Array<uint32_t>(offset.data)[lane];
    if (written[address])
      core.findings.Report(Rule::kOverlap,
                           Format("two offsets lead to UB byte %u, and either lane may win", address));
    written[address] = true;
    core.ub.At(address).CopyFrom(values + lane * bytes, bytes);
  });
}

uint64_t CompactLanes(const VectorCall& call) {
  constexpr uint8_t kPatterns[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
  Core& core = EnterCall(call.name);
  const uint32_t bytes = BytesOf(call.dst.type);
  const bool built_in = call.src1.kind == Operand::kImmediate;
  if (built_in) core.CheckRange("the pattern", call.src1.bits, 1, core.Is(Architecture::k310p) ? 6 : 7);
  const Lanes lanes = CompactedLanes(core, call.extent, kRepeatBytes / bytes);
  core.SpendScalar(3 * core.costs.mask_write);
  core.registers.counter_mode = false;
  core.registers.mask_is_left_over = true;
  if (IsEmpty(core, lanes)) return 0;

  VectorInstruction instruction(core, call.op, call.dst.type, lanes, false);
  instruction.cost().busy *= CeilDiv(lanes.per_repeat * bytes, kRepeatBytes);
  Stream src = instruction.StreamOf("src", call.src0),
         pattern = instruction.StreamOf("the pattern", call.src1);
  pattern.lane_bits = 1;
  // The 310P's older instruction reads its pattern without gaps for any stride but 0. The manual speaks of
  // blocks for all chips, but TIK's check_vreduce_src1_overflow says so, and the vendor's operators rely on
  // it.
  if (core.Is(Architecture::k310p) && pattern.repeat_stride != 0)
    pattern.repeat_stride = pattern.RepeatBytes();
  instruction.Read(src);
  if (!built_in) instruction.Read(pattern);

  const Values values = instruction.Load(src), bits = built_in ? values : instruction.Load(pattern);
  const Values result = core.Scratch(src.PackedBytes());
  uint32_t kept = 0, undefined = 0;
  WithWord(bytes, [&](auto word) {
    for (uint32_t repeat = 0; repeat < lanes.repeats; ++repeat) {
      for (uint32_t lane = 0; lane < lanes.Of(repeat).Limit(); ++lane) {
        const size_t byte = size_t{repeat} * pattern.RepeatBytes() + lane / 8;
        (result + kept * sizeof(word))
            .CopyFrom(values + (size_t{repeat} * lanes.per_repeat + lane) * sizeof(word), sizeof(word));
        kept += (built_in ? kPatterns[call.src1.bits] : bits.data[byte]) >> lane % 8 & 1;
        if (!built_in) undefined |= bits.undefined[byte] >> lane % 8 & 1;
      }
    }
  });
  if (undefined) core.findings.Report(Rule::kUnwritten, "a bit of the pattern was made from unwritten UB");

  // dst may start where src does, since the writes trail behind the reads. The overlap check allows that for
  // a narrower result, so dst is described as having half as many lanes in a repeat.
  const Lanes kept_lanes = Lanes::Counted(std::max(lanes.per_repeat / 2, 1u), kept);
  Stream dst = instruction.PackedStream("dst", call.dst.ref, kept_lanes, 8 * bytes);
  if (kept != 0) instruction.Write(dst);
  instruction.Issue(Aliasing::kInPlace);
  if (kept != 0) instruction.Store(dst, result);
  // The scalar unit waits for the count.
  core.timeline.Await(kScalar, kVector);
  return core.registers.vector.kept_lanes = kept;
}

uint64_t KeptLanes() { return Core::Current().registers.vector.kept_lanes; }

}  // namespace cannery::sim

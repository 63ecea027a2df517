// Fixed movements between lanes: Brcb and the transposes.
#include "calls/vector_instruction.h"

namespace cannery::sim {

void BroadcastBlocks(const VectorCall& call) {
  Core& core = EnterCall(call.name);
  const uint32_t bytes = BytesOf(call.dst.type), repeats = CheckedRepeats(core, call.extent.repeats);
  const Lanes lanes = Lanes::Whole(kRepeatBytes / bytes, repeats),
              source_lanes = Lanes::Whole(kRepeatBlocks, repeats);
  // The 310P has no such instruction: each repeat is a copy to scratch and a transpose, which has no stride.
  const bool emulated = core.Is(Architecture::k310p);
  core.CheckRange("dstBlkStride", call.dst.block_stride, 1, emulated ? 1 : UINT16_MAX);
  if (emulated) core.ub.ClaimScratch();
  for (uint32_t step = 1; emulated && step < 2 * repeats; ++step) core.IssueVectorStep(Op::kCopy);
  core.registers.ResetMask();
  if (IsEmpty(core, lanes)) return;

  VectorInstruction instruction(core, call.op, call.dst.type, lanes, false);
  Stream dst = instruction.StreamOf("dst", call.dst),
         src = instruction.PackedStream("src", call.src0.ref, source_lanes, 8 * bytes);
  instruction.Write(dst);
  instruction.Read(src);
  instruction.Issue(Aliasing::kForbidden);

  const Values values = instruction.Load(src), result = core.Scratch(dst.PackedBytes());
  WithWord(bytes, [&](auto word) {
    constexpr size_t kBytes = sizeof(word);
    for (size_t lane = 0; lane < lanes.Limit(); ++lane) {
      (result + lane * kBytes).CopyFrom(values + lane * kBytes / kBlockBytes * kBytes, kBytes);
    }
  });
  instruction.Store(dst, result);
}

// Each repeat reads 16 blocks as the rows of a matrix, and writes its columns into 16 blocks.
void TransposeBlocks(const TransposeCall& call) {
  constexpr uint32_t kRows = 16;
  Core& core = EnterCall(call.name);
  const uint32_t repeats = call.repeats, bytes = BytesOf(call.type);
  const uint32_t row_bytes = bytes == 1 ? kBlockBytes / 2 : kBlockBytes;
  if (repeats == 1 && (call.dst_stride != 0 || call.src_stride != 0)) {
    core.findings.Report(Rule::kParameter,
                         "with one repeat the strides must be 0: the device adds them to the addresses");
  }
  const Lanes lanes = Lanes::Whole(1, repeats * kRows / kRepeatBlocks);
  if (IsEmpty(core, lanes)) return;

  const auto blocks_of = [&](const char* role, const UbRef* rows, uint32_t stride, bool high_half) {
    std::vector<Span> blocks;
    for (uint32_t i = 0; i < repeats * kRows; ++i) {
      const uint64_t address = rows[i % kRows].address + uint64_t{i / kRows} * stride * kBlockBytes;
      const Span block = core.ub.Checked(role, rows[i % kRows], address, kBlockBytes);
      const uint32_t begin = high_half ? block.end - row_bytes : block.begin;
      blocks.push_back({begin, begin + row_bytes});
    }
    return blocks;
  };
  const std::vector<Span> from = blocks_of("a row of src", call.src, call.src_stride, call.src_high_half),
                          to = blocks_of("a row of dst", call.dst, call.dst_stride, call.dst_high_half);
  std::vector<bool> written(core.ub.size() / kBlockBytes);
  for (size_t i = 0; i < from.size(); ++i) {
    if (i >= kRows && i % kRows == 0) {
      for (size_t earlier = i - kRows; earlier < i; ++earlier)
        written[to[earlier].begin / kBlockBytes] = true;
    }
    if (written[from[i].begin / kBlockBytes])
      core.findings.Report(Rule::kOverlap, "a repeat reads what an earlier repeat wrote");
  }
  VectorInstruction instruction(core, Op::kTranspose, call.type, lanes, true);
  instruction.ReadScattered(from);
  instruction.WriteScattered(to);
  instruction.Issue(Aliasing::kInPlace);

  const Values columns = core.Scratch(kRows * kBlockBytes);
  for (size_t first = 0; first < from.size(); first += kRows) {
    for (uint32_t row = 0; row < kRows; ++row) {
      for (uint32_t byte = 0; byte < row_bytes; byte += bytes) {
        (columns + byte * kRows + row * bytes).CopyFrom(core.ub.At(from[first + row].begin + byte), bytes);
      }
    }
    for (uint32_t row = 0; row < kRows; ++row)
      core.ub.At(to[first + row].begin).CopyFrom(columns + row * row_bytes, row_bytes);
  }
}

}  // namespace cannery::sim

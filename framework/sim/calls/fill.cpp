// Calls that make values from nothing: CreateVecIndex and Arange in UB, InitOutput and Fill in GM.
#include "calls/expansion.h"

namespace cannery::sim {

// The scalar unit fills one block. A chain of Adds then fills a repeat, block by block, and the other
// repeats.
void CountUp(const VectorCall& call, bool fills_last_block) {
  Expansion steps(call.name);
  const Tile dst = call.dst;
  const uint32_t block = dst.per_block(), repeat = dst.per_repeat();
  const bool counted = call.extent.form == Extent::kCount;
  steps.core.CheckRange(counted ? "the count" : "the mask", call.extent.low, 0,
                        counted ? steps.core.ub.size() : repeat);
  const uint32_t count =
      fills_last_block && call.extent.low > block ? RoundUp(call.extent.low, block) : call.extent.low;
  const uint32_t repeats = counted ? CeilDiv(count, repeat) : CheckedRepeats(steps.core, call.extent.repeats);
  if (count == 0 || repeats == 0) return;
  const Number first = NumberOf(call.src0), step = NumberOf(call.src1);

  if (fills_last_block && count <= block) steps.Signal(kVector, kScalar);
  for (uint32_t lane = 0; lane < std::min(count, block); ++lane) {
    const Number offset = IsFloat(dst.type) ? static_cast<float>(step * lane) : step * lane;
    steps.Store(dst[lane], {ImmediateOf(dst.type, first + offset).bits});
  }
  steps.Signal(kScalar, kVector);
  for (uint32_t done = block; done < std::min(count, repeat); done += block) {
    steps.Step(Op::kAdds, FirstLanes(std::min(count - done, block)), dst[done * dst.block_stride],
               dst[(done - block) * dst.block_stride], step * block);
  }
  for (uint64_t done = 1, distance = dst.repeat_stride * block; done < repeats; ++done) {
    const uint32_t lanes = counted ? std::min<uint32_t>(count - done * repeat, repeat) : count;
    steps.Step(Op::kAdds, FirstLanes(lanes), dst[done * distance], dst[(done - 1) * distance], step * repeat);
  }
}

void FillGm(const char* name, void* dst, uint64_t count, const Operand& value, uint32_t max_bytes,
            bool waits) {
  Expansion steps(name);
  Core& core = steps.core;
  const uint32_t bytes = BytesOf(value.type);
  const Tile source = steps.Temporaries({}, value.type, kBlockBytes / bytes);
  const uint32_t piece = std::min(source.size(), max_bytes / bytes);

  // Filling the buffer with what it already holds cannot disturb an earlier call's copy, so that is only
  // timed.
  const Values held =
      core.ub.At(core.ub.Checked("the free UB", source.ref, source.ref.address, piece * bytes).begin);
  bool is_held = !AnySet(held.undefined, piece * bytes);
  for (uint32_t i = 0; is_held && i < piece; ++i)
    is_held = memcmp(held.data + i * bytes, &value.bits, bytes) == 0;
  if (is_held) {
    const Lanes lanes = ResolveLanes(core, {Extent::kCount, piece}, bytes);
    VectorInstruction(core, Op::kDuplicate, value.type, lanes, true).Issue(Aliasing::kInPlace);
  } else {
    steps.SetCount(piece);
    steps.Step(Op::kDuplicate, source, value);
  }
  steps.Signal(kVector, kMte3);

  const Bursts::Form form = core.Is(Architecture::k310p) ? Bursts::kCount : Bursts::kBytes;
  for (uint64_t done = 0; done < count; done += piece) {
    const uint64_t length = std::min<uint64_t>(count - done, piece) * (form == Bursts::kBytes ? bytes : 1);
    CopyOut(static_cast<uint8_t*>(dst) + done * bytes, source.ref, {form, bytes, 1, length, 0, 0, true});
  }
  if (waits) core.Barrier(kMte3);
}

}  // namespace cannery::sim

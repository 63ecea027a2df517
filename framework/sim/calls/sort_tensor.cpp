// Sort, which merges the runs of Sort32 into one, and Extract, which takes its records apart.
#include "calls/expansion.h"

namespace cannery::sim {
namespace {

constexpr uint32_t kRunRecords = 32, kWays = 4;

// Merges `lists` runs that follow each other, the last of which may be shorter, `repeats` times over.
void MergeRuns(const Operand& dst, const Tile& records, uint32_t run, uint32_t last_run, uint32_t lists,
               uint32_t repeats) {
  MergeCall call = {nullptr, dst, {}, {}, false, static_cast<uint16_t>((1 << lists) - 1), repeats};
  for (uint32_t list = 0; list < lists; ++list) {
    call.lists[list] = records[list * run].ref;
    call.lengths[list] = list + 1 == lists ? last_run : run;
  }
  MergeLists(call);
}

}  // namespace

void SortTensor(const VectorCall& call, const Operand& temporaries) {
  Expansion steps(call.name);
  SortGroups({nullptr, Op::kSort32, call.extent, call.dst, call.src0, call.src1});
  if (temporaries.kind == Operand::kAbsent || call.extent.repeats == 0) return;

  const Type score = call.dst.type;
  const Tile sorted = Tile(call.dst).As(Type::kU64), copy = Tile(temporaries).As(Type::kU64);
  const uint32_t total = call.extent.repeats * kRunRecords;
  steps.Barrier();
  steps.CopyBlocks(copy, sorted, total);
  for (uint32_t run = kRunRecords; run < total; run *= kWays) {
    const uint32_t groups = total / (kWays * run), merged = groups * kWays * run, rest = total - merged;
    if (groups) MergeRuns(call.dst, copy, run, run, kWays, groups);
    steps.Barrier();
    if (rest > run) {
      MergeRuns(sorted[merged].As(score), copy[merged], run, (rest - 1) % run + 1, CeilDiv(rest, run), 1);
      steps.Barrier();
    } else if (rest) {
      steps.CopyBlocks(sorted[merged], copy[merged], rest);
    }
    steps.CopyBlocks(copy, sorted, total);
  }
}

void SplitRecords(const Operand& scores, const Operand& indices, const Operand& records, int32_t repeats) {
  constexpr int kEvenLanes = 1, kOddLanes = 2, kEveryFourthLane = 3;
  Expansion steps("Extract");
  const auto keep = [&](const Operand& dst, int pattern) {
    CompactLanes({nullptr, Op::kGatherMask, FirstLanes(0, CheckedRepeats(steps.core, repeats)), dst,
                  Tile(records).As(dst.type), ImmediateOf(Type::kU8, pattern)});
  };
  keep(scores, scores.type == Type::kF16 ? kEveryFourthLane : kEvenLanes);
  steps.Barrier();
  keep(indices, kOddLanes);
}

}  // namespace cannery::sim

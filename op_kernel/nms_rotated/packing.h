// Moves the boxes that stay to the start of their part of the table.
#pragma once

#include "../boxes/block_pairs.h"
#include "../common/compact.h"
#include "bit_words.h"
#include "scratch.h"

namespace cannery {

// Packs those boxes of `run` whose bit of `mask` is set, and returns their number. Compacting makes the
// scalar unit wait, so only the offsets are compacted, and the fields are gathered by them.
__aicore__ inline uint32_t PackBoxes(const BlockPairs& pairs, ShapeRun run, const Tile<uint32_t>& mask) {
  const TileArray& fields = pairs.table().fields;
  const PackScratch scratch(pairs.spare(), fields.count);
  ordered::Muls(scratch.offsets, pairs.ramp(), static_cast<int32_t>(sizeof(float)), kMaxCandidates);
  const uint32_t count = Compact(scratch.offsets, scratch.offsets, mask, run.count);
  if (count == 0) return 0;
  const uint32_t lanes = RoundUp(count, kRepeatLanes);
  WaitForVector();  // for the offsets
  for (uint32_t field = 0; field < fields.count; ++field) {
    AscendC::Gather(scratch.fields[field], fields[field][run.first], As<uint32_t>(scratch.offsets), 0, lanes);
  }
  WaitForVector();  // for the gathered fields
  for (uint32_t field = 0; field < fields.count; ++field) {
    AscendC::Adds(As<int32_t>(fields[field])[run.first], As<int32_t>(scratch.fields[field]), 0,
                  static_cast<int32_t>(lanes));
  }
  return count;
}

// Boxes travel between cores in whole blocks of lanes. This clears the areas after the first `count` up to
// the end of their block, and returns that end.
__aicore__ inline uint32_t FillUpBlock(const Tile<float>& sizes, uint32_t count) {
  const uint32_t used = count % kBlockLanes;
  if (used == 0) return count;
  uint64_t unused[2] = {FirstBits(kBlockLanes) & ~FirstBits(used), 0};
  ordered::Duplicate(sizes[count - used], 0.0f, unused, 1, 1, 8);
  return count - used + kBlockLanes;
}

}  // namespace cannery

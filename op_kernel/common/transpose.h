// Takes rows of a few floats apart into columns, several times faster than Gather.
#pragma once

#include "tile_types.h"
#include "ub_geometry.h"

namespace cannery {

// One repeat of TransDataTo5HD reads this many blocks, as the rows of a 16 x 8 matrix of floats. It writes
// each column of that matrix into two blocks.
constexpr uint32_t kTransposedBlocks = 16;
constexpr uint32_t kTransposedLanes = kTransposedBlocks * kBlockLanes;

// The strides are in blocks. With one repeat, the device would add them to the addresses.
__aicore__ inline AscendC::TransDataTo5HDParams TransposeParams(uint32_t repeats, uint32_t dst_stride,
                                                                uint32_t src_stride) {
  return AscendC::TransDataTo5HDParams(false, false, static_cast<uint8_t>(repeats),
                                       static_cast<uint16_t>(repeats > 1 ? dst_stride : 0),
                                       static_cast<uint16_t>(repeats > 1 ? src_stride : 0));
}

// `rows` holds `lanes` rows of `width` floats. `columns` gets `width` columns of `lanes` floats, end to end.
// `lanes` is a multiple of kTransposedLanes. `spare` is as long as the other two, which is at most
// kMaxRepeats times kTransposedLanes.
__aicore__ inline void SplitColumns(const Tile<float>& columns, const Tile<float>& rows,
                                    const Tile<float>& spare, uint32_t width, uint32_t lanes) {
  const uint64_t rows_at = rows.GetPhyAddr(), spare_at = spare.GetPhyAddr(),
                 columns_at = columns.GetPhyAddr();
  const uint32_t groups = lanes / kTransposedLanes;
  uint64_t to[kTransposedBlocks], from[kTransposedBlocks];

  // Eight rows fill `width` blocks. Each call takes the same block of 16 such sets. That sorts the floats by
  // column, but within each group of lanes, row 8 * set + i lands in lane 16 * i + set.
  WaitForVector();  // for earlier work to leave `spare`
  for (uint32_t block = 0, column = 0, i = 0; block < width; ++block) {
    for (uint32_t slot = 0; slot < kTransposedBlocks; slot += 2) {
      from[slot] = rows_at + (slot * width + block) * kBlockBytes;
      from[slot + 1] = from[slot] + width * kBlockBytes;
      to[slot] = spare_at + (column * lanes + i * kTransposedBlocks) * sizeof(float);
      to[slot + 1] = to[slot] + kBlockBytes;
      if (++column == width) column = 0, ++i;
    }
    AscendC::TransDataTo5HD<float>(to, from,
                                   TransposeParams(groups, kTransposedBlocks, kTransposedBlocks * width));
  }

  // A second transpose puts the lanes of each group in order.
  for (uint32_t i = 0; i < kBlockLanes; ++i) {
    from[i] = spare_at + 2 * i * kBlockBytes;
    from[kBlockLanes + i] = from[i] + kBlockBytes;
    to[2 * i] = columns_at + i * kBlockBytes;
    to[2 * i + 1] = to[2 * i] + kBlockLanes * kBlockBytes;
  }
  WaitForVector();  // for the first transposes
  AscendC::TransDataTo5HD<float>(to, from,
                                 TransposeParams(groups * width, kTransposedBlocks, kTransposedBlocks));
}

}  // namespace cannery

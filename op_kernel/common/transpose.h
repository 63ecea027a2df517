// Takes rows of a few floats apart into columns, several times faster than Gather.
#pragma once

#include "tile_types.h"
#include "ub_geometry.h"

namespace cannery {

// One repeat of TransDataTo5HD reads this many blocks, as the rows of a 16 x 8 matrix of floats. It writes
// each column of that matrix into two blocks.
constexpr uint32_t kTransposedBlocks = 16;
constexpr uint32_t kTransposedLanes = kTransposedBlocks * kBlockLanes;

// `rows` holds `lanes` rows of `width` floats. `columns` gets `width` columns of `lanes` floats, end to end.
// Listing the addresses takes longer than the transposes, so it is done once.
template <uint32_t kMaxWidth>
class ColumnSplitter {
 public:
  // `lanes` is a multiple of kTransposedLanes. `spare` is as long as the other two, which is at most
  // kMaxRepeats times kTransposedLanes.
  __aicore__ inline ColumnSplitter(const Tile<float>& columns, const Tile<float>& rows,
                                   const Tile<float>& spare, uint32_t width, uint32_t lanes)
      : width_(width), groups_(lanes / kTransposedLanes) {
    const uint64_t rows_at = AddressOf(rows), spare_at = AddressOf(spare), columns_at = AddressOf(columns);
    // Eight rows fill `width` blocks. Each call takes the same block of 16 such sets. That sorts the floats
    // by column, but within each group of lanes, row 8 * set + i lands in lane 16 * i + set.
    for (uint32_t block = 0, column = 0, i = 0; block < width; ++block) {
      for (uint32_t slot = 0; slot < kTransposedBlocks; slot += 2) {
        const uint64_t from = rows_at + (slot * width + block) * kBlockBytes;
        const uint64_t to = spare_at + (column * lanes + i * kTransposedBlocks) * sizeof(float);
        by_column_[block].Set(slot, to, from);
        by_column_[block].Set(slot + 1, to + kBlockBytes, from + width * kBlockBytes);
        if (++column == width) column = 0, ++i;
      }
    }
    // A second transpose puts the lanes of each group in order.
    for (uint32_t slot = 0; slot < kTransposedBlocks; ++slot) {
      const uint32_t to_block = slot % 2 * kBlockLanes + slot / 2;
      const uint32_t from_block = slot % kBlockLanes * 2 + slot / kBlockLanes;
      in_order_.Set(slot, columns_at + to_block * kBlockBytes, spare_at + from_block * kBlockBytes);
    }
  }

  __aicore__ inline void Split() {
    WaitForVector();  // for earlier work to leave the spare tile
    for (uint32_t block = 0; block < width_; ++block)
      by_column_[block].Run(groups_, kTransposedBlocks * width_);
    WaitForVector();  // for the first transposes
    in_order_.Run(groups_ * width_, kTransposedBlocks);
  }

 private:
  // GetPhyAddr gives a number on the device, and a pointer in CANN's CPU debugger.
  __aicore__ static inline uint64_t AddressOf(const Tile<float>& tile) { return (uint64_t)tile.GetPhyAddr(); }

  struct Transpose {
    __aicore__ inline void Set(uint32_t slot, uint64_t to_address, uint64_t from_address) {
      to[slot] = to_address;
      from[slot] = from_address;
    }

    // The stride is in blocks. With one repeat, the device would add the strides to the addresses.
    __aicore__ inline void Run(uint32_t repeats, uint32_t from_stride) {
      const AscendC::TransDataTo5HDParams params(false, false, static_cast<uint8_t>(repeats),
                                                 static_cast<uint16_t>(repeats > 1 ? kTransposedBlocks : 0),
                                                 static_cast<uint16_t>(repeats > 1 ? from_stride : 0));
      AscendC::TransDataTo5HD<float>(to, from, params);
    }

    uint64_t to[kTransposedBlocks];
    uint64_t from[kTransposedBlocks];
  };

  const uint32_t width_;
  const uint32_t groups_;
  Transpose by_column_[kMaxWidth];
  Transpose in_order_;
};

}  // namespace cannery

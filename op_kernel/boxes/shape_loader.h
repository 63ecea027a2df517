// Brings shapes of one kind from GM into a ShapeTable. formulas/box_shape.h shows what a kind of shape is.
#pragma once

#include "../common/copy.h"
#include "../formulas/xy_lanes.h"
#include "pair_block.h"

namespace cannery {

template <class Shape>
class ShapeLoader {
 public:
  using Prepared = typename Shape::template Prepared<Tile<float>>;

  __aicore__ inline ShapeLoader(const Shape& shape, const ShapeSizes& sizes) : shape_(shape), sizes_(sizes) {}

  __aicore__ inline const Shape& shape() const { return shape_; }
  __aicore__ inline const ShapeSizes& sizes() const { return sizes_; }

  // The shapes of `fields` from lane `first` on, which is a multiple of kBlockLanes.
  __aicore__ inline Prepared From(const TileArray& fields, uint32_t first) const {
    Tile<float> tiles[Shape::kMaxFields];
    fields.List(tiles, sizes_.fields, first);
    return shape_.View(tiles);
  }

  // Fills a run of the table with shapes, from number `source` of `shapes` on. It writes `lanes` lanes, a
  // multiple of kRepeatLanes. Those past the run get the shape whose columns are zeros.
  __aicore__ inline void Load(const ShapeTable& table, ShapeRun run, uint32_t lanes,
                              const LoadScratch& scratch, const AscendC::GlobalTensor<float>& shapes,
                              uint64_t source) const {
    StartLoad(scratch, lanes);
    Fetch(scratch.raw, 0, shapes, source, run.count);
    FinishLoad(table, run.first, lanes, scratch);
  }

  // To load several runs of shapes in one pass, Fetch each into scratch.raw between these two.
  __aicore__ inline void StartLoad(const LoadScratch& scratch, uint32_t lanes) const {
    ordered::Duplicate(scratch.raw, 0.0f, static_cast<int32_t>(sizes_.columns * lanes));
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the zeros, and for earlier work to leave the arena
  }

  __aicore__ inline void FinishLoad(const ShapeTable& table, uint32_t first, uint32_t lanes,
                                    const LoadScratch& scratch) const {
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the shapes to arrive
    Split(scratch.split, scratch.raw, table.ramp, lanes);
    Tile<float> columns[Shape::kMaxColumns];
    ListColumns(columns, scratch.split, 0);
    TileLanes v = scratch.temporaries;
    v.set_count(lanes);
    Prepared prepared = From(table.fields, first);
    shape_.Prepare(v, prepared, columns);
  }

  // Starts to copy `count` shapes, from number `source` of `shapes` on, to shape `first` of `raw`.
  __aicore__ inline void Fetch(const Tile<float>& raw, uint32_t first,
                               const AscendC::GlobalTensor<float>& shapes, uint64_t source,
                               uint32_t count) const {
    // The rest of the last block is filled with zeros, because padding is computed like any other shape.
    CopyInPadded(raw[first * sizes_.columns], shapes[source * sizes_.columns], count * sizes_.columns);
  }

  // Takes `count` shapes of `raw` apart into columns. `count` is a multiple of kRepeatLanes.
  __aicore__ inline void Split(const SplitScratch& split, const Tile<float>& raw, const Tile<int32_t>& ramp,
                               uint32_t count) const {
    ordered::Muls(split.offsets, ramp, static_cast<int32_t>(sizes_.columns * sizeof(float)),
                  static_cast<int32_t>(count));
    WaitForVector();  // for the offsets
    for (uint32_t column = 0; column < sizes_.columns; ++column) {
      if (!shape_.Reads(column)) continue;
      AscendC::Gather(split.columns[column], raw, As<uint32_t>(split.offsets), column * sizeof(float), count);
    }
  }

  // Points `columns` at what Split gave, from lane `first` on.
  __aicore__ inline void ListColumns(Tile<float>* columns, const SplitScratch& split, uint32_t first) const {
    split.columns.List(columns, Min(sizes_.columns, Shape::kMaxColumns), first);
  }

  // Writes the bounds of `count` shapes of the table to the same lanes of `sides`, from lane `first` on.
  __aicore__ inline void FindBounds(const TileArray& sides, TileLanes v, const ShapeTable& table,
                                    uint32_t first, uint32_t count) const {
    Xy<Tile<float>> low{sides[kLowX][first], sides[kLowY][first]};
    Xy<Tile<float>> high{sides[kHighX][first], sides[kHighY][first]};
    v.set_count(count);
    shape_.Bounds(v, low, high, From(table.fields, first));
  }

 private:
  const Shape shape_;
  const ShapeSizes sizes_;
};

}  // namespace cannery

// Cuts the plane into cells, and lists for each the boxes that reach into it. A point then meets only the
// boxes of its cell.
//
// A list is a chain of links, by rising box. A link is an integer: its low bits are the byte offset of a box
// in the table, and its high bits the number of the next link. Link 0 ends every list and leads to itself.
#pragma once

#include "../common/integers.h"
#include "../points/point_pairs.h"
#include "scratch.h"

namespace cannery {

// Stands for no box. It is above every index, whatever is added to it.
constexpr float kNoBox = 0x1p30f;

class BoxCells {
 public:
  __aicore__ inline BoxCells(const PointPairs& pairs, const CellLists& lists)
      : pairs_(pairs), lists_(lists) {}

  // Sorts the table's boxes into cells. Returns false if they cover too many.
  __aicore__ inline bool Sort(const Arena& spare, uint32_t count) {
    const CellSortScratch scratch(spare, pairs_.tiling().table_lanes);
    TileLanes v = scratch.temporaries;
    v.set_count(RoundUp(count, kRepeatLanes));
    const TileArray& bounds = scratch.bounds;
    Xy<Tile<float>> low{bounds[kLowX], bounds[kLowY]}, high{bounds[kHighX], bounds[kHighY]};
    FootprintBounds(v, low, high, pairs_.BoxesIn(pairs_.table().fields), pairs_.tiling().layout);
    AscendC::Duplicate(lists_.heads, int32_t{0}, kCellsPerSide * kCellsPerSide);
    WaitFor<AscendC::HardEvent::V_S>();  // for the bounds
    FitCells(bounds, count);

    const TileArray& cells = scratch.cells;
    FindCells(v, {As<int32_t>(cells[kLowX]), As<int32_t>(cells[kLowY])}, low);
    FindCells(v, {As<int32_t>(cells[kHighX]), As<int32_t>(cells[kHighY])}, high);
    const Tile<uint8_t> is_finite = v.NewMask();
    v.LessEqual(is_finite, low.x, high.x);
    // A last row of 0x80000000, which is -0 as a float, keeps a box out of all cells.
    ordered::Select(cells[kHighY], is_finite, cells[kHighY], -0.0f, AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE,
                    v.count());
    WaitFor<AscendC::HardEvent::V_S>();  // for the boxes' cells and the empty lists
    const bool linked = Link(cells, count);
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write the lists
    return linked;
  }

  // Sets `lowest` for the first `count` points, a multiple of kRepeatLanes. Gives up and returns false if a
  // point is still searching after `max_steps` boxes.
  __aicore__ inline bool Search(const Arena& spare, const Tile<float>& lowest, uint32_t count,
                                uint32_t max_steps) const {
    const CellWalkScratch walk(spare, pairs_.tiling());
    TileLanes v = walk.test.temporaries;
    v.set_count(count);
    v.Fill(lowest, kNoBox * sizeof(float));
    AscendC::Duplicate(walk.box_bits, kLinkStep - 1, count);
    StartLists(v, walk);
    for (uint32_t step = 0; AnySearching(v, walk); ++step) {
      if (step == max_steps) return false;
      Step(v, walk, lowest);
    }
    v.Muls(lowest, lowest, 1.0f / sizeof(float));
    return true;
  }

 private:
  static constexpr int32_t kLinkStep = kBlockShapes * sizeof(float);

  struct Axis {
    float start;
    float cells_per_unit;
  };

  // Chooses cells that cover a sample of the boxes, and are no smaller than its average box. Whatever lies
  // beyond them counts as lying in the outermost cells. Boxes of no size are mostly padding, and are ignored.
  __aicore__ inline void FitCells(const TileArray& bounds, uint32_t count) {
    constexpr uint32_t kSamples = 48;
    for (uint32_t axis = 0; axis < 2; ++axis) {
      float start = kPlaneEdge<float>, end = -kPlaneEdge<float>, sides = 0.0f;
      uint32_t samples = 0;
      for (uint32_t box = 0; box < count; box += CeilDiv(count, kSamples)) {
        const float low = bounds[kLowX + axis].GetValue(box), high = bounds[kHighX + axis].GetValue(box);
        if (!(high - low > 0.0f && high - low < 0x1p100f)) continue;
        start = Min(start, low);
        end = Max(end, high);
        sides += high - low;
        ++samples;
      }
      const float side =
          samples == 0 ? 1.0f : Max((end - start) / (kCellsPerSide - 1), sides / ToFloat(samples));
      axes_[axis] = {samples == 0 ? 0.0f : start, 1.0f / Min(Max(side, 0x1p-100f), 0x1p100f)};
    }
  }

  // Every operation here is monotonic. So a point within a box's bounds gets a cell between theirs.
  __aicore__ inline void FindCells(TileLanes v, const Xy<Tile<int32_t>>& cells,
                                   const Xy<Tile<float>>& at) const {
    Xy<Tile<float>> along{v.Even(), v.Even()};
    v.Adds(along.x, at.x, -axes_[0].start);
    v.Also().Adds(along.y, at.y, -axes_[1].start);
    v.Muls(along.x, along.x, axes_[0].cells_per_unit);
    v.Also().Muls(along.y, along.y, axes_[1].cells_per_unit);
    XyLanes<TileLanes> xy(v);
    xy.Maxs(along, along, 0.0f);
    xy.Mins(along, along, ToFloat(kCellsPerSide - 1));
    ToInteger(cells.x, along.x, v.count());
    ToInteger(cells.y, along.y, v.count());
    // Clamping the integers again keeps even the cell of NaN in range.
    ordered::Maxs(cells.x, cells.x, int32_t{0}, v.count());
    AscendC::Maxs(cells.y, cells.y, int32_t{0}, v.count());
    ordered::Mins(cells.x, cells.x, int32_t{kCellsPerSide - 1}, v.count());
    AscendC::Mins(cells.y, cells.y, int32_t{kCellsPerSide - 1}, v.count());
  }

  // Puts each box at the front of its cells' lists, the highest box first.
  __aicore__ inline bool Link(const TileArray& cells, uint32_t count) const {
    constexpr int32_t kSide = kCellsPerSide;
    lists_.links.SetValue(0, 0);
    int32_t next = 1;
    for (int32_t box = count; box-- > 0;) {
      int32_t range[kBoundSides];
      for (uint32_t side = 0; side < kBoundSides; ++side)
        range[side] = As<int32_t>(cells[side]).GetValue(box);
      for (int32_t y = range[kLowY]; y <= range[kHighY]; ++y) {
        if (next + kSide > static_cast<int32_t>(kMaxLinks)) return false;
        for (int32_t cell = y * kSide + range[kLowX]; cell <= y * kSide + range[kHighX]; ++cell, ++next) {
          lists_.links.SetValue(next, lists_.heads.GetValue(cell));
          lists_.heads.SetValue(cell, next * kLinkStep + box * static_cast<int32_t>(sizeof(float)));
        }
      }
    }
    return true;
  }

  __aicore__ inline void StartLists(TileLanes v, const CellWalkScratch& walk) const {
    const Xy<Tile<int32_t>> cells{As<int32_t>(v.Odd()), As<int32_t>(v.Odd())};
    const Tile<int32_t>& offsets = cells.x;
    FindCells(v, cells, pairs_.points().at);
    ordered::Muls(cells.x, cells.x, int32_t{sizeof(int32_t)}, v.count());
    AscendC::Muls(cells.y, cells.y, int32_t{kCellsPerSide * sizeof(int32_t)}, v.count());
    ordered::Add(offsets, cells.x, cells.y, v.count());
    ordered::Gather(walk.links, lists_.heads, As<uint32_t>(offsets), 0, v.count());
  }

  __aicore__ static inline bool AnySearching(TileLanes v, const CellWalkScratch& walk) {
    const Tile<float> links = v.Even();  // Not every chip compares integers.
    ordered::Cast(links, walk.links, kIntegerToFloat, v.count());
    v.GreaterThan(walk.test.within, links, 0.0f);
    WaitFor<AscendC::HardEvent::V_S>();  // for the mask
    for (uint32_t word = 0; word < v.count() / kRepeatLanes; ++word) {
      if (As<uint64_t>(walk.test.within).GetValue(word) != 0) return true;
    }
    return false;
  }

  // Tests each point against the box of its link, and moves on to the next link, or to link 0 once inside. A
  // point at link 0 meets box 0 again and again, which is harmless: if that holds it, it is the lowest.
  __aicore__ inline void Step(const TileLanes& lanes, const CellWalkScratch& walk,
                              const Tile<float>& lowest) const {
    const PointsTiling& tiling = pairs_.tiling();
    const int32_t count = lanes.count();
    ordered::And(As<uint16_t>(walk.box_offsets), As<uint16_t>(walk.links), As<uint16_t>(walk.box_bits),
                 2 * count);
    WaitForVector();  // for the offsets
    for (uint32_t field = 0; field < tiling.box.fields; ++field) {
      if (field == kSizeField) continue;
      AscendC::Gather(walk.fields[field], pairs_.table().fields[field], As<uint32_t>(walk.box_offsets), 0,
                      count);
    }
    AscendC::Sub(walk.links, walk.links, walk.box_offsets, count);
    Tile<uint8_t> inside = walk.test.inside, within = walk.test.within;
    PointInBox(MaskLanes<TileLanes>(lanes), inside, within, pairs_.points(), pairs_.BoxesIn(walk.fields),
               tiling.layout);

    TileLanes v = lanes;
    const Tile<float> next = v.Even(), box = v.Odd(), zero = v.Odd();
    const Tile<int32_t> next_offsets = As<int32_t>(v.Even());
    ordered::Cast(next, walk.links, kIntegerToFloat, count);
    AscendC::Cast(box, walk.box_offsets, kIntegerToFloat, count);
    v.Also().Fill(zero, 0.0f);
    v.Muls(next, next, ToFloat(sizeof(int32_t)) / kLinkStep);
    v.Select(lowest, inside, box, lowest);
    v.Select(next, inside, zero, next);
    ToInteger(next_offsets, next, count);
    ordered::Gather(walk.links, lists_.links, As<uint32_t>(next_offsets), 0, count);
  }

  static constexpr uint32_t kSizeField = kFootprintFields - 1;  // A container has no use for it.

  const PointPairs& pairs_;
  const CellLists lists_;
  Axis axes_[2];
};

}  // namespace cannery

// Shapes that may carry a label, and a formula that gives 0 for a pair of unequal labels.
//
// A label is two more fields of the table, which hold the two words of an int64_t bit for bit.
#pragma once

#include "block_pairs.h"
#include "grid_lanes.h"
#include "label_scratch.h"
#include "shape_loader.h"

namespace cannery {

template <class Shape>
struct LabelledShape : Shape {
  template <class Value>
  struct Prepared : Shape::template Prepared<Value> {
    Value label[kLabelWords];
  };

  static constexpr uint32_t kMaxFields = Shape::kMaxFields + kLabelWords;

  template <class Field>
  __aicore__ inline Prepared<Field> View(const Field* fields) const {
    return {Shape::View(fields), {fields[label_field], fields[label_field + 1]}};
  }

  uint32_t label_field;  // The first of the two, or 0 if there are no labels.
};

// d = a - b, where the lanes hold int32_t.
__aicore__ inline void SubWords(const TileLanes& v, const Tile<int32_t>& d, const Tile<float>& a,
                                const Tile<float>& b) {
  AscendC::Sub(d, As<int32_t>(a), As<int32_t>(b), v.count());
}
__aicore__ inline void SubWords(const TileLanes& v, const Tile<int32_t>& d, const GridOperand& a,
                                const GridOperand& b) {
  AscendC::Sub(d, As<int32_t>(a.tile), As<int32_t>(b.tile), kWholeRepeat,
               static_cast<uint8_t>(v.count() / kRepeatLanes), StridesOf(a, b));
}

// Given the int32_t differences of two labels' words, leaves in `high` a float that is 0 if both are.
// ascend310p compares only floats.
__aicore__ inline void MergeDifferences(const TileLanes& v, const Tile<float>& low, const Tile<float>& high) {
  ordered::Or(As<uint16_t>(low), As<uint16_t>(low), As<uint16_t>(high), 2 * v.count());
  ordered::Cast(high, As<int32_t>(low), kIntegerToFloat, v.count());
}

template <class Formula>
struct Labelled {
  using ShapeA = LabelledShape<typename Formula::ShapeA>;
  using ShapeB = ShapeA;

  __aicore__ inline bool IsZeroApart() const { return formula.IsZeroApart(); }
  __aicore__ inline ShapeA a_shape() const { return {formula.a_shape(), label_field}; }
  __aicore__ inline ShapeB b_shape() const { return a_shape(); }

  template <class Lanes, class Prepared>
  __aicore__ inline void operator()(Lanes v, Tile<float>& out, const Prepared& a, const Prepared& b) const {
    formula(v, out, a, b);
    if (label_field == 0) return;
    const Tile<float> low = v.Even(), high = v.Odd(), zero = v.Odd();
    const auto equal = v.NewMask();
    WaitForVector();  // for the formula to finish with its temporaries
    SubWords(v, As<int32_t>(low), a.label[0], b.label[0]);
    SubWords(v, As<int32_t>(high), a.label[1], b.label[1]);
    v.Also().Fill(zero, 0.0f);
    MergeDifferences(v, low, high);
    v.EqualTo(equal, high, 0.0f);
    v.Select(out, equal, out, zero);
  }

  Formula formula;
  uint32_t label_field;
};

// Fills the label fields of a table: call Fetch for each run of shapes, and then Finish.
class LabelLoader {
 public:
  // The first `lanes` lanes, a multiple of kRepeatLanes, get a label. It is 0 outside the runs.
  __aicore__ inline LabelLoader(const BlockPairs& pairs, uint32_t lanes)
      : pairs_(pairs), scratch_(pairs.spare()), lanes_(lanes) {
    ordered::Duplicate(scratch_.words, 0.0f, static_cast<int32_t>(kLabelWords * lanes));
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the zeros, and for earlier work to leave the arena
  }

  __aicore__ inline void Fetch(ShapeRun run, GM_ADDR labels, uint64_t first) const {
    const ShapeLoader<TwoWords> loader(TwoWords(), ShapeSizes{kLabelWords, kLabelWords, {}, {}});
    loader.Fetch(scratch_.words, run.first, GlobalAt<float>(labels), first, run.count);
  }

  __aicore__ inline void Finish(uint32_t label_field) const {
    ordered::Muls(scratch_.offsets, pairs_.ramp(), static_cast<int32_t>(sizeof(int64_t)),
                  static_cast<int32_t>(lanes_));
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the labels to arrive
    WaitForVector();                        // for the offsets
    for (uint32_t word = 0; word < kLabelWords; ++word) {
      AscendC::Gather(pairs_.table().fields[label_field + word], scratch_.words,
                      As<uint32_t>(scratch_.offsets), word * sizeof(float), lanes_);
    }
  }

 private:
  // To ShapeLoader::Fetch, a label is a shape of two columns.
  struct TwoWords {
    template <class Value>
    using Prepared = Value;
  };

  const BlockPairs& pairs_;
  const LabelScratch scratch_;
  const uint32_t lanes_;
};

}  // namespace cannery

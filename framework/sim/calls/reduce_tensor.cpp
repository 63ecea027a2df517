// ReduceSum, ReduceMax and ReduceMin, which reduce a whole tensor in passes over their temporary buffer.
#include "calls/reduce.h"

namespace cannery::sim {
namespace {

class TensorReduction {
 public:
  TensorReduction(Expansion& steps, const VectorCall& call, Op combine, bool with_index)
      : steps_(steps),
        dst_(call.dst),
        temporaries_(call.src1),
        combine_(combine),
        with_index_(with_index),
        order_(combine == Op::kAdd ? Order::kValue : Order::kValueIndex),
        width_(combine == Op::kAdd ? 1 : 2) {}

  void OverRepeats(const Tile& src, const Extent& extent) {
    if (extent.repeats == 1 && with_index_) return steps_.ReduceRepeats(combine_, order_, extent, dst_, src);
    FirstPass(src, extent);
    // Each pass with indices keeps its results, so that the winner can be traced back.
    std::vector<Tile> passes = {temporaries_};
    const size_t min_passes = extent.repeats == 1 ? 1 : combine_ == Op::kAdd || with_index_ ? 2 : 3;
    for (uint32_t results = extent.repeats; results > 1 || passes.size() < min_passes;) {
      const Tile from = passes.back();
      passes.push_back(with_index_ ? from[RoundUp(results * width_, from.per_block())] : from);
      steps_.Barrier();
      results = NextPass(passes.back(), from, results * width_);
    }
    steps_.Signal(kVector, kScalar);
    const Element value = steps_.Load(passes.back());
    const Element index = with_index_ ? TraceIndex(passes, src.repeat_stride * src.per_block()) : Element{};
    Finish(value, index);
  }

  // The whole repeats and the rest are reduced apart, and then the two results.
  void OverCount(const Tile& src, uint32_t count) {
    const uint32_t lanes = src.per_repeat(), body = count / lanes * lanes;
    OverRepeats(src, body == 0 ? FirstLanes(count) : FirstLanes(lanes, body / lanes));
    if (body == 0 || body == count) return;
    const auto [body_value, body_index] = Result();
    OverRepeats(src[body], FirstLanes(count - body));
    const auto [tail_value, tail_index] = Result();
    steps_.Store(temporaries_, body_value);
    steps_.Store(temporaries_[1], tail_value);
    steps_.Signal(kScalar, kVector);
    OverRepeats(temporaries_, FirstLanes(2));
    if (!with_index_) return;
    const auto [value, tail_wins] = Result();
    Finish(value, {tail_wins.bits ? body + tail_index.bits : body_index.bits, value.undefined});
  }

 private:
  void FirstPass(const Tile& src, Extent extent) const {
    for (int64_t done = 0, total = extent.repeats; done < total; done += kMaxRepeats) {
      extent.repeats = std::min<int64_t>(total - done, kMaxRepeats);
      steps_.ReduceRepeats(combine_, order_, extent, temporaries_[done * width_],
                           src[done * src.repeat_stride * src.per_block()]);
    }
  }

  // Reduces the values among `elements` of an earlier pass, and returns how many results that gives.
  uint32_t NextPass(const Tile& to, const Tile& from, uint32_t elements) const {
    const uint32_t lanes = from.per_repeat(), whole = elements / lanes, rest = elements % lanes;
    const auto values_among = [&](uint32_t first_lanes, uint32_t repeats) {
      Extent extent = {Extent::kLaneBits, 0, 0, repeats};
      for (uint32_t lane = 0; lane < first_lanes; lane += width_)
        (lane < 64 ? extent.low : extent.high) |= uint64_t{1} << lane % 64;
      return extent;
    };
    if (whole) steps_.ReduceRepeats(combine_, order_, values_among(lanes, whole), to, from);
    if (whole && rest) steps_.Barrier();
    if (rest)
      steps_.ReduceRepeats(combine_, order_, values_among(rest, 1), to[whole * width_], from[whole * lanes]);
    return CeilDiv(elements, lanes);
  }

  Element TraceIndex(const std::vector<Tile>& passes, uint64_t source_step) const {
    uint64_t repeat = 0;
    for (size_t pass = passes.size() - 1;; --pass) {
      const Element lane = steps_.Load(passes[pass][2 * repeat + 1]);
      if (lane.undefined) return lane;
      if (pass == 0) return {repeat * source_step + lane.bits};
      repeat = (repeat * dst_.per_repeat() + lane.bits) / 2;
    }
  }

  std::pair<Element, Element> Result() const {
    steps_.Signal(kVector, kScalar);
    return {steps_.Load(dst_), with_index_ ? steps_.Load(dst_[1]) : Element{}};
  }

  void Finish(Element value, Element index) const {
    steps_.Store(dst_, value);
    if (with_index_) steps_.Store(dst_[1], index);
    steps_.Signal(kScalar, kVector);
    steps_.Signal(kScalar, kMte3);
  }

  Expansion& steps_;
  const Tile dst_, temporaries_;
  const Op combine_;
  const bool with_index_;
  const Order order_;
  const uint32_t width_;  // of a repeat's result: a sum, or a value and an index
};

}  // namespace

void ReduceTensor(const VectorCall& call, Op combine, bool with_index) {
  Expansion steps(call.name);
  Core& core = steps.core;
  const Extent& extent = call.extent;
  if (core.Is(Architecture::k950)) {
    ReduceAllRepeats(core, call, combine, with_index);
  } else if (core.Is(Architecture::k910) && combine == Op::kAdd &&
             (extent.form == Extent::kCount || extent.form == Extent::kMaskRegister)) {
    // One instruction adds up the repeats in a register, and the scalar unit stores that.
    if (extent.form == Extent::kCount && extent.low == 0) return;
    const Element sum = ReduceAllRepeats(core, {nullptr, call.op, extent, {}, call.src0}, combine, false);
    steps.Signal(kVector, kScalar);
    steps.Store(call.dst, sum);
    steps.Signal(kScalar, kVector);
    steps.Signal(kScalar, kMte3);
  } else if (extent.form == Extent::kCount) {
    core.CheckRange("the count", extent.low, 0, core.ub.size() / BytesOf(call.dst.type));
    if (extent.low != 0) TensorReduction(steps, call, combine, with_index).OverCount(call.src0, extent.low);
  } else {
    core.CheckRange("the number of repeats", extent.repeats, 0, core.ub.size());
    if (extent.repeats != 0) TensorReduction(steps, call, combine, with_index).OverRepeats(call.src0, extent);
  }
}

}  // namespace cannery::sim

// The gradients of a pairwise call. One side is cut into slabs, which threads take whole. Each slab has sums
// of its own for the other side, and these are added in order at the end. The cut depends only on the shapes,
// and so does every rounding.
#pragma once

#include <optional>

#include "framework/cpu/common/simd.h"
#include "grad_sweep.h"
#include "op_kernel/boxes/grad_out_view.h"
#include "op_kernel/common/sizes.h"

namespace cannery {

// One of the two inputs, with its gradient.
template <class T>
struct GradientSide {
  GradientSide(const Tensor& input, const Tensor& gradient, bool is_first)
      : boxes(input.As<T>()),
        gradients(gradient.As<T>()),
        count(At(input.shape, -2)),
        columns(At(input.shape, -1)),
        is_a(is_first) {}

  // `span` counts boxes through all batches.
  void Write(const BoxDifferentiator<T>& differentiator, Span span, const GradGroup<T>* sums) const {
    differentiator.WriteGradients(gradients + span.first * columns, boxes + span.first * columns, sums,
                                  span.count, is_a);
  }

  T* boxes;
  T* gradients;
  int64_t count, columns;
  bool is_a;
};

// The sums of some boxes of one side: of whole batches, or of part of one.
template <class T>
class SidePart {
 public:
  SidePart(const GradientSide<T>& side, Span batches, Span boxes)
      : side_(side),
        batches_(batches),
        boxes_(boxes),
        groups_(CeilDiv(boxes.count, simd::kLanes<T>)),
        sums_(batches.count * groups_) {}
  SidePart(const GradientSide<T>& side, Span batches) : SidePart(side, batches, {0, side.count}) {}

  int64_t first_batch() const { return batches_.first; }
  int64_t first_box() const { return boxes_.first; }
  GradGroup<T>* Sums(int64_t batch) { return sums_.data() + batch * groups_; }

  ShapeList<T> Boxes() const {
    return {side_.boxes + First(0) * side_.columns, batches_.count, boxes_.count, side_.columns};
  }

  void Add(const SidePart& other, int grad_count) {
    for (size_t group = 0; group < sums_.size(); ++group) {
      for (int grad = 0; grad < grad_count; ++grad)
        sums_[group].grads[grad] += other.sums_[group].grads[grad];
    }
  }

  void Write(const BoxDifferentiator<T>& differentiator) {
    for (int64_t batch = 0; batch < batches_.count; ++batch) {
      side_.Write(differentiator, {First(batch), boxes_.count}, Sums(batch));
    }
  }

 private:
  int64_t First(int64_t batch) const { return (batches_.first + batch) * side_.count + boxes_.first; }

  const GradientSide<T>& side_;
  Span batches_, boxes_;
  int64_t groups_;  // For each batch.
  std::vector<GradGroup<T>> sums_;
};

template <class T>
class PairwiseGradient {
  using Side = GradientSide<T>;

 public:
  PairwiseGradient(const BoxDifferentiator<T>& differentiator, const Side& a, const Side& b, int64_t batches,
                   const T* grad_out, const GradOutView& view)
      : differentiator_(differentiator), a_(a), b_(b), batches_(batches), grad_out_(grad_out), view_(view) {}

  void Run(int threads) const {
    const int64_t a_slabs = SlabsOf(a_, b_), b_slabs = SlabsOf(b_, a_);
    if (a_slabs == 1 && b_slabs == 1) return RunBatches(threads);
    if (std::pair(a_slabs, a_.count) >= std::pair(b_slabs, b_.count))
      return RunSlabs(threads, a_, a_slabs, b_);
    RunSlabs(threads, b_, b_slabs, a_);
  }

 private:
  static constexpr int64_t kMaxSlabs = 64;
  static constexpr int64_t kMinLines = 128;  // So many pay for preparing the other side once more.
  static constexpr int64_t kPairsPerTask = 1 << 16;

  int64_t SlabsOf(const Side& cut, const Side& whole) const {
    const bool gives_lines = cut.is_a && whole.count >= kShortestRow;
    const int64_t fewest =
        std::max(gives_lines ? kMinLines : kLongestLine, kPairsPerTask / std::max<int64_t>(whole.count, 1));
    return std::clamp<int64_t>(cut.count / fewest, 1, CeilDiv(kMaxSlabs, batches_));
  }

  void RunBatches(int threads) const {
    const int64_t padded_pairs = (a_.count + simd::kLanes<T>)*(b_.count + simd::kLanes<T>);
    ParallelFor(threads, batches_, CeilDiv(kPairsPerTask, padded_pairs), [&](int64_t begin, int64_t end) {
      SidePart<T> of_a(a_, {begin, end - begin}), of_b(b_, {begin, end - begin});
      Sweep(of_a, of_b);
      of_a.Write(differentiator_);
      of_b.Write(differentiator_);
    });
  }

  void RunSlabs(int threads, const Side& cut, int64_t slabs, const Side& whole) const {
    std::vector<std::optional<SidePart<T>>> partials(batches_ * slabs);
    ParallelFor(threads, batches_ * slabs, 1, [&](int64_t piece, int64_t) {
      const Span batch = {piece / slabs, 1};
      const int64_t first = piece % slabs * cut.count / slabs, end = (piece % slabs + 1) * cut.count / slabs;
      SidePart<T> of_slab(cut, batch, {first, end - first});
      SidePart<T>& of_whole = partials[piece].emplace(whole, batch);
      cut.is_a ? Sweep(of_slab, of_whole) : Sweep(of_whole, of_slab);
      of_slab.Write(differentiator_);
    });
    for (int64_t first = 0; first < batches_ * slabs; first += slabs) {
      for (int64_t slab = 1; slab < slabs; ++slab)
        partials[first]->Add(*partials[first + slab], differentiator_.grad_count());
      partials[first]->Write(differentiator_);
    }
  }

  void Sweep(SidePart<T>& of_a, SidePart<T>& of_b) const {
    const BoxShape shape = differentiator_.formula().a_shape();
    const PairTiles<T> tiles(of_a.Boxes(), of_b.Boxes(), 1);
    tiles.ForEach(shape, shape, [&](const PairTile& tile, const auto& a, const auto& b) {
      const TileSide<T> rows = {a, of_a.Sums(tile.batch), tile.rows.first, view_.row_stride};
      const TileSide<T> columns = {b, of_b.Sums(tile.batch), tile.columns.first, view_.column_stride};
      const T* corner = grad_out_ + OffsetOf(view_, of_a.first_batch() + tile.batch,
                                             of_a.first_box() + rows.first, of_b.first_box() + columns.first);
      GradSweep<T>(differentiator_, rows, columns, tile.a_is_outer, corner).Run();
    });
  }

  const BoxDifferentiator<T>& differentiator_;
  const Side& a_;
  const Side& b_;
  const int64_t batches_;
  const T* grad_out_;
  const GradOutView view_;
};

}  // namespace cannery

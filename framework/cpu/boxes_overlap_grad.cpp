#include "box/rate_sweep.h"
#include "boxes_overlap_grad_call.h"
#include "op_host/common/box_call.h"
#include "op_host/common/incoming_view.h"
#include "op_kernel/common/incoming_offset.h"

namespace cannery::boxes_overlap_grad {
namespace {

constexpr int64_t kAlignedPairsPerPiece = 1 << 14;

// One of the two inputs, with its gradient.
template <class T>
struct Side {
  Side(const Tensor& boxes_tensor, const Tensor& gradient_tensor, bool is_first)
      : boxes(boxes_tensor.As<T>()),
        gradients(gradient_tensor.As<T>()),
        count(At(boxes_tensor.shape, -2)),
        columns(At(boxes_tensor.shape, -1)),
        is_a(is_first) {}

  // Either whole batches, or part of one.
  Tensor Part(Span batches, Span span) const {
    Tensor part;
    part.data = boxes + (batches.first * count + span.first) * columns;
    part.shape = {batches.count, span.count, columns};
    return part;
  }

  void Write(const BoxDifferentiator<T>& differentiator, int64_t batch, Span span,
             const RateGroup<T>* sums) const {
    const int64_t first = (batch * count + span.first) * columns;
    differentiator.WriteGradients(gradients + first, boxes + first, sums, span.count, is_a);
  }

  T* boxes;
  T* gradients;
  int64_t count, columns;
  bool is_a;
};

// One side is cut into slabs, which threads take whole. Each slab has sums of its own for the other side, and
// these are added in order at the end. The cut depends only on the shapes, and so does every rounding.
template <class T>
class PairwiseGradient {
 public:
  PairwiseGradient(const Call& call, const BoxDifferentiator<T>& differentiator, const Side<T>& a,
                   const Side<T>& b)
      : differentiator_(differentiator),
        incoming_(call.grad.As<T>()),
        view_(ViewOfIncoming(call.grad, false)),
        batches_(Numel(Slice(call.a.shape, 0, -2))),
        cut_(std::pair(SlabsOf(a, b), a.count) >= std::pair(SlabsOf(b, a), b.count) ? a : b),
        whole_(cut_.is_a ? b : a),
        slab_(GroupsOf(PiecesOf(cut_.count, SlabsOf(cut_, whole_))) * kLanes),
        slabs_(PiecesOf(cut_.count, slab_)) {}

  void Run(int threads) const { slabs_ == 1 ? RunBatches(threads) : RunSlabs(threads); }

 private:
  using Sums = std::vector<RateGroup<T>>;
  static constexpr int kLanes = simd::kLanes<T>;
  static constexpr int64_t kMostSlabs = 64;
  static constexpr int64_t kFewestLines = 64;  // To pay for preparing the other side once more.
  static constexpr int64_t kPairsPerPiece = 1 << 16;

  static int64_t GroupsOf(int64_t boxes) { return PiecesOf(boxes, kLanes); }

  int64_t SlabsOf(const Side<T>& cut, const Side<T>& whole) const {
    const bool gives_lines = cut.is_a && whole.count >= PairTiles::kShortestRow;
    const int64_t fewest = std::max(gives_lines ? kFewestLines : PairTiles::kLongestLine,
                                    kPairsPerPiece / std::max<int64_t>(whole.count, 1));
    return std::clamp<int64_t>(cut.count / fewest, 1, PiecesOf(kMostSlabs, batches_));
  }

  // Each batch has whole groups of sums.
  void Sweep(Span batches, Span slab, RateGroup<T>* of_cut, RateGroup<T>* of_whole) const {
    const Span all = {0, whole_.count}, rows = cut_.is_a ? slab : all, columns = cut_.is_a ? all : slab;
    const Tensor a = (cut_.is_a ? cut_ : whole_).Part(batches, rows),
                 b = (cut_.is_a ? whole_ : cut_).Part(batches, columns);
    const PairTiles tiles(a, b, 1);
    const bool a_is_outer = tiles.a_is_outer();
    tiles.ForEach<T>(differentiator_.layout(), [&](const PairTile& tile, const auto& outer,
                                                   const auto& inner) {
      const TileSide<T> of_a = {
          a_is_outer ? outer : inner, (cut_.is_a ? of_cut : of_whole) + tile.batch * GroupsOf(rows.count),
          (a_is_outer ? tile.outer : tile.inner).first, static_cast<int64_t>(view_.row_stride)};
      const TileSide<T> of_b = {
          a_is_outer ? inner : outer, (cut_.is_a ? of_whole : of_cut) + tile.batch * GroupsOf(columns.count),
          (a_is_outer ? tile.inner : tile.outer).first, static_cast<int64_t>(view_.column_stride)};
      const T* corner = incoming_ + OffsetOf(view_, batches.first + tile.batch, rows.first + of_a.first,
                                             columns.first + of_b.first);
      RateSweep<T>(differentiator_, a_is_outer ? of_a : of_b, a_is_outer ? of_b : of_a, a_is_outer, corner)
          .Run();
    });
  }

  void RunBatches(int threads) const {
    const int64_t cut_groups = GroupsOf(cut_.count), whole_groups = GroupsOf(whole_.count);
    const int64_t grain =
        PiecesOf(kPairsPerPiece, std::max<int64_t>(cut_groups * whole_groups, 1) * kLanes * kLanes);
    ParallelFor(threads, batches_, grain, [&](int64_t begin, int64_t end) {
      Sums of_cut((end - begin) * cut_groups), of_whole((end - begin) * whole_groups);
      Sweep({begin, end - begin}, {0, cut_.count}, of_cut.data(), of_whole.data());
      for (int64_t k = 0; k < end - begin; ++k) {
        cut_.Write(differentiator_, begin + k, {0, cut_.count}, of_cut.data() + k * cut_groups);
        whole_.Write(differentiator_, begin + k, {0, whole_.count}, of_whole.data() + k * whole_groups);
      }
    });
  }

  void RunSlabs(int threads) const {
    const int64_t whole_groups = GroupsOf(whole_.count);
    std::vector<Sums> of_whole(batches_ * slabs_);
    ParallelFor(threads, batches_ * slabs_, 1, [&](int64_t piece, int64_t) {
      const int64_t batch = piece / slabs_, first = piece % slabs_ * slab_;
      const Span slab = {first, std::min(slab_, cut_.count - first)};
      Sums of_cut(GroupsOf(slab.count));
      of_whole[piece].resize(whole_groups);
      Sweep({batch, 1}, slab, of_cut.data(), of_whole[piece].data());
      cut_.Write(differentiator_, batch, slab, of_cut.data());
    });
    for (int64_t batch = 0; batch < batches_; ++batch) {
      Sums& total = of_whole[batch * slabs_];
      for (int64_t slab = 1; slab < slabs_; ++slab) Add(total, of_whole[batch * slabs_ + slab]);
      whole_.Write(differentiator_, batch, {0, whole_.count}, total.data());
    }
  }

  void Add(Sums& total, const Sums& part) const {
    for (size_t group = 0; group < total.size(); ++group) {
      for (int rate = 0; rate < differentiator_.rate_count(); ++rate)
        total[group].rates[rate] += part[group].rates[rate];
    }
  }

  const BoxDifferentiator<T>& differentiator_;
  const T* incoming_;
  const IncomingView view_;
  const int64_t batches_;
  const Side<T>& cut_;
  const Side<T>& whole_;
  const int64_t slab_, slabs_;
};

template <class T>
void RunAligned(const Call& call, const BoxDifferentiator<T>& differentiator, const Side<T>& a,
                const Side<T>& b, int threads) {
  constexpr int kGroups = 8;
  const IncomingView view = ViewOfIncoming(call.grad, true);
  const int64_t row = view.columns;
  ParallelFor(threads, Numel(call.grad.shape), kAlignedPairsPerPiece, [&](int64_t first, int64_t end) {
    Box<simd::Vector<T>> a_boxes[kGroups], b_boxes[kGroups];
    while (first < end) {
      const int64_t count = std::min<int64_t>({kGroups * simd::kLanes<T>, end - first, row - first % row});
      RateGroup<T> of_a[kGroups] = {}, of_b[kGroups] = {};
      PrepareGroups(a_boxes, a.boxes + first * a.columns, count, differentiator.layout());
      PrepareGroups(b_boxes, b.boxes + first * b.columns, count, differentiator.layout());
      differentiator.AddRates({a_boxes, of_a, 1}, {b_boxes, of_b, 1},
                              call.grad.As<T>() + OffsetOf(view, first / row, 0, first % row),
                              view.column_stride, count);
      a.Write(differentiator, 0, {first, count}, of_a);
      b.Write(differentiator, 0, {first, count}, of_b);
      first += count;
    }
  });
}

template <class T>
void RunAs(const Call& call, int threads) {
  const BoxDifferentiator<T> differentiator(LayoutOf(call), MeasureOf(call.mode));
  const Side<T> a(call.a, call.a_grad, true), b(call.b, call.b_grad, false);
  if (call.aligned) return RunAligned(call, differentiator, a, b, threads);
  PairwiseGradient<T>(call, differentiator, a, b).Run(threads);
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::boxes_overlap_grad

// Takes each point to its leaf of a ContainerTree, and spreads points or batches over threads.
#pragma once

#include "container_tree.h"
#include "framework/cpu/box/pair_tiles.h"
#include "op_host/boxes/box_call.h"

namespace cannery {

template <class T>
struct SimdMaskLanes : SimdLanes<T> {
  using Mask = typename SimdLanes<T>::Mask;
  static CANNERY_INLINE void And(Mask& d, Mask other) { d &= other; }
};

// A run of points of one batch. Its candidates are those that lie in covered cells; no box holds the others.
template <class T, bool kCorners, bool kVolume, bool kBottom>
class PointRun {
  using Lanes = SimdMaskLanes<T>;
  static constexpr int kLanes = Lanes::kCount;

 public:
  static constexpr int kMaxPoints = 512;

  PointRun(const ContainerTree<T>& tree, const T* points, int columns, int count)
      : tree_(tree), points_(points), columns_(columns), count_(count) {
    const CoveredCells<T>& map = tree.cells();
    int32_t cells[kMaxPoints];
    MapPoints(cells, count, [](int point) { return point; }, [&](const auto& at) { return map.CellsOf(at); });
    int candidates = 0;
    for (int point = 0; point < count; ++point) {
      candidates_[candidates] = point;
      candidates += map.IsCovered(cells[point]);
    }
    candidate_count_ = candidates;
    MapPoints(
        leaves_, candidates, [&](int k) { return candidates_[k]; },
        [&](const auto& at) { return tree.LeavesOf(at); });
  }

  const ContainerTree<T>& tree() const { return tree_; }
  int count() const { return count_; }
  int candidate_count() const { return candidate_count_; }

  // Calls visit(point, group, bits) for the groups of a candidate's leaf, in order, with a bit for each box
  // that holds it. It goes on while `visit` returns true.
  template <class Visit>
  CANNERY_INLINE void Test(int candidate, const Visit& visit) const {
    const int point = candidates_[candidate];
    BoxLayout layout = {};
    layout.corners = kCorners;
    layout.volume = kVolume;
    layout.bottom = kBottom;
    const T* at = points_ + point * columns_;
    const Point<typename Lanes::Value> wide = {{Lanes::Broadcast(at[0]), Lanes::Broadcast(at[1])},
                                               Lanes::Broadcast(kVolume ? at[2] : 0)};
    const int32_t end = tree_.FirstGroup(leaves_[candidate] + 1);
    for (int32_t group = tree_.FirstGroup(leaves_[candidate]);; ++group) {
      auto inside = Lanes::NewMask(), within = Lanes::NewMask();
      PointInBox(Lanes(), inside, within, wide, tree_.GroupAt(group), layout);
      // Most leaves are one group. Asking that first spares a branch on the bits, which is hard to predict.
      if (group + 1 == end) return void(visit(point, group, Lanes::Bits(inside)));
      if (!visit(point, group, Lanes::Bits(inside))) return;
    }
  }

 private:
  // out[k] = map(x and y of point_at(k)), where `map` takes and gives whole registers. Copying the
  // coordinates one by one is faster than gathering them.
  template <class PointAt, class Map>
  CANNERY_INLINE void MapPoints(int32_t* out, int count, const PointAt& point_at, const Map& map) const {
    T x[kMaxPoints + kLanes], y[kMaxPoints + kLanes];
    for (int k = 0; k < count; ++k) {
      const T* at = points_ + point_at(k) * columns_;
      x[k] = at[0];
      y[k] = at[1];
    }
    Lanes::Store(x + count, Lanes::Broadcast(0));
    Lanes::Store(y + count, Lanes::Broadcast(0));
    for (int first = 0; first < count; first += kLanes) {
      const auto mapped = map(Xy<typename Lanes::Value>{Lanes::Load(x + first), Lanes::Load(y + first)});
      std::memcpy(out + first, &mapped, sizeof mapped);
    }
  }

  const ContainerTree<T>& tree_;
  const T* const points_;
  const int columns_;
  const int count_;
  int candidate_count_;
  int32_t candidates_[kMaxPoints];
  int32_t leaves_[kMaxPoints];
};

namespace point_sweep_detail {

template <class Run, class T, class Work>
void SweepBatches(const ShapeList<T>& points, const ShapeList<T>& boxes, const BoxLayout& layout, T margin,
                  int threads, const Work& work) {
  // In the worst case each point meets every box. A task of so many pairs still ends soon.
  constexpr int64_t kMaxTaskPairs = 1 << 26, kTaskPoints = 1 << 14;
  const int64_t task_points = std::clamp<int64_t>(kMaxTaskPairs / (boxes.count + 1), 1, kTaskPoints);
  const auto sweep = [&](int64_t batch, int point_threads) {
    const ContainerTree<T> tree(boxes.From(batch), boxes.count, layout, margin, points.count);
    ParallelFor(point_threads, points.count, task_points, [&](int64_t begin, int64_t end) {
      for (int64_t first = begin; first < end; first += Run::kMaxPoints) {
        const Run run(tree, points.From(batch, first), points.columns,
                      ChunkLength(Run::kMaxPoints, end - first));
        work(run, batch * points.count + first);
      }
    });
  };
  if (points.count > task_points) {
    for (int64_t batch = 0; batch < points.batches; ++batch) sweep(batch, threads);
    return;
  }
  const int64_t task_batches = CeilDiv(task_points, points.count + 4 * boxes.count);
  ParallelFor(threads, points.batches, task_batches, [&](int64_t begin, int64_t end) {
    for (int64_t batch = begin; batch < end; ++batch) sweep(batch, 1);
  });
}

template <class T, class Call, class Work>
void SweepAs(const Call& call, int threads, const Work& work) {
  const BoxLayout layout = VolumeLayout(call);
  auto* sweep = layout.corners   ? layout.volume ? SweepBatches<PointRun<T, true, true, true>, T, Work>
                                                 : SweepBatches<PointRun<T, true, false, false>, T, Work>
                : !layout.volume ? SweepBatches<PointRun<T, false, false, false>, T, Work>
                : layout.bottom  ? SweepBatches<PointRun<T, false, true, true>, T, Work>
                                 : SweepBatches<PointRun<T, false, true, false>, T, Work>;
  sweep(ShapeList<T>(call.points), ShapeList<T>(call.boxes), layout, call.margin, threads, work);
}

}  // namespace point_sweep_detail

// Calls work(run, first) for PointRuns that cover a call. `first` counts the points through all batches.
template <class Call, class Work>
void ForEachPointRun(const Call& call, int threads, const Work& work) {
  using point_sweep_detail::SweepAs;
  call.points.type == DType::kFloat64 ? SweepAs<double>(call, threads, work)
                                      : SweepAs<float>(call, threads, work);
}

}  // namespace cannery

#include "prepared_boxes.h"
#include "op_kernel/common/sizes.h"

namespace cannery {
namespace {

template <int kColumns, class T>
void PrepareWholeGroups(Box<simd::Vector<T>>* groups, const T* boxes, int64_t group_count, BoxLayout layout) {
  constexpr int kGroupValues = simd::kLanes<T> * kColumns;
  for (int64_t group = 0; group < group_count; group += 2) {
    const int64_t next = std::min(group + 1, group_count - 1);
    PrepareTwoGroups<kColumns>(groups[group], boxes + group * kGroupValues, groups[next],
                               boxes + next * kGroupValues, layout);
  }
}

}  // namespace

template <class T>
void PrepareGroups(Box<simd::Vector<T>>* groups, const T* boxes, int64_t count, const BoxLayout& layout) {
  constexpr int kLanes = simd::kLanes<T>;
  const auto prepare = layout.has_z ? PrepareWholeGroups<7, T> : PrepareWholeGroups<5, T>;
  const int64_t whole = count / kLanes;
  prepare(groups, boxes, whole, layout);
  if (count % kLanes != 0) prepare(groups + whole, LastGroup(boxes, count, layout).data(), 1, layout);
}

template <class T>
void PreparedBoxes<T>::Prepare(const T* boxes, int64_t count, const BoxLayout& layout) {
  count_ = count;
  PrepareGroups(groups_.get(), boxes, count, layout);
  for (int64_t group = 0, group_count = CeilDiv(count, kLanes); group < group_count; ++group) {
    BoxBounds(SimdLanes<T>(), bounds_.Group(group).low, bounds_.Group(group).high, groups_[group], layout);
  }
  bounds_.Build(count);
}

template <class T>
void PreparedBoxes<T>::HideShapeless() {
  for (int64_t index = 0; index < count_; ++index) {
    if (!(groups_[index / kLanes].size[index % kLanes] > 0)) bounds_.Set(index, BoundsTree<T>::Nowhere());
  }
  bounds_.Build(count_);
}

template void PrepareGroups(Box<simd::Vector<float>>*, const float*, int64_t, const BoxLayout&);
template void PrepareGroups(Box<simd::Vector<double>>*, const double*, int64_t, const BoxLayout&);
template class PreparedBoxes<float>;
template class PreparedBoxes<double>;

}  // namespace cannery

#include "prepared_boxes.h"

namespace cannery {
namespace {

template <int kColumns, class T>
void PrepareWholeGroups(Box<simd::Vector<T>>* groups, const T* boxes, int64_t group_count, BoxLayout layout) {
  layout.has_z = kColumns == 7;
  layout.volume = layout.has_z && layout.volume;
  for (int64_t group = 0; group < group_count; ++group) {
    simd::Vector<T> columns[7] = {};
    simd::Columns<T, kColumns>::Load(columns, boxes + group * simd::kLanes<T> * kColumns);
    PrepareBox(SimdLanes<T>(), groups[group], columns, layout);
  }
}

}  // namespace

template <class T>
void PrepareGroups(Box<simd::Vector<T>>* groups, const T* boxes, int64_t count, const BoxLayout& layout) {
  constexpr int kLanes = simd::kLanes<T>;
  const auto prepare = layout.has_z ? PrepareWholeGroups<7, T> : PrepareWholeGroups<5, T>;
  const int64_t whole = count / kLanes;
  prepare(groups, boxes, whole, layout);
  if (count % kLanes == 0) return;
  T padded[kLanes * 7] = {};
  std::copy(boxes + whole * kLanes * ColumnsOf(layout), boxes + count * ColumnsOf(layout), padded);
  prepare(groups + whole, padded, 1, layout);
}

template <class T>
void PreparedBoxes<T>::Prepare(const T* boxes, int64_t count, const BoxLayout& layout) {
  count_ = count;
  PrepareGroups(groups_.get(), boxes, count, layout);
  for (int64_t group = 0; group < PiecesOf(count, kLanes); ++group) {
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

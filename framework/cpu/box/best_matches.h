// Running maxima with their indices, by the rules of torch.max: NaN wins, and ties go to the lowest index.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <mutex>

#include "op_kernel/common/sizes.h"
#include "pair_tiles.h"

namespace cannery {

// No measure is negative, so as unsigned integers they sort as they should, with every NaN on top.
template <class T>
struct MatchKeys {
  using Key = std::make_unsigned_t<typename SimdLanes<T>::Integer>;
  using Keys = simd::Vector<Key>;

  static CANNERY_INLINE Key Of(T value) {
    if (std::isnan(value)) value = std::numeric_limits<T>::quiet_NaN();
    Key key;
    std::memcpy(&key, &value, sizeof key);
    return key;
  }
  static CANNERY_INLINE Keys Of(simd::Vector<T> values) {
    const Keys keys = reinterpret_cast<Keys>(values), nan = Keys{} + Of(std::numeric_limits<T>::quiet_NaN());
    return keys < nan ? keys : nan;
  }
  static CANNERY_INLINE T ValueOf(Key key) {
    T value;
    std::memcpy(&value, &key, sizeof value);
    return value;
  }
};

template <class Key, class Index>
CANNERY_INLINE bool Beats(Key key, Index index, Key best, Index best_index) {
  return (key > best) | ((key == best) & (index < best_index));
}

// The best matches within one tile, of the boxes along one of its sides.
template <class T>
struct TileMatches {
  using Key = typename MatchKeys<T>::Key;

  explicit TileMatches(int64_t count) {
    std::fill_n(keys, RoundUp(count, simd::kLanes<T>), 0);
    std::fill_n(indices, RoundUp(count, simd::kLanes<T>), 0);
  }

  CANNERY_INLINE void Offer(int64_t box, Key key, Key index) {
    const bool beats = Beats(key, index, keys[box], indices[box]);
    keys[box] = std::max(key, keys[box]);
    indices[box] = beats ? index : indices[box];
  }

  alignas(simd::kBytes) Key keys[kLongestLine];
  alignas(simd::kBytes) Key indices[kLongestLine];
  alignas(simd::kBytes) int64_t labels[kLongestLine];  // Set only if the call has labels.
};

// The results for one list of shapes, and their labels. Tiles may be merged in any order, from any thread.
template <class T>
class BestMatches {
 public:
  BestMatches(const Tensor& best, const Tensor& index, const Tensor& labels, bool has_partners)
      : best_(best.As<T>()),
        index_(index.As<int64_t>()),
        labels_(labels.present ? labels.As<int64_t>() : nullptr),
        count_(At(best.shape, -1)) {
    std::fill_n(best_, Numel(best.shape), 0);
    std::fill_n(index_, Numel(best.shape), has_partners ? 0 : -1);
  }

  bool has_labels() const { return labels_ != nullptr; }
  int64_t LabelOf(int64_t batch, int64_t shape) const {
    return has_labels() ? labels_[batch * count_ + shape] : 0;
  }

  // Only one thread at a time may offer matches to a shape.
  CANNERY_INLINE void Offer(int64_t batch, int64_t shape, typename MatchKeys<T>::Key key, int64_t index) {
    const int64_t place = batch * count_ + shape;
    if (!Beats(key, index, MatchKeys<T>::Of(best_[place]), index_[place])) return;
    best_[place] = MatchKeys<T>::ValueOf(key);
    index_[place] = index;
  }

  // Gives one side of a tile its labels. own(k) is as for Merge.
  template <class Own>
  void Label(TileMatches<T>& tile, int64_t batch, int64_t count, const Own& own) const {
    if (!has_labels()) return;
    for (int64_t k = 0; k < count; ++k) tile.labels[k] = LabelOf(batch, own(k));
    std::fill(tile.labels + count, tile.labels + RoundUp(count, simd::kLanes<T>), 0);
  }

  // Merges one side of a tile, which has `count` shapes. own(k) and other(k) give the index in its batch of
  // shape k of this side and of the other. Tiles that share a shape of this side share all, in the same
  // order.
  template <class Own, class Other>
  void Merge(const TileMatches<T>& tile, int64_t batch, int64_t count, const Own& own, const Other& other) {
    const std::lock_guard lock(locks_[(batch * count_ + own(0)) % locks_.size()]);
    for (int64_t k = 0; k < count; ++k) {
      if (tile.keys[k] != 0) Offer(batch, own(k), tile.keys[k], other(tile.indices[k]));
    }
  }

  // Notes a shape that is not finite, for SpreadNan.
  void MarkNotFinite(int64_t batch, int64_t shape) {
    const std::lock_guard lock(locks_[0]);
    not_finite_.push_back(batch * count_ + shape);
  }

  // Call this once all tiles are merged. A marked shape gives NaN with every shape of its label. So its own
  // match is the first of those, and theirs is the first marked one.
  static void SpreadNan(BestMatches& a, BestMatches& b) {
    a.SpreadNanTo(b);
    b.SpreadNanTo(a);
  }

 private:
  void SpreadNanTo(BestMatches& other) {
    std::sort(not_finite_.begin(), not_finite_.end());
    for (auto first = not_finite_.begin(); first != not_finite_.end();) {
      const int64_t batch = *first / count_;
      const auto end = std::lower_bound(first, not_finite_.end(), (batch + 1) * count_);
      SpreadNanTo(other, batch, first, end);
      first = end;
    }
  }

  // The places from `first` to `end` are all those of the batch.
  template <class Places>
  void SpreadNanTo(BestMatches& other, int64_t batch, Places first, Places end) {
    const auto nan = MatchKeys<T>::Of(std::numeric_limits<T>::quiet_NaN());
    struct Firsts {
      int64_t marked, of_other;
    };
    std::map<int64_t, Firsts> by_label;
    for (auto place = first; place != end; ++place) {
      by_label.insert({LabelOf(batch, *place % count_), {*place % count_, -1}});
    }
    for (int64_t shape = 0; shape < other.count_; ++shape) {
      const auto found = has_labels() ? by_label.find(other.LabelOf(batch, shape)) : by_label.begin();
      if (found == by_label.end()) continue;
      other.Offer(batch, shape, nan, found->second.marked);
      if (found->second.of_other < 0) found->second.of_other = shape;
    }
    for (auto place = first; place != end; ++place) {
      const int64_t partner = by_label[LabelOf(batch, *place % count_)].of_other;
      if (partner >= 0) Offer(batch, *place % count_, nan, partner);
    }
  }

  T* best_;
  int64_t* index_;
  const int64_t* labels_;
  int64_t count_;
  std::vector<int64_t> not_finite_;
  std::array<std::mutex, 61> locks_;  // The count is a prime, so that tiles of any length spread over them.
};

}  // namespace cannery

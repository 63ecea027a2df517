// Running maxima with their indices, by the rules of torch.max: NaN wins, and ties go to the lowest index.
#pragma once

#include <array>
#include <cmath>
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

  alignas(simd::kBytes) Key keys[PairTiles::kLongestLine];
  alignas(simd::kBytes) Key indices[PairTiles::kLongestLine];
};

// The results for one list of boxes. Tiles may be merged in any order, from any thread.
template <class T>
class BestMatches {
 public:
  BestMatches(const Tensor& best, const Tensor& index, bool has_partners)
      : best_(best.As<T>()), index_(index.As<int64_t>()), count_(At(best.shape, -1)) {
    std::fill_n(best_, Numel(best.shape), 0);
    std::fill_n(index_, Numel(best.shape), has_partners ? 0 : -1);
  }

  void Merge(const TileMatches<T>& tile, int64_t batch, Span boxes, int64_t first_partner) {
    const int64_t first = batch * count_ + boxes.first;
    const std::lock_guard lock(locks_[first % locks_.size()]);
    for (int64_t k = 0; k < boxes.count; ++k) {
      if (tile.keys[k] == 0) continue;
      const int64_t index = first_partner + tile.indices[k];
      if (Beats(tile.keys[k], index, MatchKeys<T>::Of(best_[first + k]), index_[first + k])) {
        best_[first + k] = MatchKeys<T>::ValueOf(tile.keys[k]);
        index_[first + k] = index;
      }
    }
  }

 private:
  T* best_;
  int64_t* index_;
  int64_t count_;
  std::array<std::mutex, 61> locks_;  // A prime, so that spans of any length spread over them.
};

}  // namespace cannery

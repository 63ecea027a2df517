// Takes pairs from any thread in any order, and gives them back by rising index in a and then in b.
#pragma once

#include <algorithm>
#include <mutex>
#include <numeric>
#include <vector>

#include "framework/cpu/common/interruption.h"
#include "framework/cpu/common/parallel.h"

namespace cannery {

template <class T>
struct FoundPair {
  int32_t a_index;
  int32_t b_index;
  T value;
};

template <class T>
struct PairLists {
  int64_t* a_index;
  int64_t* b_index;
  T* values;
};

template <class T>
class FoundPairs {
 public:
  // Pairs beyond `room` are only counted.
  explicit FoundPairs(int64_t room) : room_(room) {}

  int64_t count() const { return count_; }
  bool fit() const { return count_ <= room_; }

  void Add(const FoundPair<T>* pairs, int64_t count) {
    if (count == 0) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    count_ += count;
    if (fit()) pieces_.emplace_back(pairs, pairs + count);
  }

  // The pairs must fit. A counting sort brings them to their shapes of a, of which there are `rows`.
  void WriteInOrder(const PairLists<T>& out, int64_t rows, int threads) const {
    std::vector<int64_t> ends(rows + 1);
    ForEach([&](const FoundPair<T>& pair) { ++ends[pair.a_index + 1]; });
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    ForEach([&](const FoundPair<T>& pair) {
      const int64_t place = ends[pair.a_index]++;
      out.b_index[place] = pair.b_index;
      out.values[place] = pair.value;
    });
    constexpr int64_t kPairsPerTask = 1 << 16;
    const int64_t rows_per_task = 1 + kPairsPerTask * rows / (count_ + 1);
    ParallelFor(threads, rows, rows_per_task, [&](int64_t first_row, int64_t end_row) {
      for (int64_t row = first_row; row < end_row; ++row) {
        const int64_t first = row == 0 ? 0 : ends[row - 1], count = ends[row] - first;
        std::fill_n(out.a_index + first, count, row);
        SortRow(out.b_index + first, out.values + first, count);
      }
    });
  }

 private:
  template <class Visit>
  void ForEach(const Visit& visit) const {
    for (const std::vector<FoundPair<T>>& piece : pieces_) {
      StopIfInterrupted();
      for (const FoundPair<T>& pair : piece) visit(pair);
    }
  }

  // A row is a few rising runs, and mostly short.
  static void SortRow(int64_t* indices, T* values, int64_t count) {
    constexpr int64_t kLongestToInsert = 32;
    if (count <= kLongestToInsert) {
      for (int64_t next = 1; next < count; ++next) {
        for (int64_t k = next; k > 0 && indices[k - 1] > indices[k]; --k) {
          std::swap(indices[k - 1], indices[k]);
          std::swap(values[k - 1], values[k]);
        }
      }
    } else if (!std::is_sorted(indices, indices + count)) {
      std::vector<std::pair<int64_t, T>> row(count);
      for (int64_t k = 0; k < count; ++k) row[k] = {indices[k], values[k]};
      std::stable_sort(row.begin(), row.end(),
                       [](const auto& p, const auto& q) { return p.first < q.first; });
      for (int64_t k = 0; k < count; ++k) std::tie(indices[k], values[k]) = row[k];
    }
  }

  const int64_t room_;
  std::mutex mutex_;
  int64_t count_ = 0;
  std::vector<std::vector<FoundPair<T>>> pieces_;
};

}  // namespace cannery

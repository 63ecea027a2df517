// A stable sort of indices by integer keys, in linear time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

namespace cannery {

// An integer that sorts as `value` does. NaNs go to the ends.
inline uint32_t SortKey(float value) {
  int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits ^ (bits >> 31 | INT32_MIN);
}

inline std::vector<int32_t> Indices(int64_t count) {
  std::vector<int32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Sorts `indices`, which are not empty, by keys[index]. The narrower the keys' range, the fewer passes it
// takes.
template <class Key>
void RadixSort(std::vector<int32_t>& indices, const Key* keys) {
  constexpr int kDigitBits = 11;
  const auto [smallest, largest] = std::minmax_element(keys, keys + indices.size());
  const uint64_t base = *smallest, range = *largest - base;
  std::vector<int32_t> sorted(indices.size());
  for (int shift = 0; shift < 64 && range >> shift != 0; shift += kDigitBits) {
    std::array<int32_t, 1 << kDigitBits> starts = {};
    const auto digit = [&](size_t index) { return ((keys[index] - base) >> shift) % starts.size(); };
    for (size_t index = 0; index < indices.size(); ++index) ++starts[digit(index)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (int32_t index : indices) sorted[starts[digit(index)]++] = index;
    indices.swap(sorted);
  }
}

}  // namespace cannery

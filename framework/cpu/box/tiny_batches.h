// A batch of few pairs is not worth culling, and one of its rows would leave most lanes empty. So the pairs
// of many such batches are laid end to end, and all are measured.
#pragma once

#include "measurer.h"
#include "pair_tiles.h"

namespace cannery {

constexpr int64_t kMaxTinyPairs = 256;    // In one batch.
constexpr int64_t kMaxChunkPairs = 2048;  // In the batches that are measured together.

template <class T>
bool HasTinyBatches(const ShapeList<T>& a, const ShapeList<T>& b) {
  return a.count > 0 && b.count > 0 && a.count <= kMaxTinyPairs / b.count;
}

// Calls work(batches, measure) for chunks of consecutive batches. measure(out) writes their matrices.
template <class T, class Formula, class Work>
void ForEachChunkOfBatches(const Measurer<T, Formula>& measurer, const ShapeList<T>& a, const ShapeList<T>& b,
                           int threads, const Work& work) {
  constexpr int kChunksPerTask = 64;
  const int rows = a.count, columns = b.count;
  const int64_t chunk = std::min<int64_t>(
      a.batches, std::min<int>(kMaxChunkPairs / (rows * columns), kMaxTinyPairs / std::max(rows, columns)));
  const auto run = [&](int64_t begin, int64_t end) {
    typename Measurer<T, Formula>::ShapesA of_a(measurer.formula().a_shape(), chunk * rows);
    typename Measurer<T, Formula>::ShapesB of_b(measurer.formula().b_shape(), chunk * columns);
    for (int64_t first = begin; first < end; first += chunk) {
      const Span batches = {first, std::min(chunk, end - first)};
      of_a.PrepareWithoutBounds(a.From(first), batches.count * rows);
      of_b.PrepareWithoutBounds(b.From(first), batches.count * columns);
      work(batches, [&](T* out) { measurer.Batches(out, of_a, rows, of_b, columns); });
    }
  };
  if (a.batches == chunk) return run(0, a.batches);
  ParallelFor(threads, a.batches, kChunksPerTask * chunk, run);
}

}  // namespace cannery

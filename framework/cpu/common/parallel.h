// Threads for the CPU backend. They live for one call, so a forked child inherits no pool.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <vector>

namespace cannery {

// Calls work(begin, end) for consecutive pieces of [0, count), each `grain` long but for the last. The pieces
// are the same for any number of threads. A thread takes about 30 us to start: make a piece worth more.
template <class Work>
void ParallelFor(int threads, int64_t count, int64_t grain, const Work& work) {
  const int64_t pieces = (count + grain - 1) / grain;
  std::atomic<int64_t> next_piece{0};
  const auto drain = [&] {
    for (int64_t piece = next_piece++; piece < pieces; piece = next_piece++) {
      work(piece * grain, std::min(count, (piece + 1) * grain));
    }
  };
  std::vector<std::future<void>> helpers;
  for (int64_t helper = 1; helper < std::min<int64_t>(threads, pieces); ++helper) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace cannery

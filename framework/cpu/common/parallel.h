// Threads for the CPU backend. They live for one call, so a forked child inherits no pool.
#pragma once

#include <cstdint>
#include <functional>

namespace cannery {

void RunPieces(int threads, int64_t count, int64_t grain, const std::function<void(int64_t, int64_t)>& work);

// Calls work(begin, end) for consecutive pieces of [0, count), each `grain` long but for the last. The pieces
// are the same for any number of threads. A thread takes about 30 us to start: make a piece worth more.
template <class Work>
void ParallelFor(int threads, int64_t count, int64_t grain, const Work& work) {
  RunPieces(threads, count, grain, std::cref(work));
}

}  // namespace cannery

#include "parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "interruption.h"
#include "op_kernel/common/sizes.h"

namespace cannery {

void RunPieces(int threads, int64_t count, int64_t grain, const std::function<void(int64_t, int64_t)>& work) {
  const int64_t pieces = CeilDiv(count, grain);
  std::atomic<int64_t> next_piece{0};
  Interruption* const interruption = Interruption::current;
  const auto drain = [&] {
    Interruption::current = interruption;
    for (int64_t piece = next_piece++; piece < pieces; piece = next_piece++) {
      if (piece > 0) StopIfInterrupted();
      work(piece * grain, std::min(count, (piece + 1) * grain));
    }
  };
  std::vector<std::future<void>> helpers;
  for (int64_t helper = 1; helper < std::min<int64_t>(threads, pieces); ++helper) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  const std::chrono::milliseconds patience(Interruption::kMillisecondsBetweenQuestions);
  for (std::future<void>& helper : helpers) {
    while (helper.wait_for(patience) != std::future_status::ready) StopIfInterrupted();
    helper.get();
  }
}

}  // namespace cannery

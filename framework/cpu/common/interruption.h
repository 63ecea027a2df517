// Lets Ctrl-C stop a long call on the CPU.
#pragma once

#include <time.h>

#include <atomic>
#include <thread>

#include "invocation.h"

namespace cannery {

// Thrown through the work of every thread once the caller wants to stop.
struct Interrupted {};

// Shared by the threads of one call.
class Interruption {
 public:
  explicit Interruption(Invocation& invocation) : invocation_(invocation) {}

  // The call that this thread works for, if any.
  static inline thread_local Interruption* current = nullptr;

  static constexpr int64_t kMillisecondsBetweenQuestions = 50;

  void Poll() {
    if (!stopped_ && std::this_thread::get_id() == caller_ && Milliseconds() >= next_question_) {
      stopped_ = !invocation_.may_continue(&invocation_);
      next_question_ = Milliseconds() + kMillisecondsBetweenQuestions;
    }
    if (stopped_) throw Interrupted();
  }

 private:
  // The coarse clock takes a few nanoseconds to read.
  static int64_t Milliseconds() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
  }

  Invocation& invocation_;
  const std::thread::id caller_ = std::this_thread::get_id();
  int64_t next_question_ = Milliseconds() + kMillisecondsBetweenQuestions;
  std::atomic<bool> stopped_{false};
};

// ParallelFor calls this between tasks. A task that can take more than a fraction of a second calls it too.
inline void StopIfInterrupted() {
  if (Interruption::current != nullptr) Interruption::current->Poll();
}

}  // namespace cannery

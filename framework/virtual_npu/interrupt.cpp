#include "interrupt.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

namespace cannery::npu {
namespace {

std::atomic<uint64_t> interrupt_count{0};
std::atomic<void (*)(int)> next_handler{nullptr};
thread_local uint64_t count_when_queued = 0;

void CountInterrupt(int signal_number) {
  // The next handler may have been installed over this one, and call it back.
  static std::atomic<bool> passing_on{false};
  if (passing_on.exchange(true)) return;
  ++interrupt_count;
  next_handler.load()(signal_number);
  passing_on = false;
}

}  // namespace

void WatchForInterrupts() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  struct sigaction action;
  sigaction(SIGINT, nullptr, &action);
  const auto handler = action.sa_handler;
  const bool is_plain_function = !(action.sa_flags & SA_SIGINFO) && handler != SIG_DFL && handler != SIG_IGN;
  if (!is_plain_function || handler == CountInterrupt) return;
  next_handler = handler;
  action.sa_handler = CountInterrupt;
  sigaction(SIGINT, &action, nullptr);
}

uint64_t InterruptCount() { return interrupt_count; }

Task NoticingInterrupts(Task task) {
  return [task = std::move(task), count = InterruptCount()] {
    count_when_queued = count;
    return task();
  };
}

bool Interrupted() { return InterruptCount() != count_when_queued; }

bool OnMainThread() { return syscall(SYS_gettid) == getpid(); }

}  // namespace cannery::npu

#include "machine/traps.h"

#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

#include <mutex>

namespace cannery::sim {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

std::mutex guards_mutex;
int guards = 0;
void (*trap_handler)(const Trap&) = nullptr;
struct sigaction earlier_actions[NSIG];

// A child must not be forked while another thread holds the mutex.
const int fork_handlers =
    pthread_atfork([] { guards_mutex.lock(); }, [] { guards_mutex.unlock(); }, [] { guards_mutex.unlock(); });

const char* ReasonOf(int signal) {
  // cannery.sim.compile puts an instruction that raises this signal into each empty, endless loop.
#ifdef __aarch64__
  constexpr int kEndlessLoop = SIGILL;
#else
  constexpr int kEndlessLoop = SIGTRAP;
#endif
  if (signal == kEndlessLoop) return "a loop that starts at or after this line never ends";
  if (signal == SIGFPE) return "the quotient of two integers does not fit their type";
  if (signal == SIGILL || signal == SIGTRAP) return "the kernel reaches a trap";
  return "the kernel writes to a constant, or follows a pointer that leads nowhere";
}

void OnSignal(int signal, siginfo_t* info, void* context) {
  const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  const uintptr_t instruction = registers.pc, frame = registers.regs[29];
#else
  const uintptr_t instruction = registers.gregs[REG_RIP], frame = registers.gregs[REG_RBP];
#endif
  const bool was_sent = info->si_code <= 0;
  if (!was_sent) trap_handler({ReasonOf(signal), instruction, reinterpret_cast<void*>(frame)});
  // After the return the instruction runs again, and faults again.
  sigaction(signal, &earlier_actions[signal], nullptr);
  if (was_sent || signal == SIGTRAP) raise(signal);
}

}  // namespace

TrapGuard::TrapGuard(void (*handler)(const Trap&)) {
  const std::lock_guard<std::mutex> lock(guards_mutex);
  if (guards++ != 0) return;
  trap_handler = handler;
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : kSignals) sigaction(signal, &action, &earlier_actions[signal]);
}

TrapGuard::~TrapGuard() {
  const std::lock_guard<std::mutex> lock(guards_mutex);
  if (--guards != 0) return;
  for (const int signal : kSignals) sigaction(signal, &earlier_actions[signal], nullptr);
}

}  // namespace cannery::sim

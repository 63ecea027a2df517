// What host code can reach of the call that this thread is planning.
#pragma once

#include <csetjmp>
#include <cstdlib>

#include "cann/types.h"

namespace fe {
class PlatFormInfos;
}

namespace cannery {
namespace host {

struct RunningCall {
  fe::PlatFormInfos* platform = nullptr;
  std::jmp_buf* escape = nullptr;
  std::string errors;  // A callback can return only a code, so the planner tells the user what it logged.
};

// Hidden, so that each library of operators has its own.
__attribute__((visibility("hidden"))) inline RunningCall& ThisCall() {
  static thread_local RunningCall call;
  return call;
}

inline void LogError(const std::string& message) {
  std::string& errors = ThisCall().errors;
  errors += (errors.empty() ? "" : "\n") + message;
}

// Ends the running callback at once. Its destructors do not run.
[[noreturn]] inline void Abandon(const char* reason) {
  LogError(reason);
  if (ThisCall().escape != nullptr) std::longjmp(*ThisCall().escape, 1);
  std::fprintf(stderr, "%s\n", reason);
  std::abort();
}

}  // namespace host
}  // namespace cannery

// The setting of the test kernels: one GM argument of three pages, mirrored in UB as a, b and d.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kPageBytes = 4096;

template <HardEvent kEvent>
__aicore__ inline void Sync() {
  SetFlag<kEvent>(EVENT_ID5);
  WaitFlag<kEvent>(EVENT_ID5);
}

class Workbench {
 public:
  __aicore__ inline explicit Workbench(GM_ADDR memory) : memory_(memory) {
    for (TBuf<>& page : pages_) pipe.InitBuffer(page, kPageBytes);
  }

  template <typename T>
  __aicore__ inline LocalTensor<T> Ub(int page) {
    return pages_[page].Get<T>();
  }

  template <typename T>
  __aicore__ inline GlobalTensor<T> Gm(int page) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(memory_ + page * kPageBytes));
    return tensor;
  }

  __aicore__ inline __attribute__((noipa)) void LoadAll() {
    for (int page = 0; page < 3; ++page) DataCopy(Ub<uint8_t>(page), Gm<uint8_t>(page), kPageBytes);
    PipeBarrier<PIPE_ALL>();
  }

  __aicore__ inline __attribute__((noipa)) void StoreLast() {
    PipeBarrier<PIPE_ALL>();
    DataCopy(Gm<uint8_t>(2), Ub<uint8_t>(2), kPageBytes);
  }

  TPipe pipe;

 private:
  GM_ADDR memory_;
  TBuf<> pages_[3];
};

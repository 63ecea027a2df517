// TPipe, which hands out UB and event ids, and the buffers and queues that it fills.
#pragma once

#include "sync.h"

namespace AscendC {

template <TPosition kPosition = TPosition::LCM>
class TBuf {
 public:
  template <typename T>
  LocalTensor<T> Get() {
    return LocalTensor<T>(whole_);
  }

  template <typename T>
  LocalTensor<T> Get(uint32_t size) {
    return GetWithOffset<T>(size, 0);
  }

  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t size, uint32_t byte_offset) {
    return LocalTensor<T>(sim::SliceBuffer(whole_, byte_offset, size * sizeof(T)));
  }

 private:
  friend class TPipe;
  sim::UbRef whole_;
};

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig = 0>
class TQueBind {
  static_assert(kDepth > 0, "the simulator has no in-place queues (depth 0)");

 public:
  template <typename T>
  LocalTensor<T> AllocTensor() {
    return LocalTensor<T>(sim::Allocate(id_));
  }

  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<kFrom, kTo, T>(tensor);
  }

  template <TPosition kSource, TPosition kTarget, typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    sim::Enqueue(id_, tensor.SimRef(), Producer(kSource, kTarget), Consumer(kSource, kTarget));
    return true;
  }

  template <typename T>
  LocalTensor<T> DeQue() {
    return DeQue<kFrom, kTo, T>();
  }

  template <TPosition kSource, TPosition kTarget, typename T>
  LocalTensor<T> DeQue() {
    return LocalTensor<T>(sim::Dequeue(id_, Producer(kSource, kTarget), Consumer(kSource, kTarget)));
  }

  template <typename T>
  void FreeTensor(LocalTensor<T>& tensor) {
    sim::Release(id_, tensor.SimRef());
  }

  void FreeAllEvent() { sim::DrainQueue(id_); }
  bool HasIdleBuffer() { return sim::InspectQueue(id_).free > 0; }
  bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
  bool VacantInQue() { return GetTensorCountInQue() < kDepth; }
  int32_t GetTensorCountInQue() { return sim::InspectQueue(id_).queued; }

 private:
  friend class TPipe;

  // A queue from UB to UB joins the two copy pipes and leaves the vector pipe out.
  static constexpr sim::Pipe Producer(TPosition, TPosition to) {
    return to == TPosition::GM ? sim::kVector : sim::kMte2;
  }
  static constexpr sim::Pipe Consumer(TPosition from, TPosition) {
    return from == TPosition::GM ? sim::kVector : sim::kMte3;
  }

  int32_t id_ = -1;
};

template <TPosition kPosition, int32_t kDepth, auto kConfig = 0>
class TQue : public TQueBind<kPosition == TPosition::VECIN ? TPosition::GM : kPosition,
                             kPosition == TPosition::VECOUT ? TPosition::GM : kPosition, kDepth, kConfig> {};

class TPipe {
 public:
  TPipe() { sim::OpenPipe(this); }
  TPipe(const TPipe&) = delete;
  ~TPipe() { Destroy(); }

  template <TPosition kPosition>
  bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes) {
    buffer.whole_ = sim::NewBuffer(bytes);
    return true;
  }

  template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig>
  bool InitBuffer(TQueBind<kFrom, kTo, kDepth, kConfig>& queue, uint8_t buffers, uint32_t bytes) {
    queue.id_ = sim::NewQueue(queue.Producer(kFrom, kTo), queue.Consumer(kFrom, kTo), kDepth, buffers, bytes);
    return true;
  }

  template <HardEvent kEvent>
  TEventID AllocEventID() {
    return sim::NextEventId(sim::Setter(kEvent), sim::Waiter(kEvent), true);
  }

  template <HardEvent kEvent>
  void ReleaseEventID(TEventID id) {
    sim::ReleaseEventId(sim::Setter(kEvent), sim::Waiter(kEvent), id);
  }

  template <HardEvent kEvent>
  TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }

  TEventID FetchEventID(HardEvent event) {
    return sim::NextEventId(sim::Setter(event), sim::Waiter(event), false);
  }

  void Reset() { sim::ResetPipe(); }
  void Destroy() { sim::ClosePipe(this); }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(cannery::sim::CurrentPipe()); }

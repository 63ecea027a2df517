// TPipe, which hands out UB and event ids, and the buffers and queues that it fills.
#pragma once

#include "sync.h"

namespace AscendC {

// The simulator needs none of these settings.
struct TQueConfig {
  bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
  uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition kPosition = TPosition::LCM>
class TBuf {
  static_assert(kPosition >= TPosition::VECIN, "the cube is not simulated");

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
    return LocalTensor<T>(sim::SliceBuffer(whole_, byte_offset, sim::BytesFor<T>(size)));
  }

  // A TBuf can stand in for a queue, but orders nothing.
  template <typename T>
  LocalTensor<T> AllocTensor() {
    return Get<T>();
  }
  template <typename T>
  LocalTensor<T> DeQue() {
    return Get<T>();
  }
  template <typename T>
  void EnQue(const LocalTensor<T>&) {}
  template <typename T>
  void FreeTensor(LocalTensor<T>&) {}

 private:
  template <typename>
  friend class SimBufferSource;
  sim::UbRef whole_;
};

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig = 0>
class TQueBind {
  static_assert((kFrom == TPosition::GM || kFrom >= TPosition::VECIN) &&
                    (kTo == TPosition::GM || kTo >= TPosition::VECIN),
                "the cube is not simulated");

 public:
  template <typename T>
  LocalTensor<T> AllocTensor() {
    static_assert(kDepth > 0, "a queue of depth 0 takes the tensor as an argument of AllocTensor");
    return LocalTensor<T>(sim::Allocate(id_));
  }

  template <typename T>
  void AllocTensor(LocalTensor<T>& tensor) {
    static_assert(kDepth == 0, "only a queue of depth 0 takes the tensor as an argument of AllocTensor");
    tensor = LocalTensor<T>(sim::Allocate(id_));
  }

  template <typename T>
  void DeQue(LocalTensor<T>& tensor) {
    static_assert(kDepth == 0, "only a queue of depth 0 takes the tensor as an argument of DeQue");
    sim::DequeueInPlace(id_, tensor.SimRef());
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
    static_assert(kDepth > 0, "a queue of depth 0 takes the tensor as an argument of DeQue");
    return LocalTensor<T>(sim::Dequeue(id_, Producer(kSource, kTarget), Consumer(kSource, kTarget)));
  }

  template <typename T>
  void FreeTensor(LocalTensor<T>& tensor) {
    sim::Release(id_, tensor.SimRef());
  }

  // The older forms, which name a buffer by its handle.
  TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }
  bool EnQue(TBufHandle handle) { return EnQue(LocalTensor<uint8_t>(BufferOf(handle))); }
  void FreeBuffer(TBufHandle handle) { sim::Release(id_, BufferOf(handle)); }

  void FreeAllEvent() { sim::DrainQueue(id_); }
  bool HasIdleBuffer() { return sim::InspectQueue(id_).free > 0; }
  bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
  bool VacantInQue() { return GetTensorCountInQue() < kDepth; }
  int32_t GetTensorCountInQue() { return sim::InspectQueue(id_).queued; }

 private:
  template <typename>
  friend class SimBufferSource;

  static sim::UbRef BufferOf(TBufHandle handle) { return {0, 0, static_cast<int32_t>((intptr_t)handle - 1)}; }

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

// What TPipe and TBufPool share.
template <typename Self>
class SimBufferSource {
 public:
  template <TPosition kPosition>
  bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes) {
    buffer.whole_ = sim::NewBuffer(Pool(), bytes);
    return true;
  }

  template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig>
  bool InitBuffer(TQueBind<kFrom, kTo, kDepth, kConfig>& queue, uint8_t buffers, uint32_t bytes) {
    queue.id_ = sim::NewQueue(Pool(), queue.Producer(kFrom, kTo), queue.Consumer(kFrom, kTo),
                              kDepth ? kDepth : buffers, buffers, bytes);
    return true;
  }

  template <typename Part>
  bool InitBufPool(Part& part, uint32_t bytes) {
    sim::NewPool(Pool(), *part.SimPool(), bytes, nullptr);
    return true;
  }

  template <typename Part, typename Shared>
  bool InitBufPool(Part& part, uint32_t bytes, Shared& shared) {
    sim::NewPool(Pool(), *part.SimPool(), bytes, shared.SimPool());
    return true;
  }

 private:
  sim::Pool* Pool() { return static_cast<Self*>(this)->SimPool(); }
};

template <TPosition kPosition, uint32_t kMaxBuffers = 4>
class TBufPool : public SimBufferSource<TBufPool<kPosition, kMaxBuffers>> {
  static_assert(kPosition >= TPosition::VECIN, "the cube is not simulated");

 public:
  ~TBufPool() { Reset(); }

  void Reset() { sim::ResetPool(pool_); }
  sim::Pool* SimPool() { return &pool_; }

 private:
  sim::Pool pool_ = {kMaxBuffers};
};

class TPipe : public SimBufferSource<TPipe> {
 public:
  TPipe() { sim::OpenPipe(this); }
  TPipe(const TPipe&) = delete;
  ~TPipe() { Destroy(); }

  void Init() {
    Destroy();
    sim::OpenPipe(this);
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

  static sim::Pool* SimPool() { return nullptr; }
};

// The tensor is all of UB that the TPipe has not given out.
template <typename T, TPosition kPosition>
bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = LocalTensor<T>(sim::FreeUb());
  return true;
}

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF };

// For kernels without a TPipe. It does not round sizes up.
template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
  static_assert(kMemory == Hardware::UB, "the cube is not simulated");

 public:
  template <typename T>
  LocalTensor<T> Alloc(uint32_t size) {
    return LocalTensor<T>(sim::PlaceBuffer(next_, sim::BytesFor<T>(size)));
  }
  template <typename T, uint32_t kSize>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kSize);
  }
  template <TPosition kPosition, typename T>
  LocalTensor<T> Alloc(uint32_t size) {
    return Alloc<T>(size);
  }
  template <TPosition kPosition, typename T, uint32_t kSize>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kSize);
  }

  uint32_t GetCurAddr() const { return next_; }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC

#define EXTERN_IMPL_BUFPOOL(...) \
  static_assert(false, "EXTERN_IMPL_BUFPOOL exists in AscendC, but is not simulated")

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(cannery::sim::CurrentPipe()); }

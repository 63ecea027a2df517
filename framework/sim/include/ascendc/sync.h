// Ordering between the pipes of a core, and between cores.
#pragma once

#include "tensor.h"

// The last three are the cube's.
enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_M, PIPE_MTE1, PIPE_FIX };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

using TEventID = int8_t;

// The first hexadecimal digit is the pipe that sets the flag, the second the pipe that waits.
enum class HardEvent : uint8_t {
  // clang-format off
  S_V = 0x01, S_MTE2 = 0x02, S_MTE3 = 0x03,
  V_S = 0x10, V_V = 0x11, V_MTE2 = 0x12, V_MTE3 = 0x13,
  MTE2_S = 0x20, MTE2_V = 0x21, MTE2_MTE3 = 0x23,
  MTE3_S = 0x30, MTE3_V = 0x31, MTE3_MTE2 = 0x32,
  // The cube's.
  MTE2_MTE1 = 0x80, MTE1_MTE2, MTE1_M, M_MTE1, M_V, V_M, MTE3_MTE1, MTE1_MTE3, MTE1_V, MTE2_M, M_MTE2, V_MTE1,
  M_FIX, FIX_M, MTE2_FIX, FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX,
  // clang-format on
};

}  // namespace AscendC

namespace cannery::sim {

constexpr Pipe Setter(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<int>(event) >> 4); }
constexpr Pipe Waiter(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<int>(event) & 15); }

}  // namespace cannery::sim

namespace AscendC {

template <HardEvent kEvent>
void SetFlag(int32_t id) {
  static_assert(kEvent < HardEvent::MTE2_MTE1, "the cube is not simulated");
  if constexpr (kEvent == HardEvent::V_V)
    sim::Barrier(sim::kVector);
  else
    sim::RaiseFlag(sim::Setter(kEvent), sim::Waiter(kEvent), id);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id) {
  static_assert(kEvent < HardEvent::MTE2_MTE1, "the cube is not simulated");
  if constexpr (kEvent != HardEvent::V_V) sim::AwaitFlag(sim::Setter(kEvent), sim::Waiter(kEvent), id);
}

template <pipe_t kFrom, pipe_t kTo>
class TQueSync {
  static_assert(kFrom != kTo && kFrom < PIPE_ALL && kTo < PIPE_ALL,
                "TQueSync joins two pipes of the vector core");

 public:
  void SetFlag(TEventID id) { sim::RaiseFlag(sim::Pipe(kFrom), sim::Pipe(kTo), id); }
  void WaitFlag(TEventID id) { sim::AwaitFlag(sim::Pipe(kFrom), sim::Pipe(kTo), id); }
};

using MutexID = uint8_t;

// Before the 950, these calls compile to nothing.
class Mutex {
 public:
  template <pipe_t kPipe>
  static void Lock(MutexID id) {
    static_assert(kPipe < PIPE_ALL, "a mutex is locked for one pipe of the vector core");
    if (sim::kIs950) sim::LockMutex(sim::Pipe(kPipe), id);
  }

  template <pipe_t kPipe>
  static void Unlock(MutexID id) {
    static_assert(kPipe < PIPE_ALL, "a mutex is locked for one pipe of the vector core");
    if (sim::kIs950) sim::UnlockMutex(sim::Pipe(kPipe), id);
  }
};

inline MutexID AllocMutexID() { return sim::kIs950 ? sim::AllocateMutex() : 0; }
inline void ReleaseMutexID(MutexID id) {
  if (sim::kIs950) sim::ReleaseMutex(id);
}

template <pipe_t kPipe>
void PipeBarrier() {
  static_assert(kPipe != PIPE_S, "there is no barrier on PIPE_S: the scalar unit keeps its own order");
  static_assert(kPipe <= PIPE_ALL, "the cube is not simulated");
  sim::Barrier(static_cast<sim::Pipe>(kPipe));
}

template <bool kVectorCoresOnly = true>
void SyncAll() {
  static_assert(kVectorCoresOnly, "the cube is not simulated");
  static_assert(!kVectorCoresOnly || !sim::kIs310p,
                "this chip has only the form of SyncAll that takes workspaces");
  sim::SyncCores();
}

template <bool kVectorCoresOnly = true>
void SyncAll(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& scratch, int32_t cores = 0) {
  static_assert(kVectorCoresOnly, "the cube is not simulated");
  sim::SyncCoresThrough(counters.SimData(), scratch.SimRef(), cores);
}

template <bool kVectorCoresOnly = true>
void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block,
           int32_t event) {
  sim::PassToken("IBSet", workspace.SimData(), scratch.SimRef(), block, event, 0, 1);
}

template <bool kVectorCoresOnly = true>
void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block,
            int32_t event) {
  sim::PassToken("IBWait", workspace.SimData(), scratch.SimRef(), block, event, 1, 0);
}

inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>& scratch) {
  sim::StartTurns(workspace.SimData(), scratch.SimRef());
}
inline void WaitPreBlock(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>& scratch) {
  sim::AwaitTurn(workspace.SimData(), scratch.SimRef());
}
inline void NotifyNextBlock(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>& scratch) {
  sim::EndTurn(workspace.SimData(), scratch.SimRef());
}

// Mode 0 is among all vector cores. The other modes need cube cores in the launch.
template <uint8_t kMode, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t id) {
  static_assert(kMode == 0 && kPipe <= PIPE_ALL, "the cube is not simulated");
  static_assert(!sim::kIs310p && kPipe != PIPE_S && kPipe != PIPE_ALL,
                "this chip has no CrossCoreSetFlag on this pipe");
  sim::RaiseCoreFlag(sim::Pipe(kPipe), id);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  sim::AwaitCoreFlag(id);
}

// These two act only among the parts of a SuperKernel.
template <pipe_t kVectorPipe = PIPE_MTE3, pipe_t kCubePipe = PIPE_FIX>
void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

// It only keeps the compiler from moving accesses past it.
inline void Barrier() {}

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

// The simulated scalar unit finishes each access before it starts the next.
template <MemDsbT kMemory>
void DataSyncBarrier() {
  static_assert(!sim::kIs310p || kMemory != kMemory, "this chip has no DataSyncBarrier");
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine kLines, DcciDst kMemory = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  sim::FlushDataCache(kLines == CacheLine::SINGLE_CACHE_LINE ? tensor.SimData() : nullptr);
}

}  // namespace AscendC

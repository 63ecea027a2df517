// Ordering between the pipes of a core, and between cores.
#pragma once

#include "tensor.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };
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
  sim::RaiseFlag(sim::Setter(kEvent), sim::Waiter(kEvent), id);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id) {
  sim::AwaitFlag(sim::Setter(kEvent), sim::Waiter(kEvent), id);
}

template <pipe_t kPipe>
void PipeBarrier() {
  static_assert(kPipe != PIPE_S, "there is no barrier on PIPE_S: the scalar unit keeps its own order");
  sim::Barrier(static_cast<sim::Pipe>(kPipe));
}

template <bool kVectorCoresOnly = true>
void SyncAll() {
  static_assert(
      kVectorCoresOnly && !sim::kIs310p,
      "this chip has only the form of SyncAll that takes workspaces, or the kernel asks for cube cores");
  sim::SyncCores();
}

template <bool kVectorCoresOnly = true>
void SyncAll(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& scratch, int32_t cores = 0) {
  static_assert(kVectorCoresOnly, "the simulator has no cube cores");
  sim::SyncCoresThrough(counters.SimData(), scratch.SimRef(), cores);
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_OUT = 2 };

template <typename T, CacheLine kLines, DcciDst kMemory = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  sim::FlushDataCache(kLines == CacheLine::SINGLE_CACHE_LINE ? tensor.SimData() : nullptr);
}

}  // namespace AscendC

// One step of the stream that the checks and the cycle model both watch.
#pragma once

#include <cstdint>
#include <vector>

#include "ascendc/instructions.h"
#include "base/gm_span.h"
#include "base/sites.h"

namespace cannery::sim {

constexpr const char* kPipeNames[kPipeCount] = {"S", "V", "MTE2", "MTE3"};

// Bytes of UB.
struct Span {
  uint32_t begin, end;
};

// In core cycles.
struct Cost {
  double issue = 0;          // of the scalar unit
  double busy = 0;           // until the pipe can start another instruction
  double latency = 0;        // from then until the result can be used
  double memory = 0;         // of the core's share of the chip's bandwidth
  double shared_memory = 0;  // the same if other cores use these very bytes
};

struct Instruction {
  Pipe pipe = kScalar;
  Site site = kNoSite;
  std::vector<Span> reads, writes;
  std::vector<GmSpan> gm_reads, gm_writes;
  bool atomic = false;
  bool writes_zeros = false;
  bool bypasses_cache = false;  // of the scalar unit
  Cost cost;
};

}  // namespace cannery::sim

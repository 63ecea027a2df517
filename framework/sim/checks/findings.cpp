#include "checks/findings.h"

namespace cannery::sim {

RuleText TextOf(Rule rule) {
  switch (rule) {
    case Rule::kUbOverflow:
      return {"ub-overflow", "Use smaller tiles, sized from the chip's UB less the API's 8 KiB of scratch."};
    case Rule::kUbBounds:
      return {"ub-bounds", "Check the count, strides and offset against the size given to InitBuffer."};
    case Rule::kGmBounds:
      return {"gm-bounds",
              "Check the offset, and move a tail with DataCopyPad so that it is not rounded up."};
    case Rule::kAlignment:
      return {"alignment", "Start UB operands on 32 bytes, and GM addresses and offsets on an element."};
    case Rule::kParameter:
      return {"parameter", "Keep the argument in its documented range, splitting the call if need be."};
    case Rule::kPartialLength:
      return {"partial-length", "Round the length up: the device silently skips the remainder."};
    case Rule::kOverlap:
      return {"operand-overlap", "Give the result its own buffer."};
    case Rule::kUnwritten:
      return {"unwritten-ub", "Write these lanes first, or keep them out of the result."};
    case Rule::kPipeHazard:
      return {"pipe-hazard", "Pass the tensor through a queue, or put SetFlag and WaitFlag between the two."};
    case Rule::kCopyHazard:
      return {"copy-hazard", "Put a PipeBarrier for that pipe between the two copies."};
    case Rule::kDeadlock:
      return {"deadlock", "Give every wait its partner: an earlier SetFlag, or a SyncAll on every core."};
    case Rule::kFlagReused:
      return {"flag-reused", "Wait before setting again, or take a second id with AllocEventID."};
    case Rule::kFlagLeft:
      return {"flag-left-set",
              "Wait for every flag before the kernel ends: a leftover harms the next kernel."};
    case Rule::kEventId:
      return {"event-id",
              "Use ids 0 to 5 from FetchEventID or AllocEventID, and release those you allocate."};
    case Rule::kQueue:
      return {"queue",
              "After InitBuffer, take each tensor through AllocTensor, EnQue, DeQue and FreeTensor."};
    case Rule::kUseAfterFree:
      return {"use-after-free", "Call FreeTensor or Reset only after the tensor's last use."};
    case Rule::kCoreRace:
      return {"core-race",
              "Give each core its own bytes, use an atomic mode, or put SyncAll between the two."};
    case Rule::kCacheLine:
      return {"shared-cache-line",
              "Give each core whole 64-byte lines, or write through UB with DataCopyPad."};
    case Rule::kStaleCache:
      return {"stale-cache", "Call DataCacheCleanAndInvalid after scalar writes and before scalar reads."};
    case Rule::kAtomicLeftOn:
      return {"atomic-left-on",
              "Call SetAtomicNone after the last atomic copy: the mode outlives the kernel."};
    case Rule::kSyncAll:
      return {"sync-all",
              "Launch at most one block a core, with a mixed task type or 32 zeroed bytes a core."};
    case Rule::kScalarFault:
      break;
  }
  return {"scalar-fault", "Check the values that reach this line, the tiling data above all."};
}

void Findings::Report(Rule rule, const std::string& message, Place earlier) {
  if (!collect_) Fail(rule, message, earlier);
  for (Finding& finding : findings_) {
    if (finding.rule == rule && finding.place.site == place.site) {
      ++finding.count;
      return;
    }
  }
  findings_.push_back({rule, message, place, earlier, 1});
}

void Findings::Fail(Rule rule, const std::string& message, Place earlier) {
  findings_.push_back({rule, message, place, earlier, 1});
  throw Halt{};
}

}  // namespace cannery::sim

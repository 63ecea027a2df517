// When a vector instruction may write where it reads.
#pragma once

#include "base/lanes.h"

namespace cannery::sim {

enum class Overlap : uint8_t {
  kNone,
  kInPlace,     // each repeat reads its own lanes before it writes them
  kPartial,     // one repeat reads and writes the same bytes as different lanes
  kFeedsLater,  // a repeat reads what an earlier one wrote
};

Overlap FindOverlap(const Stream& dst, const Stream& src);

}  // namespace cannery::sim

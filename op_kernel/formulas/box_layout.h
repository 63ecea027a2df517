// What the box formulas need to know about a call. For host and kernel.
#pragma once

#include <cstdint>

#include "../common/host_device.h"

namespace cannery {

struct BoxLayout {
  bool corners;    // Two opposite corners (xyxy, xyxyr, xyzxyzr) rather than a centre and sides.
  bool has_z;      // Seven columns rather than five.
  bool volume;     // The third dimension counts.
  bool bottom;     // z is the bottom of the box. Corner formats ignore this.
  bool clockwise;  // corner = centre + R(+angle) * local
  bool degrees;
  bool upright;        // Four columns, with no angle.
  bool quadrilateral;  // Four corners rather than a box. No other member counts then.
};

// A prepared footprint has this many fields. A corner format adds two, and so does a volume.
constexpr uint32_t kFootprintFields = 7;

constexpr uint32_t kQuadColumns = 8;
constexpr uint32_t kQuadFields = 11;

enum class Measure : uint32_t { kOverlap, kIou, kIof, kGiou, kDiou };

// Whether the measure is the IoU less a penalty, which makes it negative for boxes apart.
CANNERY_HOST_DEVICE bool HasPenalty(Measure measure) {
  return measure == Measure::kGiou || measure == Measure::kDiou;
}

}  // namespace cannery

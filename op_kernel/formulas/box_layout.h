// What the box formulas need to know about a call. For host and kernel.
#pragma once

#include <cstdint>

namespace cannery {

struct BoxLayout {
  bool corners;    // Two opposite corners (xyxyr, xyzxyzr) rather than a centre and sides.
  bool has_z;      // Seven columns rather than five.
  bool volume;     // The third dimension counts.
  bool bottom;     // z is the bottom of the box. Corner formats ignore this.
  bool clockwise;  // corner = centre + R(+angle) * local
  bool degrees;
};

// A prepared footprint has this many fields. A corner format adds two, and so does a volume.
constexpr uint32_t kFootprintFields = 7;

enum class Measure : uint32_t { kOverlap, kIou, kIof };

}  // namespace cannery

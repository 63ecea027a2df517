// Reads the attributes that the point operators share, for their tiling and their CPU paths.
#pragma once

#include "../boxes/box_call.h"

namespace cannery {

// Boxes that have a z are volumes.
template <class Call>
BoxLayout ContainerLayout(const Call& call) {
  BoxLayout layout = FootprintLayout(call);
  layout.volume = layout.has_z;
  layout.bottom = call.z_origin == decltype(call.z_origin)::kBottom;
  return layout;
}

}  // namespace cannery

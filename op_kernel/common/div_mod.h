// Integer division on the vector unit, which has none.
#pragma once

#include "float_range.h"
#include "sizes.h"
#include "tile.h"
#include "tile_types.h"

namespace cannery {

// Divides whole numbers that are held as floats. They are below 2^17, or below 2^22 if the divisor is a power
// of two. The remainder replaces `number`.
__aicore__ inline void DivMod(const TileVerbs<true>& v, const Tile<float>& quotient,
                              const Tile<float>& number, uint32_t divisor) {
  // With half the divisor subtracted first, rounding to nearest gives the floor.
  v.Adds(quotient, number, ToFloat(divisor - 1) * -0.5f);
  v.Muls(quotient, quotient, 1.0f / ToFloat(divisor));
  v.Adds(quotient, quotient, kRounder<float>);
  v.Adds(quotient, quotient, -kRounder<float>);
  v.Axpy(number, quotient, -ToFloat(divisor));
}

}  // namespace cannery

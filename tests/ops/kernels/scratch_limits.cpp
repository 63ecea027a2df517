// Each case fills a tile, and `excess` more lanes or tiles than it has. A comment names the line that does
// it.
#include "common/arena.h"
#include "common/copy.h"
#include "kernel_operator.h"

using namespace cannery;

extern "C" __global__ __aicore__ void scratch_limits(GM_ADDR request) {
  const uint32_t chosen = GlobalAt<int32_t>(request).GetValue(0),
                 excess = GlobalAt<int32_t>(request).GetValue(1);
  AscendC::TPipe pipe;
  Arena arena(pipe, 1024);
  Arena(pipe, 1024).Take(1024);  // No case reaches the end of UB.

  if (chosen == 0) {
    const Tile<int16_t> tile = arena.Take<int16_t>(64);
    AscendC::Duplicate(tile, int16_t{0}, 128 + excess);  // neighbour
  }
  if (chosen == 1) {
    arena.Take(1000);
    AscendC::Duplicate(arena.Take(24 + excess), 0.0f, 1);  // past the arena
  }
  if (chosen == 2) {
    Arena part = arena.TakeArena(64);
    AscendC::Duplicate(part.Take(64 + excess), 0.0f, 1);  // past a part of the arena
  }
  if (chosen == 3) {
    arena.Take(64).SetValue(63 + excess, 0.0f);  // scalar store
  }
  TileLanes v = arena.TakeLanes({2, 1}, 128);
  if (chosen == 4) {
    v.set_count(128 + excess);
    v.Fill(v.Even(), 0.0f);  // neighbouring temporary
  }
  if (chosen == 5) {
    for (uint32_t i = 0; i < 2 + excess; ++i) v.Fill(v.Even(), 0.0f);  // even budget
  }
  if (chosen == 6) {
    for (uint32_t i = 0; i < 1 + excess; ++i) v.Fill(v.Odd(), 0.0f);  // odd budget
  }
}

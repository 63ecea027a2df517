// The host's stand-ins for tile_types.h and tile.h. They hold no data, and record how far a layout reaches.
#pragma once

#include <cstdint>

#include "sizes.h"

namespace cannery {

// What a layout reaches when one of its tiles does not fit the tile that it is cut from.
constexpr uint64_t kNeverFits = UINT32_MAX;

template <class T>
struct Tile {
  uint64_t* peak;  // The end of the furthest tile so far, in bytes. All tiles of a layout share it.
  uint64_t begin, end;
};

template <class To, class From>
Tile<To> As(const Tile<From>& tile) {
  return {tile.peak, tile.begin, tile.end};
}

template <class T>
Tile<T> SubTile(const Tile<T>& tile, uint32_t first, uint32_t count) {
  const uint64_t begin = tile.begin + first * sizeof(T), end = begin + count * sizeof(T);
  *tile.peak = Max(*tile.peak, end <= tile.end ? end : kNeverFits);
  return {tile.peak, begin, end};
}

struct TileLanes {
  TileLanes() {}
  TileLanes(const Tile<float>& /*scratch*/, uint32_t /*even_tiles*/, uint32_t /*capacity*/) {}
};

}  // namespace cannery

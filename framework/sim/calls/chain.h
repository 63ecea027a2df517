// A run of instructions that is timed and checked as one, for the calls whose values the host computes.
#pragma once

#include "calls/expansion.h"

namespace cannery::sim {

// So many instructions of one kind, each followed by a barrier and free of bank conflicts.
struct Links {
  Op op;
  uint32_t count;
};

class Chain {
 public:
  explicit Chain(Core& core) : core_(core) {}

  void Append(Links links, uint32_t repeats, bool last_is_partial = false);
  // These two check the tensor, and return its bytes.
  Values Reads(const Tile& tile, uint64_t elements) { return Cover("src", tile, elements, reads_); }
  Values Writes(const Tile& tile, uint64_t elements) { return Cover("dst", tile, elements, writes_); }
  void Issue();

 private:
  Values Cover(const char* role, const Tile& tile, uint64_t elements, std::vector<Span>& spans);

  Core& core_;
  double cycles_ = 0;
  uint32_t instructions_ = 0;
  std::vector<Span> reads_, writes_;
};

}  // namespace cannery::sim

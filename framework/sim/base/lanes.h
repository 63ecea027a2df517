// Which lanes of which repeats a vector instruction covers, and where an operand keeps them.
#pragma once

#include <algorithm>

#include "base/instruction.h"
#include "base/values.h"

namespace cannery::sim {

struct Run {
  uint32_t begin, end;
};

// The active lanes of one repeat.
class Runs {
 public:
  static Runs First(uint32_t lanes);
  static Runs FromBits(uint64_t low, uint64_t high, uint32_t lanes);
  // The groups of `size` lanes that hold an active one.
  Runs Grouped(uint32_t size) const;

  const Run* begin() const { return runs_; }
  const Run* end() const { return runs_ + count_; }
  uint32_t Limit() const { return count_ ? runs_[count_ - 1].end : 0; }
  bool IsPrefix() const { return count_ == 1 && runs_[0].begin == 0; }

 private:
  void Append(Run run);

  uint32_t count_ = 0;
  Run runs_[64];
};

struct Lanes {
  static Lanes Whole(uint32_t per_repeat, uint32_t repeats) {
    return {per_repeat, repeats, Runs::First(per_repeat), Runs::First(per_repeat)};
  }
  static Lanes Counted(uint32_t per_repeat, uint32_t count) {
    return {per_repeat, CeilDiv(count, per_repeat), Runs::First(per_repeat),
            Runs::First((count - 1) % per_repeat + 1)};
  }

  const Runs& Of(uint32_t repeat) const { return repeat + 1 == repeats ? last : usual; }
  // Lanes are numbered through the repeats; this is one past the last active one.
  size_t Limit() const { return repeats ? size_t{repeats - 1} * per_repeat + last.Limit() : 0; }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
      for (const Run run : Of(repeat)) {
        for (uint32_t lane = run.begin; lane < run.end; ++lane) visit(size_t{repeat} * per_repeat + lane);
      }
    }
  }

  uint32_t per_repeat, repeats;
  Runs usual, last;
};

// An operand in UB. Calls compute on it packed, one repeat after another, whatever its strides.
struct Stream {
  uint32_t RepeatBytes() const { return CeilDiv(lanes->per_repeat * lane_bits, 8); }
  size_t PackedBytes() const { return size_t{RepeatBytes()} * lanes->repeats; }
  uint64_t AddressOf(uint32_t repeat, uint32_t byte) const {
    return ref.address + uint64_t{repeat} * repeat_stride + uint64_t{byte / kBlockBytes} * block_stride +
           byte % kBlockBytes;
  }
  bool IsPacked() const {
    return block_stride == kBlockBytes && lanes->last.IsPrefix() &&
           (lanes->repeats == 1 || (repeat_stride == RepeatBytes() && lanes->usual.IsPrefix() &&
                                    lanes->usual.Limit() == lanes->per_repeat));
  }

  // Calls visit(address, offset in the packed form, bytes) for each stretch of active lanes.
  template <typename Visit>
  void ForEachPieceOf(uint32_t repeat, Visit visit) const {
    const size_t packed = size_t{repeat} * RepeatBytes();
    for (const Run run : lanes->Of(repeat)) {
      const uint32_t end = CeilDiv(run.end * lane_bits, 8);
      for (uint32_t byte = run.begin * lane_bits / 8, next; byte < end; byte = next) {
        next = block_stride == kBlockBytes ? end : std::min(end, RoundUp(byte + 1, kBlockBytes));
        visit(AddressOf(repeat, byte), packed + byte, next - byte);
      }
    }
  }

  template <typename Visit>
  void ForEachPiece(Visit visit) const {
    if (IsPacked())
      return visit(
          AddressOf(0, 0), 0,
          size_t{RepeatBytes()} * (lanes->repeats - 1) + CeilDiv(lanes->last.Limit() * lane_bits, 8));
    for (uint32_t repeat = 0; repeat < lanes->repeats; ++repeat) ForEachPieceOf(repeat, visit);
  }

  const char* role;
  UbRef ref;
  const Lanes* lanes;
  uint32_t lane_bits;
  uint32_t block_stride, repeat_stride;  // in bytes
  Span hull = {};
};

}  // namespace cannery::sim

#include "model/banks.h"

#include <numeric>

namespace cannery::sim {
namespace {

constexpr uint32_t kMaxGroups = 16, kBankRowBits = 16;

// The blocks that one repeat reads, or writes.
class Accesses {
 public:
  explicit Accesses(uint32_t groups) : groups_(groups) {}

  void Add(const Stream& stream, uint32_t repeat) {
    const uint32_t blocks = CeilDiv(stream.lanes->Of(0).Limit() * stream.lane_bits, 8 * kBlockBytes);
    for (uint32_t i = 0; i < (stream.block_stride ? std::min(blocks, kRepeatBlocks) : 1); ++i) {
      const uint64_t address = stream.AddressOf(repeat, i * kBlockBytes);
      const uint32_t block = address / kBlockBytes, group = block & (groups_ - 1);
      // Two operands that name one block share the access.
      if (counts_[group] && last_block_[group] == block) continue;
      last_block_[group] = block;
      busiest = std::max<uint32_t>(busiest, ++counts_[group]);
      banks |= uint64_t{1} << ((address >> kBankRowBits) % 4 * kMaxGroups + group);
    }
  }

  uint32_t busiest = 1;
  uint64_t banks = 0;

 private:
  uint32_t groups_;
  uint8_t counts_[kMaxGroups] = {};
  uint32_t last_block_[kMaxGroups];
};

}  // namespace

double BankFactor(const Costs& costs, const Stream* dst, const Stream* const* sources, int source_count) {
  if (!dst && source_count == 0) return 1;
  // The conflicts repeat once every operand is back in the bank group in which it started.
  uint32_t step = dst ? std::gcd(kMaxGroups, dst->repeat_stride / kBlockBytes) : kMaxGroups;
  for (int i = 0; i < source_count; ++i) step = std::gcd(step, sources[i]->repeat_stride / kBlockBytes);
  const uint32_t repeats = (dst ? dst : sources[0])->lanes->repeats,
                 period = std::min(kMaxGroups / step, repeats);

  const auto reads_of = [&](uint32_t repeat) {
    Accesses reads(costs.bank_groups);
    for (int i = 0; i < source_count; ++i) reads.Add(*sources[i], repeat);
    return reads;
  };
  double total = 0;
  Accesses reads = reads_of(0);
  for (uint32_t repeat = 0; repeat < period; ++repeat) {
    const Accesses next_reads = reads_of(repeat + 1);
    Accesses writes(costs.bank_groups);
    if (dst) writes.Add(*dst, repeat);
    const uint32_t turns = std::max(CeilDiv(reads.busiest, costs.reads_per_group), writes.busiest);
    // A write can be put off by one repeat, so it only waits if it meets a read both times.
    const bool write_waits = repeats > 1 && (writes.banks & reads.banks) && (writes.banks & next_reads.banks);
    total += 1 + std::max((turns - 1) * costs.read_conflict, write_waits ? costs.read_write_conflict : 0);
    reads = next_reads;
  }
  return total / period;
}

}  // namespace cannery::sim

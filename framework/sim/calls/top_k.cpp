// TopK, which sorts each row with Sort32 and MrgSort and takes the first records apart.
#include <numeric>

#include "calls/chain.h"

namespace cannery::sim {

void TakeTop(const TopCall& call) {
  const Expansion steps(call.name);
  Core& core = steps.core;
  const Tile src = call.src, dst = call.dst, dst_indices = call.dst_indices;
  const uint32_t length = call.shape.pitch, count = call.count, runs = length / 32;
  core.CheckRange("inner", length, 32, call.is_small ? 32 : 4096);
  if (length % 32 != 0) core.findings.Fail(Rule::kParameter, "inner is no multiple of 32");
  core.CheckRange("n", call.shape.columns, 1, length);
  core.CheckRange("k", call.count, 1, call.shape.columns);
  core.CheckRange("outter", call.shape.rows, 0, core.ub.size());
  const bool has_indices = call.indices.kind == Operand::kTensor;
  const uint32_t work_bytes = length * ((call.is_small ? 8 : 16) + (has_indices ? 0 : 4));
  const Tile work = steps.Temporaries(call.temporaries, Type::kU8, work_bytes);

  // Short rows go through each instruction together.
  const uint32_t rows = call.is_small ? call.shape.rows : 1;
  const uint32_t value_pitch = call.is_small ? count : RoundUp(count, dst.per_block()),
                 index_pitch = call.is_small ? count : RoundUp(count, dst_indices.per_block());
  for (uint32_t first = 0; first < call.shape.rows; first += rows) {
    const View values(src[uint64_t{first} * length], length), indices(call.indices, length);
    Chain sort(core, {rows, count}), number(core, {rows, count});
    sort.Reads(values, {rows, length}).Clobbers(work, work_bytes);
    sort.Append({Op::kMuls, call.takes_largest ? 0u : 2u}, CeilDiv(rows * length, src.per_repeat()));
    sort.Append({Op::kSort32}, rows * runs);
    for (uint32_t merged = 1; merged < runs; merged *= 4) sort.Append({Op::kMergeSort}, runs);
    const uint32_t record_repeats = CeilDiv(8 * (call.is_small ? rows * length : count), kRepeatBytes);
    sort.Append({Op::kGatherMask}, record_repeats);
    number.Reads(indices, {rows, length}).Append({Op::kGatherMask}, record_repeats);

    // Equal values keep their order. One unwritten value leaves the order of its row unknown.
    std::vector<uint32_t> order(rows * length);
    std::vector<bool> is_unknown(rows);
    for (uint32_t row = 0; row < rows; ++row) {
      std::vector<float> keys(length);
      for (uint32_t lane = 0; lane < length; ++lane) {
        const Element element = sort.Get(values, row, lane);
        const float key = NumberOf(src.type, element) * (call.takes_largest ? 1 : -1);
        keys[lane] = key == key ? key : INFINITY;
        is_unknown[row] = is_unknown[row] || element.undefined;
      }
      const auto begin = order.begin() + row * length;
      std::iota(begin, begin + length, 0);
      std::stable_sort(begin, begin + length, [&](uint32_t a, uint32_t b) { return keys[a] > keys[b]; });
    }
    const bool is_finished =
        call.finished.kind == Operand::kTensor && steps.Load(Tile(call.finished)[first]).bits;
    sort.Fill(View(dst[uint64_t{first} * value_pitch], value_pitch), [&](uint32_t row, uint32_t rank) {
      return Element{sort.Get(values, row, order[row * length + rank]).bits, is_unknown[row]};
    });
    number.Fill(
        View(dst_indices[uint64_t{first} * index_pitch], index_pitch), [&](uint32_t row, uint32_t rank) {
          if (is_finished) return Element{call.shape.columns};
          const uint32_t lane = order[row * length + rank];
          const Element index = has_indices ? number.Get(indices, row, lane) : Element{row * length + lane};
          return Element{index.bits, index.undefined || is_unknown[row]};
        });
  }
}

}  // namespace cannery::sim

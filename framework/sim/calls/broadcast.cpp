// Broadcast. Its cost is that of the basic calls in asc-devkit's impl/adv_api/detail for the 910.
#include "calls/chain.h"

namespace cannery::sim {
namespace {

// Returns how many bytes of temporaries the steps need at least.
uint32_t PriceBroadcast(Core& core, Chain& chain, Matrix to, Matrix from, uint32_t element_bytes) {
  // Before the 950, 8-bit types are cast to half and back.
  const bool on_950 = core.Is(Architecture::k950), widens = element_bytes == 1 && !on_950;
  const uint32_t per_block = kBlockBytes / (element_bytes << widens), per_repeat = kRepeatBlocks * per_block;
  const uint64_t given = uint64_t{from.rows} * from.columns, total = uint64_t{to.rows} * to.columns;
  if (widens) {
    chain.Append({Op::kCast, 1}, CeilDiv(given, per_repeat));
    chain.Append({Op::kCast, 1}, CeilDiv(total, per_repeat));
  }
  if (given == 1 || given == total) {
    chain.Append({Op::kCopy, 1}, CeilDiv(total, per_repeat), total % per_repeat != 0);
    return 0;
  }
  if (from.rows == 1) {
    if (to.columns % per_block != 0 && core.Is(Architecture::k910))
      core.findings.Report(Rule::kAlignment, "the rows are no multiple of 32 bytes");
    chain.Append({Op::kCopy, 1}, 1);
    chain.Append({Op::kOr, 1}, CeilDiv(to.rows, 8) * CeilDiv(to.columns, per_block));
    return 0;
  }
  const uint32_t repeats = to.rows * CeilDiv(to.columns, per_repeat);
  chain.Append({Op::kBrcb, 1}, CeilDiv(to.rows, 8));
  chain.Append({Op::kCopy, 1}, repeats);
  if (to.columns % per_block != 0) chain.Append({Op::kGatherMask, 1}, repeats);
  return on_950 ? 0 : per_block * kBlockBytes;
}

}  // namespace

void BroadcastMatrix(const MatrixCall& call, Matrix from, bool along_rows) {
  Expansion steps(call.name);
  Core& core = steps.core;
  const Matrix to = call.shape, narrowest = along_rows ? Matrix{to.rows, 1} : Matrix{1, to.columns};
  const auto is = [from](Matrix shape) { return from.rows == shape.rows && from.columns == shape.columns; };
  if (!is(to) && !is(narrowest)) {
    core.findings.Fail(Rule::kParameter, Format("%u x %u does not broadcast to %u x %u along that axis",
                                                from.rows, from.columns, to.rows, to.columns));
  }
  const uint64_t given = uint64_t{from.rows} * from.columns, total = uint64_t{to.rows} * to.columns;
  Chain chain(core, to);
  const Tile temporaries = steps.Temporaries(call.temporaries, Type::kU8,
                                             PriceBroadcast(core, chain, to, from, BytesOf(call.dst.type)));
  const uint32_t clobbered = Tile(Type::kU8, call.temporaries).IsGiven() ? temporaries.size() : 0;
  // One value is read by the scalar unit, which first waits for the vector pipe.
  if (given == 1) {
    core.timeline.Await(kScalar, kVector);
    core.SpendScalar(core.costs.ub_access);
  }
  steps.ForbidOverlap("dst overlaps src", call.dst, total, call.src, given);
  steps.ForbidOverlap("the temporary buffer overlaps dst", temporaries, clobbered, call.dst, total);
  steps.ForbidOverlap("the temporary buffer overlaps src", temporaries, clobbered, call.src, given);
  chain.Clobbers(temporaries, clobbered)
      .Copy({call.dst, to.columns},
            {call.src, from.rows == 1 ? 0 : from.columns, from.columns == 1 ? 0u : 1});
  steps.SetCount(total);
}

}  // namespace cannery::sim

#include "calls/chain.h"

namespace cannery::sim {

void Chain::Append(Links links, uint32_t repeats, bool last_is_partial) {
  const Costs& costs = core_.costs;
  const double startup = costs[links.op].startup + (last_is_partial ? costs.partial_repeat : 0);
  cycles_ += links.count * (startup + std::max(repeats * costs[links.op].rate, costs.shortest_instruction));
  instructions_ += links.count;
}

Values Chain::Cover(const char* role, const Tile& tile, uint64_t elements, std::vector<Span>& spans) {
  spans.push_back(core_.ub.Checked(role, tile.ref, tile.ref.address, elements * BytesOf(tile.type)));
  return core_.ub.At(tile.ref.address);
}

void Chain::Issue() {
  Instruction& instruction = core_.Begin(kVector);
  instruction.reads = reads_;
  instruction.writes = writes_;
  instruction.cost.busy = cycles_;
  core_.Issue();
  core_.Barrier(kVector);
  core_.SpendScalar(instructions_ * core_.costs.call_issue);
  core_.registers.counter_mode = false;
  core_.registers.ResetMask();
}

}  // namespace cannery::sim

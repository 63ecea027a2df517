#include "calls/chain.h"

namespace cannery::sim {

Chain& Chain::Append(Links links, uint32_t repeats, bool last_is_partial) {
  const Costs& costs = core_.costs;
  const double startup = costs[links.op].startup + (last_is_partial ? costs.partial_repeat : 0);
  cycles_ += links.count * (startup + std::max(repeats * costs[links.op].rate, costs.shortest_instruction));
  instructions_ += links.count;
  return *this;
}

Chain& Chain::Append(std::initializer_list<Links> all, uint32_t lane_bytes) {
  const uint64_t bytes = uint64_t{shape_.rows} * shape_.columns * lane_bytes;
  for (const Links links : all) Append(links, CeilDiv(bytes, kRepeatBytes), bytes % kRepeatBytes != 0);
  return *this;
}

void Chain::Cover(const char* role, const View& view, Matrix shape, std::vector<Span>& spans) {
  if (view.tile.kind != Operand::kTensor || shape.rows == 0 || shape.columns == 0) return;
  const uint32_t bytes = BytesOf(view.tile.type);
  const uint64_t elements = (shape.rows - 1) * view.row_step + (shape.columns - 1) * view.column_step + 1;
  spans.push_back(core_.ub.Checked(role, view.tile.ref, view.tile.ref.address, elements * bytes, alignment_));
}

Chain& Chain::Reads(const View& src, Matrix shape) {
  Cover("src", src, shape, reads_);
  return *this;
}

Chain& Chain::Clobbers(const Tile& temporaries, uint64_t elements) {
  Cover("the temporary buffer", temporaries, {1, static_cast<uint32_t>(elements)}, writes_);
  return *this;
}

Element Chain::Get(const View& view, uint32_t row, uint32_t column) const {
  if (view.tile.kind != Operand::kTensor) return {view.tile.bits};
  return ElementAt(core_.ub.At(view.At(row, column).ref.address), view.tile.type);
}

void Chain::Fill(const View& dst, const std::function<Element(uint32_t, uint32_t)>& element_at) {
  const std::vector<Span> clobbered = writes_;
  Cover("dst", dst, shape_, writes_);
  Instruction& instruction = core_.Begin(kVector);
  instruction.reads = reads_;
  instruction.writes = writes_;
  instruction.cost.busy = cycles_;
  core_.Issue();
  core_.Barrier(kVector);
  for (uint32_t i = 0; i < instructions_; ++i) core_.SpendScalar(core_.costs.vector_call);
  core_.registers.counter_mode = false;
  core_.registers.ResetMask();

  std::vector<Element> results;
  for (uint32_t row = 0; row < shape_.rows; ++row) {
    for (uint32_t column = 0; column < shape_.columns; ++column) results.push_back(element_at(row, column));
  }
  for (const Span span : clobbered) core_.ub.ForgetContents({span.begin, span.end});
  for (size_t i = 0; i < results.size(); ++i)
    SetElement(core_.ub.At(dst.At(i / shape_.columns, i % shape_.columns).ref.address), dst.tile.type,
               results[i]);
}

void Chain::Copy(const View& dst, const View& src) {
  Reads(src).Fill(dst, [&](uint32_t row, uint32_t column) { return Get(src, row, column); });
}

void Chain::Map(const View& dst, const std::vector<View>& sources, const Value& value, Number largest_input) {
  for (const View& source : sources) Reads(source);
  Fill(dst, [&](uint32_t row, uint32_t column) {
    Number numbers[3] = {};
    bool undefined = false;
    for (size_t i = 0; i < sources.size() && sources[i].tile.kind != Operand::kAbsent; ++i) {
      const Element element = Get(sources[i], row, column);
      numbers[i] = NumberOf(sources[i].tile.type, element);
      undefined |= element.undefined;
    }
    return Element{ImmediateOf(dst.tile.type, value(numbers[0], numbers[1], numbers[2])).bits,
                   undefined || std::fabs(numbers[0]) > largest_input};
  });
}

}  // namespace cannery::sim

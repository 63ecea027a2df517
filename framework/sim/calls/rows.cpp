#include "calls/rows.h"

namespace cannery::sim {
namespace {

Tile AtColumn(const Tile& rows, uint32_t column) { return rows[column * rows.block_stride]; }

}  // namespace

// An instruction repeats either down the rows or along one row, whichever takes fewer instructions.
// A slab is the part of the matrix that one instruction covers. issue(extent, place) is called for each, and
// place(operand) gives that operand's part of the slab.
template <typename Issue>
void RowSteps::ForEachSlab(uint32_t columns, uint32_t lanes, Issue issue) const {
  const auto slab = [&](Extent extent, uint32_t row, uint32_t column, bool along_row) {
    issue(extent, [&](const Tile& tile) {
      if (tile.kind != Operand::kTensor) return tile;
      const Tile start = AtColumn(tile, column)[row * tile.repeat_stride * tile.per_block()];
      return along_row ? start.Strided(tile.block_stride, tile.block_stride * lanes / tile.per_block())
                       : start;
    });
  };
  uint32_t done = 0;
  if (const uint32_t repeats = std::min(columns / lanes, kMaxRepeats); rows_ < repeats) {
    for (uint32_t row = 0; row < rows_; ++row) slab(FirstLanes(lanes, repeats), row, 0, true);
    done = repeats * lanes;
  }
  for (; done < columns; done += lanes)
    slab(FirstLanes(std::min(lanes, columns - done), rows_), 0, done, false);
  steps_.Barrier();
}

void RowSteps::Step(Op op, uint32_t columns, const Tile& dst, const Source& a, const Source& b) const {
  ForEachSlab(columns, dst.per_repeat(), [&](const Extent& extent, auto place) {
    Elementwise({nullptr, op, extent, place(dst), place(a.As(dst.type)), place(b.As(dst.type))});
  });
}

void RowSteps::Cast(uint32_t columns, const Tile& dst, const Tile& src) const {
  ForEachSlab(columns, std::min(dst.per_repeat(), src.per_repeat()), [&](const Extent& extent, auto place) {
    Convert({nullptr, Op::kCast, extent, place(dst), place(src)}, Rounding::kNearestEven, ~0u);
  });
}

void RowSteps::Reduce(Op combine, uint32_t columns, const Tile& values, const Tile& src,
                      const Tile& work) const {
  const uint32_t lanes = src.per_repeat();
  if (columns > lanes && work.ref.address != src.ref.address) Step(Op::kAdds, lanes, work, src, 0);
  for (uint32_t done = lanes; done < columns; done += lanes)
    Step(combine, std::min(lanes, columns - done), work, AtColumn(src, done), work);
  steps_.ReduceRepeats(combine, Order::kValue, FirstLanes(std::min(columns, lanes), rows_), values,
                       columns > lanes ? work : src);
  steps_.Barrier();
}

void RowSteps::PerRow(std::initializer_list<Links> links, const View& dst, uint32_t width,
                      const std::vector<View>& sources, const Chain::Value& value) const {
  if (dst.tile.kind != Operand::kTensor) return;
  Chain(steps_.core, {rows_, width}, 1).Append(links).Map(dst, sources, value);
}

Tile RowSteps::Spread(const Tile& blocks, const View& values) const {
  PerRow({{Op::kBrcb}}, {blocks, kBlockFloats}, kBlockFloats, {values}, First);
  return OneBlockARow(blocks);
}

Batches::Batches(const Expansion& steps, const MatrixCall& call, Type type, uint32_t per_row,
                 bool keeps_values)
    : steps_(steps),
      rows_(call.shape.rows),
      per_row_(per_row),
      buffer_(steps.Temporaries(call.temporaries, type, per_row + keeps_values)) {
  const uint32_t row_elements = per_row + keeps_values;
  batch_rows_ = std::min({rows_, kMaxRepeats, row_elements ? buffer_.size() / row_elements : rows_});
  used_ = batch_rows_ * row_elements;
  steps.ForbidOverlap("the temporary buffer overlaps src", buffer_, used_, call.src,
                      uint64_t{rows_} * call.shape.pitch);
  steps.ForbidOverlap("the temporary buffer overlaps dst", buffer_, used_, call.dst, rows_);
  steps.core.registers.counter_mode = false;
}

void Batches::ForEach(const std::function<void(const RowSteps&, uint32_t)>& visit) {
  for (uint32_t first = 0; first < rows_; first += batch_rows_) {
    taken_ = 0;
    visit(RowSteps(steps_, std::min(batch_rows_, rows_ - first)), first);
  }
  steps_.Forget(buffer_, used_);
  steps_.core.registers.ResetMask();
}

Tile Batches::Take(uint32_t per_row) {
  const Tile rows = RowsAt(buffer_[taken_], per_row);
  taken_ += batch_rows_ * per_row;
  return rows;
}

void CheckPitch(Core& core, const MatrixCall& call) {
  core.CheckRange("the length of a row", call.shape.columns, 1, call.shape.pitch);
  if (call.shape.pitch * BytesOf(call.src.type) % kBlockBytes != 0)
    core.findings.Fail(Rule::kAlignment,
                       Format("rows of %u elements are no multiple of 32 bytes", call.shape.pitch));
}

}  // namespace cannery::sim

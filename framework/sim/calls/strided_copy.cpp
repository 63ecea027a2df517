// Copies of slices, and the 950's copy of single elements in up to five dimensions.
#include "calls/copy.h"
#include "calls/expansion.h"

namespace cannery::sim {
namespace {

// The element at which each piece starts.
std::vector<uint64_t> PiecesOf(Core& core, const Slice& slice, uint32_t block_elements) {
  core.CheckRange("dimValue", slice.rank, 1, Slice::kMaxAxes);
  std::vector<uint64_t> starts = {0};
  uint64_t step = 1;
  for (uint32_t number = 0; number < slice.rank; ++number) {
    const Slice::Axis& axis = slice.axes[number];
    core.CheckRange("burstLen", axis.length, 1, number == 0 ? UINT16_MAX : 1);
    core.CheckRange("endIndex", axis.last, axis.first, axis.size);
    const uint64_t length = number == 0 ? axis.length * block_elements : 1, period = length + axis.gap;
    if ((axis.last - axis.first + 1 + axis.gap) % period != 0)
      core.findings.Fail(Rule::kParameter,
                         Format("dimension %u of the slice does not end with a piece", number));
    std::vector<uint64_t> longer;
    for (uint64_t index = axis.first; index <= axis.last; index += period) {
      for (const uint64_t start : starts) longer.push_back(start + index * step);
      core.CheckRange("the number of pieces", longer.size(), 1, 1536);
    }
    starts = longer;
    step *= axis.size;
  }
  return starts;
}

}  // namespace

void CopySlice(const UbRef& ub, const Slice& in_ub, void* gm, const Slice& in_gm, uint32_t element_bytes,
               bool loads) {
  Core& core = Core::Enter("DataCopy");
  const uint32_t block_elements = kBlockBytes / element_bytes, blocks = in_gm.axes[0].length;
  const std::vector<uint64_t> ub_starts = PiecesOf(core, in_ub, block_elements),
                              gm_starts = PiecesOf(core, in_gm, block_elements);
  if (ub_starts.size() != gm_starts.size() || in_ub.axes[0].length != blocks)
    core.findings.Fail(Rule::kParameter, "the two slices differ in the number or the length of their pieces");
  const Bursts piece = {Bursts::kBlocks, element_bytes, 1, blocks, 0, 0, true};
  for (size_t i = 0; i < ub_starts.size(); ++i) {
    const UbRef place = Tile(Type::kU8, ub)[ub_starts[i] * element_bytes].ref;
    uint8_t* address = static_cast<uint8_t*>(gm) + gm_starts[i] * element_bytes;
    loads ? CopyIn(place, address, piece, {}, false) : CopyOut(address, place, piece);
  }
}

void CopyElements(const UbRef& dst, const void* src, const ElementCopy& call) {
  Core& core = Core::Enter("DataCopy");
  const uint32_t bytes = call.element_bytes;
  uint64_t total = 1, dst_reach = 1, src_reach = 1;
  for (const ElementCopy::Axis& axis : call.axes) {
    if (axis.size == 0) return;
    const uint64_t padded = axis.before + axis.size + axis.after;
    core.CheckRange("the number of elements", total *= padded, 1, core.ub.size());
    dst_reach += (padded - 1) * axis.dst_step, src_reach += (axis.size - 1) * axis.src_step;
  }
  GlobalMemory& gm = core.launch.gm;
  const uint64_t start = gm.AddressOf(src);
  const GmSpan inside = gm.Checked({start, start + src_reach * bytes});
  if (inside.end - inside.begin != src_reach * bytes) return;

  Instruction& copy = core.Begin(kMte2);
  copy.writes.push_back(core.ub.Checked("dst", dst, dst.address, dst_reach * bytes));
  std::vector<std::pair<uint32_t, std::optional<GmSpan>>> moves;
  for (uint64_t number = 0; number < total; ++number) {
    uint64_t rest = number, to = 0, from = 0;
    bool is_padding = false;
    for (const ElementCopy::Axis& axis : call.axes) {
      const int64_t padded = axis.before + axis.size + axis.after, index = rest % padded;
      const int64_t nearest = std::clamp<int64_t>(index - axis.before, 0, axis.size - 1);
      rest /= padded, to += index * axis.dst_step, from += nearest * axis.src_step;
      is_padding |= nearest != index - axis.before;
    }
    const GmSpan element = {start + from * bytes, start + (from + 1) * bytes};
    moves.push_back({dst.address + to * bytes,
                     is_padding && !call.pads_with_nearest ? std::nullopt : std::optional(element)});
    if (is_padding) continue;
    if (copy.gm_reads.empty() || copy.gm_reads.back().end != element.begin) copy.gm_reads.push_back(element);
    copy.gm_reads.back().end = element.end;
  }
  PriceCopy(core, copy, copy.gm_reads.size());
  core.Issue();
  for (const auto& [address, element] : moves) {
    const Values to = core.ub.At(address);
    if (element) {
      gm.Load(to, *element);
    } else {
      memcpy(to.data, &call.padding, bytes);
      memset(to.undefined, 0, bytes);
    }
  }
}

}  // namespace cannery::sim

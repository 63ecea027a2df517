// Sort32 and MrgSort. A record is 8 bytes: the score, padded to 4, and the index.
#include <cmath>

#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

constexpr uint32_t kRecordBytes = 8, kGroup = 32;

// Keys order as their scores do. The documents do not say where a NaN goes; here it is the largest.
int32_t KeyAt(Type type, const uint8_t* bytes) {
  const float score =
      type == Type::kF32 ? Array<float>(bytes)[0] : HalfFormat::Widen(Array<uint16_t>(bytes)[0]);
  const int32_t magnitude = FloatBits(score) & INT32_MAX;
  return std::isnan(score) ? INT32_MAX : score < 0 ? -magnitude : magnitude;
}

// Returns how many records were written. One undefined score makes the whole order undefined.
uint32_t Merge(const MergeCall& call, const Values* lists, int list_count, Values result, uint16_t* taken) {
  const Type type = call.dst.type;
  bool undefined = false;
  uint32_t written = 0;
  std::fill_n(taken, 4, 0);
  for (bool exhausted = false; !(exhausted && call.stop_when_exhausted); ++written) {
    int best = -1;
    int32_t best_key = 0;
    for (int list = 0; list < list_count; ++list) {
      if (taken[list] == call.lengths[list]) continue;
      const Values head = lists[list] + taken[list] * kRecordBytes;
      const int32_t key = KeyAt(type, head.data);
      undefined |= AnySet(head.undefined, BytesOf(type));
      if (best < 0 || key > best_key) best = list, best_key = key;
    }
    if (best < 0) break;
    (result + written * kRecordBytes).CopyFrom(lists[best] + taken[best] * kRecordBytes, kRecordBytes);
    exhausted = ++taken[best] == call.lengths[best];
  }
  if (undefined) memset(result.undefined, 0xff, written * kRecordBytes);
  return written;
}

}  // namespace

void SortGroups(const VectorCall& call) {
  Core& core = EnterCall(call.name);
  const Type type = call.dst.type;
  const uint32_t bytes = BytesOf(type);
  const Lanes lanes = Lanes::Whole(kGroup, CheckedRepeats(core, call.extent.repeats));
  if (IsEmpty(core, lanes)) return;
  VectorInstruction instruction(core, call.op, type, lanes, true);
  Stream dst = instruction.PackedStream("dst", call.dst.ref, lanes, 8 * kRecordBytes);
  Stream src0 = instruction.StreamOf("src0", call.src0), src1 = instruction.StreamOf("src1", call.src1);
  instruction.Write(dst);
  instruction.Read(src0);
  instruction.Read(src1);
  instruction.Issue(Aliasing::kInPlace);

  const Values scores = instruction.Load(src0), indices = instruction.Load(src1),
               result = instruction.Blank(dst.PackedBytes());
  memset(result.data, 0, dst.PackedBytes());
  for (size_t first = 0; first < lanes.Limit(); first += kGroup) {
    int32_t keys[kGroup];
    for (uint32_t i = 0; i < kGroup; ++i) keys[i] = KeyAt(type, scores.data + (first + i) * bytes);
    for (uint32_t i = 0; i < kGroup; ++i) {
      uint32_t rank = 0;
      for (uint32_t other = 0; other < kGroup; ++other)
        rank += (keys[other] > keys[i]) | ((keys[other] == keys[i]) & (other < i));
      const Values record = result + (first + rank) * kRecordBytes;
      record.CopyFrom(scores + (first + i) * bytes, bytes);
      (record + sizeof(uint32_t)).CopyFrom(indices + (first + i) * sizeof(uint32_t), sizeof(uint32_t));
    }
    if (AnySet(scores.undefined + first * bytes, kGroup * bytes))
      memset(result.undefined + first * kRecordBytes, 0xff, kGroup * kRecordBytes);
  }
  instruction.Store(dst, result);
}

void MergeLists(const MergeCall& call) {
  Core& core = EnterCall(call.name);
  const int list_count = __builtin_popcount(call.valid_lists);
  if (list_count < 2 || list_count > 4 || call.valid_lists != (1 << list_count) - 1) {
    core.findings.Fail(Rule::kParameter, Format("validBit must be 3, 7 or 15, got %u", call.valid_lists));
  }
  const uint32_t repeats = CheckedRepeats(core, call.repeats);
  uint32_t total = 0;
  bool evenly_packed = list_count == 4 && !call.stop_when_exhausted;
  for (int list = 0; list < list_count; ++list) {
    core.CheckRange("the length of a list", call.lengths[list], 0, 4095);
    evenly_packed &= call.lengths[list] == call.lengths[0] &&
                     call.lists[list].address == call.lists[0].address + total * kRecordBytes;
    total += call.lengths[list];
  }
  if (repeats > 1 && !evenly_packed) {
    core.findings.Fail(
        Rule::kParameter,
        "repeats need four equally long lists that follow each other and are merged to their ends");
  }
  if (IsEmpty(core, Lanes::Whole(total, repeats))) return;

  std::vector<Span> sources;
  uint32_t written = 0;
  const Values result = core.Scratch(size_t{total} * repeats * kRecordBytes);
  for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
    Values lists[4];
    for (int list = 0; list < list_count; ++list) {
      const uint32_t begin = call.lists[list].address + repeat * total * kRecordBytes,
                     bytes = call.lengths[list] * kRecordBytes;
      if (bytes == 0) continue;
      sources.push_back(core.ub.Checked("a list", call.lists[list], begin, bytes, kRecordBytes));
      lists[list] = core.ub.At(begin);
    }
    written += Merge(call, lists, list_count, result + written * kRecordBytes, core.registers.merge_counts);
  }

  const Lanes records = Lanes::Whole(1, written);
  VectorInstruction instruction(core, Op::kMergeSort, call.dst.type, records, true);
  instruction.cost().busy /= kGroup;
  Stream dst = instruction.PackedStream("dst", call.dst.ref, records, 8 * kRecordBytes);
  instruction.Write(dst);
  instruction.ReadScattered(sources);
  instruction.Issue(Aliasing::kForbidden);
  instruction.Store(dst, result);
}

void ReadMergeCounts(uint16_t* counts) {
  Core& core = Core::Enter("GetMrgSortResult");
  core.timeline.Await(kScalar, kVector);
  std::copy_n(core.registers.merge_counts, 4, counts);
}

}  // namespace cannery::sim

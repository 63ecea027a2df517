#include "../op_kernel/histc/scratch.h"
#include "../op_kernel/histc_tiling.h"
#include "common/cores.h"
#include "common/scratch.h"
#include "histc_call.h"

namespace cannery {
namespace histc {
namespace {

// A core's share is a multiple of this, so that 32-bit values load from 512-byte boundaries.
constexpr int64_t kShareStep = 128;
// Rough cycles for a value under each tiling key, from the simulator's model.
constexpr double kValueCycles[] = {1.5, 4, 10, 35, 3, 35};
// An int64 value costs under 1 cycle more if it fits int32, and about 30 more if not.
// Tiling cannot see the values, so this lies between the two.
constexpr double kInt64Cycles = 6;
constexpr double kClearCyclesPerBin = 0.07;
// Windows cost about 3 cycles a bin. Runs cost nothing for a bin, but about 25 cycles more for a value.
constexpr int64_t kBinsWorthACopy = 8;
constexpr int64_t kMaxColumns = 1024;

BoundTiling BoundOf(Bounds bounds, const Tensor& real_tensor, const Tensor& whole_tensor, double real,
                    int64_t whole) {
  BoundTiling bound = {whole, static_cast<float>(real), BoundSource::kReal};
  if (bounds == Bounds::kWhole) bound.source = BoundSource::kWhole;
  if (bounds == Bounds::kData) bound.source = BoundSource::kData;
  if (real_tensor.present) bound.source = BoundSource::kRealTensor;
  if (whole_tensor.present) bound.source = BoundSource::kWholeTensor;
  return bound;
}

uint32_t CoresFor(double cycles, const Chip& chip) { return Min(CoresThatPay(cycles, chip), kMaxCores); }

uint32_t ShareOf(const Tensor& x, const Chip& chip, uint64_t key) {
  const double cycles = kValueCycles[key] + (x.type == DType::kInt64 ? kInt64Cycles : 0);
  const int64_t cores = CoresFor(Numel(x.shape) * cycles, chip);
  return static_cast<uint32_t>(RoundUp(CeilDiv(Max<int64_t>(Numel(x.shape), 1), cores), kShareStep));
}

// The next two functions choose a strategy and return its tiling key.
uint64_t PlanCountersInUb(HistcTiling& tiling) {
  tiling.own_words = static_cast<uint32_t>(RoundUp(tiling.bins, kBankLanes));
  tiling.row_words = static_cast<uint32_t>(kBlockLanes + RoundUp(tiling.bins, kBlockLanes));
  for (int64_t columns = kMaxColumns; columns >= kBlockLanes; columns /= 2) {
    if (columns * tiling.row_words <= kCounterWords) {
      tiling.columns = static_cast<uint32_t>(columns);
      return HISTC_COLUMNS;
    }
  }
  return HISTC_SCALAR;
}

uint64_t PlanAtomicSums(const Tensor& x, const Chip& chip, HistcTiling& tiling) {
  if (tiling.bins <= kMaxGroups * kGroupBins) return HISTC_ONE_HOT;
  if (tiling.bins <= kMaxEdges) return HISTC_SORTED;
  const int64_t tile = x.type == DType::kInt64 ? kSortTile / 2 : kSortTile;
  const int64_t batch = Min<int64_t>(ShareOf(x, chip, HISTC_WINDOWS), kBatchTiles * tile);
  if (tiling.bins > kBinsWorthACopy * batch) return HISTC_RUNS;
  const int64_t positions = RoundUp(CeilDiv(tiling.bins, kWindowBins) + 1, kBankLanes);
  tiling.row_words = static_cast<uint32_t>(kSavedKeyWords + positions);
  tiling.own_words = static_cast<uint32_t>(CeilDiv(batch, tile) * tiling.row_words);
  return HISTC_WINDOWS;
}

void LayOutScratch(Arena& arena, uint32_t tile, uint64_t key) {
  Scratch{arena, tile};
  if (key == HISTC_ONE_HOT) OneHotScratch{arena};
  if (key == HISTC_SORTED) SortedScratch{arena};
  if (key == HISTC_WINDOWS) WindowScratch{arena};
  if (key == HISTC_RUNS) RunScratch{arena};
  if (key == HISTC_COLUMNS || key == HISTC_SCALAR) CounterScratch{arena};
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, HistcTiling& tiling) {
  const bool counts_in_ub = chip.soc == Soc::kAscend310p;
  tiling = HistcTiling();
  tiling.low =
      BoundOf(call.bounds, call.real_low_tensor, call.whole_low_tensor, call.real_low, call.whole_low);
  tiling.high =
      BoundOf(call.bounds, call.real_high_tensor, call.whole_high_tensor, call.real_high, call.whole_high);
  tiling.count = static_cast<uint32_t>(Numel(call.x.shape));
  tiling.bins = static_cast<uint32_t>(call.bins);

  plan.tiling_key = counts_in_ub ? PlanCountersInUb(tiling) : PlanAtomicSums(call.x, chip, tiling);
  const uint32_t tile = counts_in_ub ? kShortTile : kLongTile;
  tiling.scratch_floats = ScratchFloats([&](Arena& arena) { LayOutScratch(arena, tile, plan.tiling_key); });
  const uint64_t ub_bytes = (tile + tiling.scratch_floats) * sizeof(float);  // The input queue has a tile.
  if (ub_bytes > chip.ub_bytes) {
    return Status::Refuse("needs " + Show(ub_bytes) + " bytes of UB, the chip has " + Show(chip.ub_bytes));
  }

  // Cores that get no values help to clear a long output.
  const uint32_t clearing_cores = counts_in_ub ? 1 : CoresFor(tiling.bins * kClearCyclesPerBin, chip);
  tiling.share = ShareOf(call.x, chip, plan.tiling_key);
  plan.blocks = Max(CeilDiv(tiling.count, tiling.share), clearing_cores);
  plan.workspace_bytes = sizeof(int32_t) * (kOwnWordsAt + size_t{plan.blocks} * tiling.own_words);
  plan.syncs_cores = plan.blocks > 1;
  return Status::Ok();
}

}  // namespace histc
}  // namespace cannery

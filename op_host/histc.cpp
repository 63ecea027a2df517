#include "../op_kernel/common/sizes.h"
#include "../op_kernel/histc_tiling.h"
#include "common/cores.h"
#include "histc_call.h"

namespace cannery {
namespace histc {
namespace {

// A core's share is a multiple of this, so that 32-bit values load from 512-byte boundaries.
constexpr int64_t kShareStep = 128;
// Rough cycles for a value under each tiling key, from the simulator's model.
constexpr double kValueCycles[] = {1.5, 4, 10, 25, 3, 35};
constexpr double kInt64Cycles = 30;  // on top: they often need the scalar unit
// Windows cost about 3 cycles a bin; runs cost about 15 more than they do for a value.
constexpr int64_t kBinsWorthACopy = 5;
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

uint32_t ShareOf(const Tensor& x, const Chip& chip, uint64_t key) {
  const double cycles = kValueCycles[key] + (x.type == DType::kInt64 ? kInt64Cycles : 0);
  const int64_t cores = Smaller(CoresThatPay(Numel(x.shape) * cycles, chip), kMaxCores);
  return static_cast<uint32_t>(RoundUp(CeilDiv(Larger(Numel(x.shape), 1), cores), kShareStep));
}

// These return the tiling key.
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
  const int64_t batch = Smaller(ShareOf(x, chip, HISTC_WINDOWS), kBatchTiles * tile);
  if (tiling.bins > kBinsWorthACopy * batch) return HISTC_RUNS;
  const int64_t places = RoundUp(CeilDiv(tiling.bins, kWindowBins) + 1, kBankLanes);
  tiling.row_words = static_cast<uint32_t>(kKeptTileWords + places);
  tiling.own_words = static_cast<uint32_t>(CeilDiv(batch, tile) * tiling.row_words);
  return HISTC_WINDOWS;
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, HistcTiling& tiling) {
  const bool counts_in_ub = chip.soc == Soc::kAscend310p;
  const int64_t ub_bytes = 4 * (counts_in_ub ? kCounterUbWords : Larger(kOneHotUbWords, kSortUbWords));
  if (ub_bytes > chip.ub_bytes) {
    return Status::Refuse("needs " + Show(ub_bytes) + " bytes of UB, the chip has " + Show(chip.ub_bytes));
  }
  tiling = HistcTiling();
  tiling.low =
      BoundOf(call.bounds, call.real_low_tensor, call.whole_low_tensor, call.real_low, call.whole_low);
  tiling.high =
      BoundOf(call.bounds, call.real_high_tensor, call.whole_high_tensor, call.real_high, call.whole_high);
  tiling.count = static_cast<uint32_t>(Numel(call.x.shape));
  tiling.bins = static_cast<uint32_t>(call.bins);

  plan.tiling_key = counts_in_ub ? PlanCountersInUb(tiling) : PlanAtomicSums(call.x, chip, tiling);
  tiling.share = ShareOf(call.x, chip, plan.tiling_key);
  plan.blocks = static_cast<uint32_t>(Larger(CeilDiv(tiling.count, tiling.share), 1));
  plan.workspace_bytes = sizeof(int32_t) * (kOwnWordsAt + size_t{plan.blocks} * tiling.own_words);
  plan.syncs_cores = counts_in_ub || call.bounds == Bounds::kData;
  return Status::Ok();
}

}  // namespace histc
}  // namespace cannery

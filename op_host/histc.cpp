#include "../op_kernel/histc_tiling.h"
#include "common/rounding.h"
#include "histc_call.h"

namespace cannery {
namespace histc {
namespace {

// A core's share is a multiple of this, so that 32-bit values load from 512-byte boundaries.
constexpr int64_t kShareStep = 128;
// Below this many values, a core's start costs more than they do.
constexpr int64_t kLeastShare = 4096;
constexpr int64_t kLeastRunsShare = 512;
// A search costs about 3 cycles a bin, an atomic copy about 35 a value.
constexpr int64_t kBinsWorthACopy = 12;
constexpr int64_t kMostColumns = 1024;

BoundTiling BoundOf(Bounds bounds, const Tensor& real_tensor, const Tensor& whole_tensor, double real,
                    int64_t whole) {
  BoundTiling bound = {whole, static_cast<float>(real), BoundSource::kReal};
  if (bounds == Bounds::kWhole) bound.source = BoundSource::kWhole;
  if (bounds == Bounds::kData) bound.source = BoundSource::kData;
  if (real_tensor.present) bound.source = BoundSource::kRealTensor;
  if (whole_tensor.present) bound.source = BoundSource::kWholeTensor;
  return bound;
}

int64_t ShareOf(int64_t count, const Chip& chip, int64_t least) {
  return Larger(RoundUp(Pieces(count, Smaller(chip.cores, kMostCores)), kShareStep), least);
}

// These return the tiling key.
uint64_t PlanCountersInUb(HistcTiling& tiling) {
  tiling.own_words = static_cast<uint32_t>(RoundUp(tiling.bins, kBankLanes));
  tiling.row_words = static_cast<uint32_t>(kBlockLanes + RoundUp(tiling.bins, kBlockLanes));
  for (int64_t columns = kMostColumns; columns >= kBlockLanes; columns /= 2) {
    if (columns * tiling.row_words <= kCounterWords) {
      tiling.columns = static_cast<uint32_t>(columns);
      return HISTC_COLUMNS;
    }
  }
  return HISTC_SCALAR;
}

uint64_t PlanAtomicSums(const Chip& chip, DType type, HistcTiling& tiling) {
  if (tiling.bins <= kMostGroups * kGroupBins) return HISTC_ONE_HOT;
  if (tiling.bins <= kMostEdges) return HISTC_SORTED;
  const int64_t tile = type == DType::kInt64 ? kSortTile / 2 : kSortTile;
  const int64_t batch = Smaller(Smaller(tiling.share, tiling.count), kBatchTiles * tile);
  if (tiling.bins > kBinsWorthACopy * batch) {
    tiling.share = static_cast<uint32_t>(ShareOf(tiling.count, chip, kLeastRunsShare));
    return HISTC_RUNS;
  }
  const int64_t places = RoundUp(Pieces(tiling.bins, kWindowBins) + 1, kBankLanes);
  tiling.row_words = static_cast<uint32_t>(kKeptTileWords + places);
  tiling.own_words = static_cast<uint32_t>(Pieces(batch, tile) * tiling.row_words);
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
  tiling.share = static_cast<uint32_t>(ShareOf(tiling.count, chip, kLeastShare));
  tiling.bins = static_cast<uint32_t>(call.bins);

  plan.tiling_key = counts_in_ub ? PlanCountersInUb(tiling) : PlanAtomicSums(chip, call.x.type, tiling);
  plan.blocks = static_cast<uint32_t>(Larger(Pieces(tiling.count, tiling.share), 1));
  plan.workspace_bytes = sizeof(int32_t) * (kOwnWordsAt + size_t{plan.blocks} * tiling.own_words);
  plan.syncs_cores = counts_in_ub || call.bounds == Bounds::kData;
  return Status::Ok();
}

}  // namespace histc
}  // namespace cannery

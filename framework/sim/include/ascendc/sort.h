// Sorting of 8-byte (score, index) records, by falling score.
#pragma once

#include "compound_calls.h"
#include "kernel_tiling/kernel_tiling.h"
#include "kernel_tiling/modes.h"
#include "operands.h"

namespace AscendC {

template <typename T>
CANNERY_SIM_CALL void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                             const LocalTensor<uint32_t>& indices, int32_t repeats) {
  CANNERY_SIM_REQUIRE_OP(Sort32, T, kSort32);
  sim::SortGroups({"Sort32", sim::Op::kSort32, sim::Repeats(repeats), sim::Tensor(dst), sim::Tensor(scores),
                   sim::Tensor(indices)});
}

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t lengths[4], bool stop_when_exhausted, uint16_t valid_lists, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stop_when_exhausted),
        validBit(valid_lists),
        repeatTimes(repeats) {}

  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

template <typename T>
CANNERY_SIM_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                              const MrgSort4Info& params) {
  CANNERY_SIM_REQUIRE_OP(MrgSort, T, kMergeSort);
  const uint16_t* lengths = params.elementLengths;
  sim::MergeLists({"MrgSort",
                   sim::Tensor(dst),
                   {src.src1.SimRef(), src.src2.SimRef(), src.src3.SimRef(), src.src4.SimRef()},
                   {lengths[0], lengths[1], lengths[2], lengths[3]},
                   params.ifExhaustedSuspension,
                   params.validBit,
                   params.repeatTimes});
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  uint16_t counts[4];
  sim::ReadMergeCounts(counts);
  first = counts[0], second = counts[1], third = counts[2], fourth = counts[3];
}

template <typename T, bool kStopWhenExhausted = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4],
             uint32_t taken[4], uint16_t valid_lists, int32_t repeats) {
  MrgSort(dst, src, MrgSort4Info(lengths, kStopWhenExhausted, valid_lists, repeats));
  if constexpr (kStopWhenExhausted) {
    uint16_t counts[4];
    sim::ReadMergeCounts(counts);
    for (int list = 0; list < 4; ++list) taken[list] = counts[list];
  }
}

#define CANNERY_SIM_REQUIRE_RECORDS(Name)                                                                   \
  static_assert(sizeof(T) && !sim::kIs310p, #Name " exists in AscendC, but is not simulated on this chip"); \
  CANNERY_SIM_REQUIRE(Name, T, sim::kFloats)

// Only the 310P has to bring the scores into another form.
template <typename T>
void Concat(LocalTensor<T>& scores, const LocalTensor<T>& src, const LocalTensor<T>& /*temporaries*/,
            int32_t /*repeats*/) {
  CANNERY_SIM_REQUIRE_RECORDS(Concat);
  scores = src;
}

template <typename T, bool kFullSort>
CANNERY_SIM_CALL void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                           const LocalTensor<uint32_t>& indices, LocalTensor<T>& temporaries,
                           int32_t repeats) {
  CANNERY_SIM_REQUIRE_RECORDS(Sort);
  sim::SortTensor({"Sort", sim::Op::kSort32, sim::Repeats(repeats), sim::Tensor(dst), sim::Tensor(scores),
                   sim::Tensor(indices)},
                  kFullSort ? sim::Tensor(temporaries) : sim::Operand{});
}

template <typename T>
CANNERY_SIM_CALL void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                              const LocalTensor<T>& records, int32_t repeats) {
  CANNERY_SIM_REQUIRE_RECORDS(Extract);
  sim::SplitRecords(sim::Tensor(scores), sim::Tensor(indices), sim::Tensor(records), repeats);
}

struct TopKInfo {
  int32_t outter = 1, inner, n;
};

template <typename T, bool kHasIndices = false, bool kHasFinished = false, bool kReuseSource = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
CANNERY_SIM_CALL void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dst_indices,
                           const LocalTensor<T>& src, const LocalTensor<int32_t>& indices,
                           const LocalTensor<bool>& finished, const LocalTensor<uint8_t>& temporaries,
                           int32_t k, const TopkTiling&, const TopKInfo& shape, bool takes_largest = true) {
  CANNERY_SIM_REQUIRE_RECORDS(TopK);
  sim::TakeTop({{"TopK",
                 sim::Tensor(dst),
                 sim::Tensor(src),
                 temporaries.SimRef(),
                 {uint32_t(shape.outter), uint32_t(shape.n), uint32_t(shape.inner)}},
                sim::Tensor(dst_indices),
                kHasIndices ? sim::Tensor(indices) : sim::Operand{},
                kHasFinished ? sim::TensorAs<uint8_t>(finished) : sim::Operand{},
                k,
                takes_largest,
                kMode == TopKMode::TOPK_NSMALL});
}

template <typename T, bool kHasIndices = false, bool kHasFinished = false, bool kReuseSource = false,
          TopKMode kMode = TopKMode::TOPK_NORMAL>
void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dst_indices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& indices, const LocalTensor<bool>& finished, int32_t k,
          const TopkTiling& tiling, const TopKInfo& shape, bool takes_largest = true) {
  TopK<T, kHasIndices, kHasFinished, kReuseSource, kMode>(dst, dst_indices, src, indices, finished, {}, k,
                                                          tiling, shape, takes_largest);
}

#undef CANNERY_SIM_REQUIRE_RECORDS

// How many elements that many records take.
template <typename T>
uint32_t GetSortLen(uint32_t records) {
  return records * (sim::kIs310p ? 8 : 8 / sizeof(T));
}

template <typename T>
uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

}  // namespace AscendC

// Reductions over a tensor, each repeat, each block or each pair of lanes, under their old and new names.
#pragma once

#include "compound_calls.h"
#include "operands.h"

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType : uint8_t { SUM, MAX, MIN };

}  // namespace AscendC

namespace cannery::sim {

struct ReduceStrides {
  int32_t dst_repeat, src_block, src_repeat;
};

template <Op kSpan, AscendC::ReduceType kType, bool kSetMask, typename T>
CANNERY_SIM_CALL void IssueReduce(const char* name, const AscendC::LocalTensor<T>& dst,
                                  const AscendC::LocalTensor<T>& src, Mask mask, int32_t repeats,
                                  ReduceStrides strides,
                                  AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE) {
  CANNERY_SIM_REQUIRE(reduction, T, kFloats);
  constexpr Op kCombine[] = {Op::kAdd, Op::kMax, Op::kMin};
  Reduce({name, kSpan, mask.Over<sizeof(T), kSetMask>(repeats), Tensor(dst, 1, strides.dst_repeat),
          Tensor(src, strides.src_block, strides.src_repeat)},
         kCombine[static_cast<int>(kType)],
         kType == AscendC::ReduceType::SUM ? Order::kValue : static_cast<Order>(order));
}

}  // namespace cannery::sim

namespace AscendC {

#define CANNERY_SIM_WHOLE_REDUCE(Name, type, ...)                                                         \
  template <__VA_ARGS__, bool kSetMask = true>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, sim::Mask mask, int32_t repeats,        \
            int32_t dst_repeat, int32_t src_block, int32_t src_repeat,                                    \
            ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                         \
    sim::IssueReduce<sim::Op::kReduceRepeat, type, kSetMask>(#Name, dst, src, mask, repeats,              \
                                                             {dst_repeat, src_block, src_repeat}, order); \
  }

// The old names take the repeats before the mask.
#define CANNERY_SIM_OLD_REDUCE(Name, span, type)                                                   \
  template <typename T, bool kSetMask = true>                                                      \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, sim::Mask mask, \
            int32_t dst_repeat, int32_t src_block, int32_t src_repeat) {                           \
    sim::IssueReduce<sim::Op::span, type, kSetMask>(#Name, dst, src, mask, repeats,                \
                                                    {dst_repeat, src_block, src_repeat});          \
  }

#define CANNERY_SIM_NEW_REDUCE(Name, span)                                                         \
  template <ReduceType kType, typename T, typename U = T, bool kSetMask = true>                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, sim::Mask mask, int32_t repeats, \
            int32_t dst_repeat, int32_t src_block, int32_t src_repeat) {                           \
    static_assert(sim::Op::span != sim::Op::kReducePair || kType == ReduceType::SUM,               \
                  "pairs can only be added");                                                      \
    sim::IssueReduce<sim::Op::span, kType, kSetMask>(#Name, dst, src, mask, repeats,               \
                                                     {dst_repeat, src_block, src_repeat});         \
  }

CANNERY_SIM_WHOLE_REDUCE(WholeReduceSum, ReduceType::SUM, typename T)
CANNERY_SIM_WHOLE_REDUCE(WholeReduceMax, ReduceType::MAX, typename T)
CANNERY_SIM_WHOLE_REDUCE(WholeReduceMin, ReduceType::MIN, typename T)
CANNERY_SIM_WHOLE_REDUCE(ReduceRepeat, kType, ReduceType kType, typename T, typename U = T)
CANNERY_SIM_OLD_REDUCE(BlockReduceSum, kReduceBlock, ReduceType::SUM)
CANNERY_SIM_OLD_REDUCE(BlockReduceMax, kReduceBlock, ReduceType::MAX)
CANNERY_SIM_OLD_REDUCE(BlockReduceMin, kReduceBlock, ReduceType::MIN)
CANNERY_SIM_OLD_REDUCE(PairReduceSum, kReducePair, ReduceType::SUM)
CANNERY_SIM_NEW_REDUCE(ReduceDataBlock, kReduceBlock)
CANNERY_SIM_NEW_REDUCE(ReducePairElem, kReducePair)

template <typename T, bool kSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t mask,
                     int32_t /*dst_block*/, int32_t src_block, int32_t dst_repeat, int32_t src_repeat) {
  sim::IssueReduce<sim::Op::kReduceRepeat, ReduceType::SUM, kSetMask>(
      "RepeatReduceSum", dst, src, mask, repeats, {dst_repeat, src_block, src_repeat});
}

#define CANNERY_SIM_REDUCE_TENSOR(Name, combine, extent, src_repeat, with_index) \
  CANNERY_SIM_REQUIRE_OP(Name, T, kReduceRepeat);                                \
  sim::ReduceTensor({#Name, sim::Op::kReduceRepeat, extent, sim::Tensor(dst),    \
                     sim::Tensor(src, 1, src_repeat), sim::Tensor(temporaries)}, \
                    sim::Op::combine, with_index)

template <typename T, bool kSetMask = true>
CANNERY_SIM_CALL void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const LocalTensor<T>& temporaries, int32_t count) {
  constexpr bool kSetsMask = kSetMask || sim::kIs310p || sim::kIs950;
  CANNERY_SIM_REDUCE_TENSOR(ReduceSum, kAdd, sim::Count<kSetsMask>(count), 8, false);
}

template <typename T>
CANNERY_SIM_CALL void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const LocalTensor<T>& temporaries, sim::Mask mask, int32_t repeats,
                                int32_t src_repeat) {
  CANNERY_SIM_REDUCE_TENSOR(ReduceSum, kAdd, mask.Over<sizeof(T)>(repeats), src_repeat, false);
}

#define CANNERY_SIM_EXTREME(Name, combine)                                                                \
  template <typename T>                                                                                   \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
                             const LocalTensor<T>& temporaries, int32_t count, bool with_index = false) { \
    CANNERY_SIM_REDUCE_TENSOR(Name, combine, sim::Count(count), 8, with_index);                           \
  }                                                                                                       \
  template <typename T>                                                                                   \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
                             const LocalTensor<T>& temporaries, sim::Mask mask, int32_t repeats,          \
                             int32_t src_repeat, bool with_index = false) {                               \
    CANNERY_SIM_REDUCE_TENSOR(Name, combine, mask.Over<sizeof(T)>(repeats), src_repeat, with_index);      \
  }

CANNERY_SIM_EXTREME(ReduceMax, kMax)
CANNERY_SIM_EXTREME(ReduceMin, kMin)

// The registers in which reductions leave their result.
#define CANNERY_SIM_SUM_REGISTER(Name)                                    \
  template <typename T = int64_t>                                         \
  T Name() {                                                              \
    static_assert(sizeof(T) && !sim::kIs310p, "this chip has no " #Name); \
    return sim::FromBits<T>(sim::ReadReduction(#Name, true));             \
  }

#define CANNERY_SIM_EXTREME_REGISTER(Name)                                                            \
  template <typename T>                                                                               \
  void Name(T& value, T& index) {                                                                     \
    CANNERY_SIM_REQUIRE(Name with an index, T, sim::OnThisChip(sim::PerChip(0, sim::kFloats, 0)));    \
    const uint64_t bits = sim::ReadReduction(#Name, false);                                           \
    value = sim::FromBits<T>(bits), index = sim::FromBits<T>(bits >> 32);                             \
  }                                                                                                   \
  template <typename T>                                                                               \
  void Name(T& value) {                                                                               \
    CANNERY_SIM_REQUIRE(Name without an index, T, sim::OnThisChip(sim::PerChip(sim::kFloats, 0, 0))); \
    value = sim::FromBits<T>(sim::ReadReduction(#Name, false));                                       \
  }

CANNERY_SIM_SUM_REGISTER(GetAccVal)
CANNERY_SIM_SUM_REGISTER(GetReduceRepeatSumSpr)
CANNERY_SIM_EXTREME_REGISTER(GetReduceMaxMinCount)
CANNERY_SIM_EXTREME_REGISTER(GetReduceRepeatMaxMinSpr)

#undef CANNERY_SIM_REDUCE_TENSOR
#undef CANNERY_SIM_EXTREME
#undef CANNERY_SIM_SUM_REGISTER
#undef CANNERY_SIM_EXTREME_REGISTER
#undef CANNERY_SIM_WHOLE_REDUCE
#undef CANNERY_SIM_OLD_REDUCE
#undef CANNERY_SIM_NEW_REDUCE

}  // namespace AscendC

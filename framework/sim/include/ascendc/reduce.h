// Reductions over each repeat, each block or each pair of lanes, under their old and new names.
#pragma once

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

#undef CANNERY_SIM_WHOLE_REDUCE
#undef CANNERY_SIM_OLD_REDUCE
#undef CANNERY_SIM_NEW_REDUCE

}  // namespace AscendC

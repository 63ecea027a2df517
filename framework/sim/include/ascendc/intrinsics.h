// The device compiler's own names for what AscendC also offers, and AscendC's inner functions on pointers
// into UB. Older kernels use both.
#pragma once

#include "data_copy.h"
#include "sync.h"
#include "utilities.h"

namespace cannery::sim {

template <int64_t (*kRead)()>
struct SystemValue {
  operator int64_t() const { return kRead(); }
};

template <typename T>
CANNERY_SIM_CALL AscendC::LocalTensor<T> TensorAt(const T* in_ub) {
  return AscendC::LocalTensor<T>(UbRef{UbOffset(in_ub), UINT32_MAX, UbRef::kFixedAddress});
}

template <typename T>
AscendC::GlobalTensor<T> GmTensorAt(const T* in_gm) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(const_cast<T*>(in_gm));
  return tensor;
}

}  // namespace cannery::sim

inline constexpr cannery::sim::SystemValue<cannery::sim::BlockIndex> block_idx;
inline constexpr cannery::sim::SystemValue<cannery::sim::BlockCount> block_num;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return 0; }
inline int64_t get_subblockdim() { return 1; }
inline int64_t get_rsvd_cnt() { return cannery::sim::KeptLanes(); }
inline uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(uint64_t{1} << bit); }
inline uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t{1} << bit; }
inline void trap() { cannery::sim::Abort("the kernel called trap"); }

inline void set_flag(pipe_t from, pipe_t to, int32_t id) {
  cannery::sim::RaiseFlag(cannery::sim::Pipe(from), cannery::sim::Pipe(to), id);
}
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  cannery::sim::AwaitFlag(cannery::sim::Pipe(from), cannery::sim::Pipe(to), id);
}
inline void pipe_barrier(pipe_t pipe) { cannery::sim::Barrier(cannery::sim::Pipe(pipe)); }

inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { cannery::sim::SetMaskBits(high, low); }
inline void set_atomic_none() { cannery::sim::ClearAtomic(); }

namespace AscendC {

template <typename T>
void DataCopyGM2UBImpl(T* dst, T* src, const DataCopyParams& params) {
  DataCopy(sim::TensorAt(dst), sim::GmTensorAt(src), params);
}

template <typename T>
void DataCopyUB2GMImpl(T* dst, T* src, const DataCopyParams& params) {
  DataCopy(sim::GmTensorAt(dst), sim::TensorAt(src), params);
}

template <typename T, typename Params, typename Padding>
void DataCopyPadGm2UBImpl(T* dst, T* src, const Params& params, const Padding& padding) {
  DataCopyPad(sim::TensorAt(dst), sim::GmTensorAt(src), params, padding);
}

template <typename T, typename Params>
void DataCopyPadUB2GMImpl(T* dst, T* src, const Params& params) {
  DataCopyPad(sim::GmTensorAt(dst), sim::TensorAt(src), params);
}

}  // namespace AscendC

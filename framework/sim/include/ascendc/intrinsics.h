// The device compiler's own names for what AscendC also offers. Older kernels use them.
#pragma once

#include "sync.h"
#include "utilities.h"

namespace cannery::sim {

template <int64_t (*kRead)()>
struct SystemValue {
  operator int64_t() const { return kRead(); }
};

}  // namespace cannery::sim

inline constexpr cannery::sim::SystemValue<cannery::sim::BlockIndex> block_idx;
inline constexpr cannery::sim::SystemValue<cannery::sim::BlockCount> block_num;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return 0; }
inline int64_t get_subblockdim() { return 1; }
inline int64_t get_rsvd_cnt() { return cannery::sim::KeptLanes(); }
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

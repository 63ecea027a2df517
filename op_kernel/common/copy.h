// Copies between GM and UB that move exactly the elements asked for, on every chip.
//
// The UB side starts on a 32-byte block. A copy in either direction may overwrite the block of UB in which it
// ends. Callers synchronise these copies as they would a DataCopy.
#pragma once

#include "kernel_operator.h"
#include "sizes.h"
#include "ub_geometry.h"

namespace cannery {

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> GlobalAt(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// The second pipe named in kEvent waits until the first has finished all the work issued to it so far.
template <AscendC::HardEvent kEvent>
__aicore__ inline void WaitFor() {
  const auto id = static_cast<event_t>(GetTPipePtr()->FetchEventID(kEvent));
  AscendC::SetFlag<kEvent>(id);
  AscendC::WaitFlag<kEvent>(id);
}

// Equally spaced rows, measured in elements.
struct Rows {
  uint32_t count;      // From 1 to 4095.
  uint32_t length;     // At least 1.
  uint64_t gm_stride;  // May be 0.
  uint32_t ub_stride;  // A whole number of blocks.
};

#if __NPU_ARCH__ == 2002  // ascend310p moves only whole blocks.

// The fewest floats that a core can store next to another core's.
constexpr uint32_t kShortestStore = kBlockLanes;

template <typename T>
__aicore__ inline void CopyIn(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                              uint32_t count) {
  const uint32_t whole = count - count % (kBlockBytes / sizeof(T));
  if (whole > 0) AscendC::DataCopy(dst, src, whole);
  if (whole == count) return;
  WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to be done with dst
  for (uint32_t i = whole; i < count; ++i) dst.SetValue(i, src.GetValue(i));
  WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write the last elements
}

// As CopyIn, and fills the rest of the last block with zeros.
template <typename T>
__aicore__ inline void CopyInPadded(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                    uint32_t count) {
  CopyIn(dst, src, count);
  const uint32_t padded = RoundUp(count, kBlockBytes / sizeof(T));
  if (padded == count) return;
  for (uint32_t i = count; i < padded; ++i) dst.SetValue(i, T(0));
  WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write the zeros
}

// Moves the last 32 bytes of `count` elements into the block in which they end, so that one copy stores them.
template <typename T>
__aicore__ inline void AlignLastBlock(const AscendC::LocalTensor<T>& values, uint32_t count) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
  const uint32_t whole = RoundDown(count, kPerBlock), last = count - kPerBlock;
  for (uint32_t i = kPerBlock; i-- > 0;) values.SetValue(whole + i, values.GetValue(last + i));
}

// Fewer than 32 bytes go through the data cache, which writes back 64-byte lines: nothing else in the launch
// may write to those lines.
template <typename T>
__aicore__ inline void CopyOut(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                               uint32_t count) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
  const uint32_t whole = count - count % kPerBlock;
  if (whole > 0) AscendC::DataCopy(dst, src, whole);
  if (whole == count) return;
  WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write the last elements
  if (whole == 0) {
    AscendC::GlobalTensor<T> cached = dst;
    for (uint32_t i = 0; i < count; ++i) cached.SetValue(i, src.GetValue(i));
    AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(cached);
    return;
  }
  // Store the last 32 bytes as one block, which repeats some of what is already stored.
  AlignLastBlock(src, count);
  WaitFor<AscendC::HardEvent::S_MTE3>();  // for the scalar unit to write that block
  AscendC::PipeBarrier<PIPE_MTE3>();      // for the store that it overlaps to finish
  AscendC::DataCopy(dst[count - kPerBlock], src[whole], kPerBlock);
}

template <typename T>
__aicore__ inline bool FitsOneCopy(const Rows& rows) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
  return rows.gm_stride >= rows.length && rows.length % kPerBlock == 0 && rows.gm_stride % kPerBlock == 0 &&
         (rows.gm_stride - rows.length) / kPerBlock <= UINT16_MAX;
}

template <typename T>
__aicore__ inline AscendC::DataCopyParams BlockCopy(const Rows& rows, bool inward) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
  const auto blocks = static_cast<uint16_t>(rows.length / kPerBlock);
  const auto gm_gap = static_cast<uint16_t>(rows.gm_stride / kPerBlock - blocks);
  const auto ub_gap = static_cast<uint16_t>(rows.ub_stride / kPerBlock - blocks);
  return AscendC::DataCopyParams(static_cast<uint16_t>(rows.count), blocks, inward ? gm_gap : ub_gap,
                                 inward ? ub_gap : gm_gap);
}

template <typename T>
__aicore__ inline void CopyInAtOnce(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                    const Rows& rows) {
  AscendC::DataCopy(dst, src, BlockCopy<T>(rows, true));
}

template <typename T>
__aicore__ inline void CopyOutAtOnce(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                     const Rows& rows) {
  AscendC::DataCopy(dst, src, BlockCopy<T>(rows, false));
}

// Rows at any stride can still share a few copies: those that are `period` rows apart are a whole number of
// blocks apart.
template <typename T>
class InterleavedRows {
 public:
  // Covers `length` elements, a whole number of blocks, of all rows but the last.
  __aicore__ inline InterleavedRows(const Rows& rows, uint32_t length) : rows_(rows), length_(length) {
    while (period_ * rows.gm_stride % (kBlockBytes / sizeof(T)) != 0) period_ *= 2;
  }

  __aicore__ inline uint32_t copies() const { return Min(period_, rows_.count - 1); }

  __aicore__ inline Rows From(uint32_t row) const {
    return {CeilDiv(rows_.count - 1 - row, period_), length_, period_ * rows_.gm_stride,
            period_ * rows_.ub_stride};
  }

 private:
  const Rows& rows_;
  const uint32_t length_;
  uint32_t period_ = 1;
};

// Copies as many of the first rows as it can in bulk, and returns their number. It reads on to the end of
// each row's last block, which is safe wherever another row follows.
template <typename T>
__aicore__ inline uint32_t CopyFirstRowsIn(const AscendC::LocalTensor<T>& dst,
                                           const AscendC::GlobalTensor<T>& src, const Rows& rows) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
  const InterleavedRows<T> padded(rows, RoundUp(rows.length, kPerBlock));
  if (rows.gm_stride < kPerBlock || !FitsOneCopy<T>(padded.From(0))) return 0;
  for (uint32_t row = 0; row < padded.copies(); ++row) {
    CopyInAtOnce(dst[row * rows.ub_stride], src[row * rows.gm_stride], padded.From(row));
  }
  return rows.count - 1;
}

// The same for rows that lie end to end in GM. Each row's last block is stored first, and spills into the
// next row, whose whole blocks then overwrite the spill.
template <typename T>
__aicore__ inline uint32_t CopyFirstRowsOut(const AscendC::GlobalTensor<T>& dst,
                                            const AscendC::LocalTensor<T>& src, const Rows& rows) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
  const uint32_t whole = RoundDown(rows.length, kPerBlock);
  const InterleavedRows<T> tails(rows, kPerBlock), bodies(rows, whole);
  if (rows.count == 1 || rows.gm_stride != rows.length || whole == 0 || !FitsOneCopy<T>(tails.From(0)))
    return 0;
  for (uint32_t row = 0; row < tails.copies(); ++row) {
    CopyOutAtOnce(dst[row * rows.gm_stride + whole], src[row * rows.ub_stride + whole], tails.From(row));
  }
  AscendC::PipeBarrier<PIPE_MTE3>();  // for the spills to be stored, before they are overwritten
  for (uint32_t row = 0; row < bodies.copies(); ++row) {
    CopyOutAtOnce(dst[row * rows.gm_stride], src[row * rows.ub_stride], bodies.From(row));
  }
  return rows.count - 1;
}

// As CopyOut for each row, but all rows share the waits. A row is longer than a block and ends within one.
template <typename T>
__aicore__ inline void CopyRaggedRowsOut(const AscendC::GlobalTensor<T>& dst,
                                         const AscendC::LocalTensor<T>& src, const Rows& rows) {
  constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
  const uint32_t whole = RoundDown(rows.length, kPerBlock);
  WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write the rows
  for (uint32_t row = 0; row < rows.count; ++row) {
    AscendC::DataCopy(dst[row * rows.gm_stride], src[row * rows.ub_stride], whole);
    AlignLastBlock(src[row * rows.ub_stride], rows.length);
  }
  WaitFor<AscendC::HardEvent::S_MTE3>();  // for the scalar unit to write the last blocks
  AscendC::PipeBarrier<PIPE_MTE3>();      // for the stores that they overlap to finish
  for (uint32_t row = 0; row < rows.count; ++row) {
    AscendC::DataCopy(dst[row * rows.gm_stride + rows.length - kPerBlock], src[row * rows.ub_stride + whole],
                      kPerBlock);
  }
}

#else

constexpr uint32_t kShortestStore = 1;

template <typename T>
__aicore__ inline void CopyInPadded(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                    uint32_t count) {
  const auto padding = static_cast<uint8_t>(RoundUp(count, kBlockBytes / sizeof(T)) - count);
  AscendC::DataCopyPad(dst, src, AscendC::DataCopyExtParams(1, count * sizeof(T), 0, 0, 0),
                       AscendC::DataCopyPadExtParams<T>(true, 0, padding, T(0)));
}

template <typename T>
__aicore__ inline bool FitsOneCopy(const Rows& rows) {
  return rows.gm_stride >= rows.length && (rows.gm_stride - rows.length) * sizeof(T) <= UINT32_MAX;
}

// DataCopyPad counts the gap between rows in bytes on the GM side and in blocks on the UB side.
template <typename T>
__aicore__ inline AscendC::DataCopyExtParams PaddedCopy(const Rows& rows, bool inward) {
  const auto bytes = static_cast<uint32_t>(rows.length * sizeof(T));
  const auto gm_gap = static_cast<uint32_t>((rows.gm_stride - rows.length) * sizeof(T));
  const auto ub_gap = static_cast<uint32_t>((rows.ub_stride - rows.length) * sizeof(T) / kBlockBytes);
  return AscendC::DataCopyExtParams(static_cast<uint16_t>(rows.count), bytes, inward ? gm_gap : ub_gap,
                                    inward ? ub_gap : gm_gap, 0);
}

template <typename T>
__aicore__ inline void CopyInAtOnce(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                    const Rows& rows) {
  AscendC::DataCopyPad(dst, src, PaddedCopy<T>(rows, true), AscendC::DataCopyPadExtParams<T>());
}

template <typename T>
__aicore__ inline void CopyOutAtOnce(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                     const Rows& rows) {
  AscendC::DataCopyPad(dst, src, PaddedCopy<T>(rows, false));
}

template <typename T>
__aicore__ inline void CopyIn(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                              uint32_t count) {
  if (count > 0) CopyInAtOnce(dst, src, Rows{1, count, count, count});
}

template <typename T>
__aicore__ inline void CopyOut(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                               uint32_t count) {
  if (count > 0) CopyOutAtOnce(dst, src, Rows{1, count, count, count});
}

#endif

template <typename T>
__aicore__ inline void CopyRowsIn(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                                  const Rows& rows) {
  if (FitsOneCopy<T>(rows)) return CopyInAtOnce(dst, src, rows);
  uint32_t row = 0;
#if __NPU_ARCH__ == 2002
  row = CopyFirstRowsIn(dst, src, rows);
#endif
  for (; row < rows.count; ++row) CopyIn(dst[row * rows.ub_stride], src[row * rows.gm_stride], rows.length);
}

template <typename T>
__aicore__ inline void CopyRowsOut(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                   const Rows& rows) {
  if (FitsOneCopy<T>(rows)) return CopyOutAtOnce(dst, src, rows);
  uint32_t row = 0;
#if __NPU_ARCH__ == 2002
  row = CopyFirstRowsOut(dst, src, rows);
  const uint32_t bytes = rows.length * sizeof(T);
  if (row == 0 && bytes > kBlockBytes && bytes % kBlockBytes != 0) return CopyRaggedRowsOut(dst, src, rows);
#endif
  for (; row < rows.count; ++row) CopyOut(dst[row * rows.gm_stride], src[row * rows.ub_stride], rows.length);
}

// CopyOut for a result that one core writes in pieces of any length. On ascend310p a short piece goes through
// the data cache, which writes back whole lines, so each piece waits for those before it.
template <typename T>
__aicore__ inline void CopyPieceOut(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                                    uint32_t count) {
#if __NPU_ARCH__ == 2002
  AscendC::PipeBarrier<PIPE_ALL>();  // for the earlier pieces
  CopyOut(dst, src, count);
  AscendC::PipeBarrier<PIPE_ALL>();  // for this one, whose last block the scalar unit may have rewritten
#else
  CopyOut(dst, src, count);
#endif
}

}  // namespace cannery

// The loops of element-wise operators on the CPU.
#pragma once

#include <numeric>

#include "op_host/common/walk.h"
#include "parallel.h"
#include "simd_widen.h"

namespace cannery {

// Consecutive elements of one row of a walk.
class RowRun {
 public:
  RowRun(const Walk& walk, const Operands& operands, int64_t row) : walk_(walk), operands_(operands) {
    Seek(row);
  }

  int64_t column = 0;
  int64_t count = 0;
  int64_t following = 0;  // elements of later runs that the same thread takes next

  template <class T>
  CANNERY_INLINE T* Start(size_t operand) const {
    const uint64_t* strides = walk_.operands[operand].strides;
    return static_cast<T*>(slabs_[operand]) + row_ * strides[kRowAxis] + column * strides[kColumnAxis];
  }

  CANNERY_INLINE bool Repeats(size_t operand) const {
    return walk_.operands[operand].strides[kColumnAxis] == 0;
  }

  // How many of the run's elements an operand has.
  CANNERY_INLINE int64_t CountOf(size_t operand) const {
    return std::clamp<int64_t>(walk_.operands[operand].columns - column, 0, count);
  }

  CANNERY_INLINE int64_t columns() const { return walk_.shape[kColumnAxis]; }

  CANNERY_INLINE void NextRow() {
    column = 0;
    if (++row_ == walk_.shape[kRowAxis]) Seek((slab_ + 1) * row_);
  }

 private:
  void Seek(uint64_t row) {
    row_ = row % walk_.shape[kRowAxis];
    slab_ = row / walk_.shape[kRowAxis];
    uint64_t index[kRowAxis], rest = slab_;
    for (uint32_t axis = kRowAxis; axis-- > 0; rest /= walk_.shape[axis])
      index[axis] = rest % walk_.shape[axis];
    for (size_t i = 0; i < operands_.size(); ++i) {
      const WalkOperand& operand = walk_.operands[i];
      const uint64_t offset = std::inner_product(index, index + kRowAxis, operand.strides, uint64_t{0});
      slabs_[i] = operands_[i]->As<char>() + offset * operand.element_bytes;
    }
  }

  const Walk& walk_;
  const Operands& operands_;
  void* slabs_[kMaxOperands] = {};
  uint64_t slab_ = 0;
  uint64_t row_ = 0;
};

// Calls work(run) until the runs have covered the outputs. Operands are as WalkOver takes them.
template <class Work>
void ForEachRun(const Operands& operands, int threads, const Work& work) {
  constexpr int64_t kGrain = 1 << 18;
  const Walk walk = WalkOver(operands);
  const int64_t columns = walk.shape[kColumnAxis];
  ParallelFor(threads, Numel(operands.back()->shape), kGrain, [&](int64_t begin, int64_t end) {
    RowRun run(walk, operands, begin / columns);
    for (run.column = begin % columns; begin < end; run.NextRow()) {
      run.count = std::min(columns - run.column, end - begin);
      begin += run.count;
      run.following = end - begin;
      work(run);
    }
  });
}

// An input of a run, which may repeat one value.
template <class T>
class RunInput {
  using Lanes = WideLanes<T>;

 public:
  CANNERY_INLINE RunInput(const RowRun& run, size_t operand)
      : start_(run.Start<T>(operand)), repeats_(run.Repeats(operand)) {
    if (repeats_) repeated_ = Lanes::Broadcast(LoadWide(start_, 1)[0]);
  }

  CANNERY_INLINE typename Lanes::Value Load(int64_t first, int64_t lanes) const {
    return repeats_ ? repeated_ : LoadWide(start_ + first, lanes);
  }

 private:
  const T* start_;
  bool repeats_;
  typename Lanes::Value repeated_{};
};

}  // namespace cannery

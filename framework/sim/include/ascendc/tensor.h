// LocalTensor, a view of UB, and GlobalTensor, a view of GM.
#pragma once

#include "support.h"

namespace cannery::sim {

// What an operator between two tensors gives: a call that still lacks its dst.
template <typename Tensor>
struct Pending {
  void (*call)(const Tensor&, const Tensor&, const Tensor&, int32_t);
  const Tensor &src0, &src1;
};

}  // namespace cannery::sim

namespace AscendC {

namespace sim = ::cannery::sim;

enum class TPosition : uint8_t { GM, VECIN, VECOUT, VECCALC, LCM = VECCALC };
using QuePosition = TPosition;

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class CacheRwMode { READ = 1, WRITE, RW };

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  LocalTensor(TPosition, uint32_t address, uint32_t size)
      : ref_{address, static_cast<uint32_t>(address + size * sizeof(T)), sim::UbRef::kFixedAddress} {}
  explicit LocalTensor(const sim::UbRef& ref) : ref_(ref) {}

  CANNERY_SIM_CALL LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest;
    rest.ref_ = {static_cast<uint32_t>(ref_.address + offset * sizeof(T)), ref_.end, ref_.buffer};
    return rest;
  }

  void operator=(const sim::Pending<LocalTensor>& pending) {
    pending.call(*this, pending.src0, pending.src1, GetSize());
  }

  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(ref_);
  }

  CANNERY_SIM_CALL T GetValue(uint32_t index) const {
    T value;
    sim::ReadUb(&value, ref_, index, sizeof(T));
    return value;
  }

  template <typename S>
  void SetValue(uint32_t index, S value) const {
    const T element = static_cast<T>(value);
    sim::WriteUb(ref_, index, &element, sizeof(T));
  }

  T& operator()(uint32_t index) const { return *static_cast<T*>(sim::UbElement(ref_, index, sizeof(T))); }

  uint64_t GetPhyAddr(uint32_t offset = 0) const { return ref_.address + offset * sizeof(T); }
  uint32_t GetSize() const { return (ref_.end - ref_.address) / sizeof(T); }
  void SetSize(uint32_t size) { ref_.end = ref_.address + size * sizeof(T); }

  CANNERY_SIM_INLINE const sim::UbRef& SimRef() const { return ref_; }

 private:
  sim::UbRef ref_;
};

template <typename T>
class GlobalTensor {
 public:
  using PrimType = T;

  void SetGlobalBuffer(__gm__ T* buffer, uint64_t size = 0) {
    data_ = buffer;
    size_ = size;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.SetGlobalBuffer(data_ + offset, size_ - offset);
    return rest;
  }

  CANNERY_SIM_CALL T GetValue(uint64_t index) const {
    T value;
    sim::ReadGm(&value, data_ + index, sizeof(T));
    return value;
  }

  CANNERY_SIM_CALL void SetValue(uint64_t index, T value) { sim::WriteGm(data_ + index, &value, sizeof(T)); }

  __gm__ T& operator()(uint64_t index) const { return data_[index]; }

  const __gm__ T* GetPhyAddr() const { return data_; }
  __gm__ T* GetPhyAddr(uint64_t offset) const { return data_ + offset; }
  uint64_t GetSize() const { return size_; }

  template <CacheRwMode kAccess = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    bypass_l2_ = mode == CacheMode::CACHE_MODE_DISABLE;
  }

  CANNERY_SIM_INLINE T* SimData() const { return data_; }
  CANNERY_SIM_INLINE bool SimBypassesL2() const { return bypass_l2_; }

 private:
  T* data_ = nullptr;
  uint64_t size_ = 0;
  bool bypass_l2_ = false;
};

}  // namespace AscendC

// LocalTensor, a view of UB, and GlobalTensor, a view of GM.
#pragma once

#include "shape_info.h"
#include "support.h"

namespace cannery::sim {

// What an operator between two tensors gives: a call that still lacks its dst.
template <typename Call, typename Tensor>
struct Pending {
  const Tensor &src0, &src1;
};

template <typename T>
constexpr uint64_t BytesFor(uint64_t elements) {
  return kBitsOf<T> == 4 ? elements / 2 : elements * sizeof(T);
}

}  // namespace cannery::sim

namespace AscendC {

// The positions between GM and VECIN are the cube's.
enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  MAX
};
using QuePosition = TPosition;
using TBufHandle = uint8_t*;

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  LocalTensor(TPosition, uint32_t address, uint32_t size)
      : ref_{address, static_cast<uint32_t>(address + sim::BytesFor<T>(size)), sim::UbRef::kFixedAddress} {}
  explicit LocalTensor(const sim::UbRef& ref) : ref_(ref) {}

  CANNERY_SIM_CALL LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest;
    rest.ref_ = {
        static_cast<uint32_t>(ref_.address + (sim::kBitsOf<T> == 4 ? offset / 2 : offset * sizeof(T))),
        ref_.end, ref_.buffer};
    return rest;
  }

  template <typename Call, typename Source>
  void operator=(const sim::Pending<Call, Source>& pending) {
    Call::Run(*this, pending.src0, pending.src1);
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

  uint64_t GetPhyAddr(uint32_t offset = 0) const { return ref_.address + sim::BytesFor<T>(offset); }
  TBufHandle GetBufferHandle() const { return (TBufHandle)intptr_t{ref_.buffer + 1}; }
  uint32_t GetSize() const { return sim::kBitsOf<T> == 4 ? 2 * GetLength() : GetLength() / sizeof(T); }
  uint32_t GetLength() const { return ref_.end - ref_.address; }
  void SetSize(uint32_t size) { SetBufferLen(sim::BytesFor<T>(size)); }
  void SetBufferLen(uint32_t bytes) { ref_.end = ref_.address + bytes; }

  template <typename S>
  void SetAddrWithOffset(LocalTensor<S>& other, uint32_t offset) {
    ref_ = other[offset].SimRef();
  }

  void SetShapeInfo(const ShapeInfo& shape) { sim::SetShape(ref_.address, shape.SimShape()); }
  ShapeInfo GetShapeInfo() const { return ShapeInfo(sim::ShapeAt(ref_.address)); }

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
    rest.SetGlobalBuffer(GetPhyAddr(offset), size_ - offset);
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
  __gm__ T* GetPhyAddr(uint64_t offset) const { return data_ + (sim::kBitsOf<T> == 4 ? offset / 2 : offset); }
  uint64_t GetSize() const { return size_; }

  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    static_assert(sim::kIs950 && sizeof(U), "this chip has no ReinterpretCast of a GlobalTensor");
    GlobalTensor<U> other;
    other.SetGlobalBuffer(reinterpret_cast<U*>(data_), size_ * sim::kBitsOf<T> / sim::kBitsOf<U>);
    return other;
  }

  void SetShapeInfo(const ShapeInfo& shape) { sim::SetShape((uintptr_t)data_, shape.SimShape()); }
  ShapeInfo GetShapeInfo() const { return ShapeInfo(sim::ShapeAt((uintptr_t)data_)); }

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

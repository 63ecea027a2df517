// An argument that is a list of tensors. It is an array of 64-bit words in GM:
//   the byte offset of the addresses; for each tensor a head and its sizes; then each tensor's address.
// A head holds the rank in its lower half. Its upper half is the tensor's index, or in the first head the
// count.
#pragma once

#include "tensor.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* sizes) { sizes_ = sizes; }
  uint64_t GetDim() { return rank_; }
  uint64_t GetIndex() { return index_; }
  uint64_t GetShape(uint32_t axis) { return ASSERT(axis < rank_), sizes_[axis]; }
  T* GetDataPtr() { return data_; }

  // As CANN's does, it gives the tensor its size in bytes.
  GlobalTensor<T> GetDataObj() {
    uint32_t bytes = sizeof(T);
    for (uint32_t axis = 0; axis < rank_; ++axis) bytes *= sizes_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, bytes);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint32_t rank_ = 0, index_ = 0;
  uint64_t* sizes_ = nullptr;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* list, uint32_t = 0, uint32_t = 0) { Init(list); }

  void Init(void* list, uint32_t = 0, uint32_t = 0) {
    const uint64_t* words = static_cast<uint64_t*>(list);
    heads_ = words + 1;
    addresses_ = words + words[0] / sizeof(uint64_t);
    rank_ = static_cast<uint32_t>(heads_[0]);
    count_ = heads_[0] >> 32;
    // A list without shapes has one head and one filler.
    if (count_ == 0) count_ = (*(addresses_ - (rank_ ? rank_ + 1 : 2)) >> 32) + 1;
  }

  uint32_t GetSize() { return count_; }

  template <typename T>
  T* GetDataPtr(uint32_t index) {
    ASSERT(index < count_);
    return reinterpret_cast<T*>(addresses_[index]);
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& tensor, uint32_t index) {
    tensor.data_ = GetDataPtr<T>(index);
    tensor.rank_ = rank_, tensor.index_ = index;
    for (uint32_t axis = 0; axis < rank_; ++axis)
      tensor.sizes_[axis] = heads_[index * (rank_ + 1) + 1 + axis];
  }

 private:
  const uint64_t *heads_ = nullptr, *addresses_ = nullptr;
  uint32_t rank_ = 0, count_ = 0;
};

}  // namespace AscendC

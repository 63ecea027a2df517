// An uninitialised array that needs no allocation while it is short.
#pragma once

#include <cstdint>
#include <memory>

namespace cannery {

template <class T, int kInlineCount>
class SmallBuffer {
 public:
  explicit SmallBuffer(int64_t count)
      : heap_(count > kInlineCount ? new T[count] : nullptr), data_(heap_ ? heap_.get() : inline_) {}
  SmallBuffer(const SmallBuffer&) = delete;
  SmallBuffer& operator=(const SmallBuffer&) = delete;

  T* data() const { return data_; }
  T& operator[](int64_t index) const { return data_[index]; }

 private:
  std::unique_ptr<T[]> heap_;
  T* data_;
  T inline_[kInlineCount];
};

}  // namespace cannery

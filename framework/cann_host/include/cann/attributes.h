// A node's attributes. Each is untyped memory, which host code reads as the type that it expects.
#pragma once

#include "cann/types.h"

namespace gert {

// The elements follow the object.
class ContinuousVector {
 public:
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }
  const void* GetData() const { return this + 1; }

 private:
  uint64_t size_;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

// The lists follow the object, one after another. Their elements have 8 bytes.
class ContinuousVectorVector {
 public:
  size_t GetSize() const { return size_; }
  const ContinuousVector* Get(size_t index) const {
    const ContinuousVector* list = reinterpret_cast<const ContinuousVector*>(this + 1);
    for (size_t skipped = 0; skipped < index && index < size_; ++skipped) list += 1 + list->GetSize();
    return index < size_ ? list : nullptr;
  }

 private:
  uint64_t size_;
};

struct RuntimeAttrs {
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    return index < values.size() ? static_cast<const T*>(static_cast<const void*>(values[index].data()))
                                 : nullptr;
  }
  size_t GetAttrNum() const { return values.size(); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

  std::vector<std::vector<uint64_t>> values;  // The simulator's own.
};

}  // namespace gert

namespace cannery {
namespace host {

// An attribute as RuntimeAttrs holds it, filled up with zeros to whole words.
using Words = std::vector<uint64_t>;

inline Words WordsOf(const void* value, size_t bytes) {
  Words words((bytes + 7) / 8);
  if (bytes > 0) std::memcpy(words.data(), value, bytes);
  return words;
}

template <class T>
Words Encode(T value) {
  return WordsOf(&value, sizeof value);
}

inline Words Encode(const std::string& text) { return WordsOf(text.c_str(), text.size() + 1); }

template <class T>
Words Encode(const std::vector<T>& list) {
  Words words = WordsOf(list.data(), list.size() * sizeof(T));
  words.insert(words.begin(), list.size());
  return words;
}

inline Words Encode(const std::vector<bool>& list) {
  return Encode(std::vector<uint8_t>(list.begin(), list.end()));
}

inline Words Encode(const std::vector<std::vector<int64_t>>& lists) {
  Words words{lists.size()};
  for (const std::vector<int64_t>& list : lists) {
    for (uint64_t word : Encode(list)) words.push_back(word);
  }
  return words;
}

}  // namespace host
}  // namespace cannery

// Tiling structs that are declared field by field. As in CANN, a field is aligned to its size, and a struct
// to 8 bytes; fields that tiling does not set are zero.
#pragma once

#include "cann/registry.h"

namespace optiling {

class TilingDef {
 public:
  size_t GetDataSize() const { return (layout_.bytes + 7) / 8 * 8; }
  const char* GetTilingClassName() const { return layout_.name.c_str(); }

  // From now on, setters write straight to `data`.
  void SetDataPtr(void* data) {
    outside_ = static_cast<char*>(data);
    for (const Member& member : members_) member.In(this)->SetDataPtr(outside_ + member.offset);
  }

  void SaveToBuffer(void* to, size_t capacity) {
    if (outside_ != nullptr) return;
    if (to == nullptr || capacity < GetDataSize()) {
      return cannery::host::LogError("SaveToBuffer has no room for " + layout_.name);
    }
    std::copy(own_.begin(), own_.end(), static_cast<char*>(to));
    for (const Member& member : members_) {
      member.In(this)->SaveToBuffer(static_cast<char*>(to) + member.offset, capacity - member.offset);
    }
  }

  const cannery::host::StructLayout& CanneryLayout() const { return layout_; }

 protected:
  explicit TilingDef(const char* name) { layout_.name = name; }

  // These two return the new field's offset.
  size_t CanneryAddField(const char* type, const char* name, size_t element_bytes, size_t length) {
    return Add({type, name, 0, element_bytes * std::max<size_t>(length, 1), length, nullptr}, element_bytes);
  }
  size_t CanneryAddStruct(const char* name, TilingDef& nested) {
    const auto layout = std::make_shared<cannery::host::StructLayout>(nested.layout_);
    const size_t offset = Add({layout->name, name, 0, nested.GetDataSize(), 0, layout}, 8);
    members_.push_back({reinterpret_cast<char*>(&nested) - reinterpret_cast<char*>(this), offset});
    return offset;
  }

  template <class T>
  T* CanneryField(size_t offset) const {
    return static_cast<T*>(static_cast<void*>((outside_ != nullptr ? outside_ : own_.data()) + offset));
  }

 private:
  // A nested struct. Its place is relative, so that copies of the whole find their own.
  struct Member {
    TilingDef* In(TilingDef* whole) const {
      return reinterpret_cast<TilingDef*>(reinterpret_cast<char*>(whole) + distance);
    }

    std::ptrdiff_t distance;
    size_t offset;
  };

  size_t Add(cannery::host::StructLayout::Field field, size_t alignment) {
    field.offset = (layout_.bytes + alignment - 1) / alignment * alignment;
    layout_.bytes = field.offset + field.bytes;
    layout_.fields.push_back(field);
    own_.resize(GetDataSize());
    return field.offset;
  }

  cannery::host::StructLayout layout_;
  std::vector<Member> members_;
  mutable std::vector<char> own_;
  char* outside_ = nullptr;
};

}  // namespace optiling

#define BEGIN_TILING_DATA_DEF(Name)                \
  class Name : public ::optiling::TilingDef {      \
   public:                                         \
    Name() : TilingDef(#Name) {}                   \
    explicit Name(void* data) : TilingDef(#Name) { \
      if (data != nullptr) SetDataPtr(data);       \
    }

#define TILING_DATA_FIELD_DEF(Type, name)                                      \
  void set_##name(Type value) { *CanneryField<Type>(name##_offset_) = value; } \
  Type get_##name() const { return *CanneryField<Type>(name##_offset_); }      \
  size_t name##_offset_ = CanneryAddField(#Type, #name, sizeof(Type), 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, length, name)                                                  \
  void set_##name(const Type* values) { std::memmove(get_##name(), values, (length) * sizeof(Type)); } \
  Type* get_##name() const { return CanneryField<Type>(name##_offset_); }                              \
  size_t name##_offset_ = CanneryAddField(#Type, #name, sizeof(Type), length);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  Type name;                                     \
  size_t name##_offset_ = CanneryAddStruct(#name, name);

// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

#define REGISTER_TILING_DATA_CLASS(OpType, Name)                           \
  CANNERY_AT_LOAD = cannery::host::ThisLibrary().tiling_structs[#OpType] = \
      []() -> cannery::host::StructLayout { return Name().CanneryLayout(); };

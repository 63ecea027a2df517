// Status codes, element types and formats. The numbers are CANN's.
#pragma once

// Host code counts on CANN's headers to bring these in.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cann/c_types.h"

using UINT32 = uint32_t;

namespace ge {

using std::function;
using std::shared_ptr;
using std::string;
using std::vector;

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
static const std::vector<int64_t> UNKNOWN_SHAPE = {-1};
static const std::vector<int64_t> UNKNOWN_RANK = {-2};
// GetSizeByDataType gives this plus the number of bits for a type that is not whole bytes.
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define CANNERY_ENUMERATOR(name, code, bits, text) name = code,
enum DataType { CANNERY_DATA_TYPES(CANNERY_ENUMERATOR) DT_MAX };
#undef CANNERY_ENUMERATOR
#define CANNERY_ENUMERATOR(name, code) FORMAT_##name = code,
enum Format { CANNERY_FORMATS(CANNERY_ENUMERATOR) };
#undef CANNERY_ENUMERATOR

}  // namespace ge

namespace cannery {
namespace host {

struct TypeFacts {
  const char* enumerator;
  int bits;
  const char* name;
};

inline TypeFacts FactsOf(int32_t type) {
  switch (type) {
#define CANNERY_CASE(name, code, bits, text) \
  case code:                                 \
    return {#name, bits, text};
    CANNERY_DATA_TYPES(CANNERY_CASE)
#undef CANNERY_CASE
  }
  return {"UNDEFINED", 0, "an unknown type"};
}

}  // namespace host
}  // namespace cannery

namespace ge {

inline int GetSizeByDataType(DataType type) {
  const int bits = cannery::host::FactsOf(type).bits;
  if (bits == 0) return -1;
  return bits % 8 == 0 ? bits / 8 : kDataTypeSizeBitOffset + bits;
}

inline int64_t GetSizeInBytes(int64_t elements, DataType type) {
  const int bits = cannery::host::FactsOf(type).bits;
  return bits == 0 || elements < 0 ? -1 : (elements * bits + 7) / 8;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }

inline const char* GetFormatName(Format format) {
  switch (GetPrimaryFormat(format)) {
#define CANNERY_CASE(name, code) \
  case code:                     \
    return #name;
    CANNERY_FORMATS(CANNERY_CASE)
#undef CANNERY_CASE
  }
  return "RESERVED";
}

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text == nullptr ? "" : text) {}
  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

struct TypeUtils {
  static std::string DataTypeToSerialString(DataType type) {
    return type == DT_BF16 ? "DT_BFLOAT16" : cannery::host::FactsOf(type).enumerator;
  }
  static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
  static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
  static bool GetDataTypeLength(DataType type, uint32_t& bytes) {
    const int size = GetSizeByDataType(type);
    if (size > 0) bytes = static_cast<uint32_t>(size);
    return size > 0;
  }
};

template <class A, class B, class Result>
bool MulOverflow(A a, B b, Result& product) {
  return __builtin_mul_overflow(a, b, &product);
}

template <class A, class B, class Result>
bool AddOverflow(A a, B b, Result& sum) {
  return __builtin_add_overflow(a, b, &sum);
}

// Only the graph compiler's callbacks take one, and the simulator calls none of them.
class Operator;

}  // namespace ge

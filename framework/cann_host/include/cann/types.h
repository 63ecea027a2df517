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

// Tells host code that these headers stand in for CANN's.
#define CANNERY_SIMULATED_HOST 1

// Name, code, bits (0 if there is no fixed size), and the name in messages.
#define CANNERY_DATA_TYPES(X)                   \
  X(DT_FLOAT, 0, 32, "float32")                 \
  X(DT_FLOAT16, 1, 16, "float16")               \
  X(DT_INT8, 2, 8, "int8")                      \
  X(DT_INT32, 3, 32, "int32")                   \
  X(DT_UINT8, 4, 8, "uint8")                    \
  X(DT_INT16, 6, 16, "int16")                   \
  X(DT_UINT16, 7, 16, "uint16")                 \
  X(DT_UINT32, 8, 32, "uint32")                 \
  X(DT_INT64, 9, 64, "int64")                   \
  X(DT_UINT64, 10, 64, "uint64")                \
  X(DT_DOUBLE, 11, 64, "float64")               \
  X(DT_BOOL, 12, 8, "bool")                     \
  X(DT_STRING, 13, 0, "string")                 \
  X(DT_DUAL_SUB_INT8, 14, 8, "dual_sub_int8")   \
  X(DT_DUAL_SUB_UINT8, 15, 8, "dual_sub_uint8") \
  X(DT_COMPLEX64, 16, 64, "complex64")          \
  X(DT_COMPLEX128, 17, 128, "complex128")       \
  X(DT_QINT8, 18, 8, "qint8")                   \
  X(DT_QINT16, 19, 16, "qint16")                \
  X(DT_QINT32, 20, 32, "qint32")                \
  X(DT_QUINT8, 21, 8, "quint8")                 \
  X(DT_QUINT16, 22, 16, "quint16")              \
  X(DT_RESOURCE, 23, 64, "resource")            \
  X(DT_STRING_REF, 24, 0, "string_ref")         \
  X(DT_DUAL, 25, 40, "dual")                    \
  X(DT_VARIANT, 26, 64, "variant")              \
  X(DT_BF16, 27, 16, "bfloat16")                \
  X(DT_UNDEFINED, 28, 0, "undefined")           \
  X(DT_INT4, 29, 4, "int4")                     \
  X(DT_UINT1, 30, 1, "uint1")                   \
  X(DT_INT2, 31, 2, "int2")                     \
  X(DT_UINT2, 32, 2, "uint2")                   \
  X(DT_COMPLEX32, 33, 32, "complex32")          \
  X(DT_HIFLOAT8, 34, 8, "hifloat8")             \
  X(DT_FLOAT8_E5M2, 35, 8, "float8_e5m2")       \
  X(DT_FLOAT8_E4M3FN, 36, 8, "float8_e4m3fn")   \
  X(DT_FLOAT8_E8M0, 37, 8, "float8_e8m0")       \
  X(DT_FLOAT6_E3M2, 38, 6, "float6_e3m2")       \
  X(DT_FLOAT6_E2M3, 39, 6, "float6_e2m3")       \
  X(DT_FLOAT4_E2M1, 40, 4, "float4_e2m1")       \
  X(DT_FLOAT4_E1M2, 41, 4, "float4_e1m2")       \
  X(DT_HIFLOAT4, 42, 4, "hifloat4")

#define CANNERY_FORMATS(X)                                                                                   \
  X(NCHW, 0)                                                                                                 \
  X(NHWC, 1)                                                                                                 \
  X(ND, 2) X(NC1HWC0, 3) X(FRACTAL_Z, 4) X(NC1C0HWPAD, 5) X(NHWC1C0, 6) X(C1HWNC0, 9) X(NC1HWC0_C04, 12)     \
      X(FRACTAL_Z_C04, 13) X(CHWN, 14) X(HWCN, 16) X(C1HWNCoC0, 25) X(MD, 26) X(NDHWC, 27) X(FRACTAL_ZZ, 28) \
          X(FRACTAL_NZ, 29) X(NCDHW, 30) X(DHWCN, 31) X(NDC1HWC0, 32) X(FRACTAL_Z_3D, 33) X(CN, 34)          \
              X(NC, 35) X(DHWNC, 36) X(FRACTAL_ZN_LSTM, 38) X(FRACTAL_Z_G, 39) X(RESERVED, 40) X(ALL, 41)    \
                  X(NULL, 42) X(ND_RNN_BIAS, 43) X(FRACTAL_ZN_RNN, 44) X(NCL, 47) X(C1HWC0, 49)              \
                      X(FRACTAL_NZ_C0_16, 50) X(FRACTAL_NZ_C0_32, 51) X(FRACTAL_NZ_C0_2, 52)                 \
                          X(FRACTAL_NZ_C0_4, 53) X(FRACTAL_NZ_C0_8, 54) X(END, 55) X(MAX, 255)

#define CANNERY_C_ENUMERATOR(name, code, bits, text) C_##name = code,
enum C_DataType { CANNERY_DATA_TYPES(CANNERY_C_ENUMERATOR) C_DT_MAX };
#undef CANNERY_C_ENUMERATOR
#define CANNERY_C_ENUMERATOR(name, code) C_FORMAT_##name = code,
enum C_Format { CANNERY_FORMATS(CANNERY_C_ENUMERATOR) };
#undef CANNERY_C_ENUMERATOR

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

// CANN's element types and formats as plain enumerators, which kernels may use too.
#pragma once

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

#define CANNERY_FORMATS(X) \
  X(NCHW, 0)               \
  X(NHWC, 1)               \
  X(ND, 2)                 \
  X(NC1HWC0, 3)            \
  X(FRACTAL_Z, 4)          \
  X(NC1C0HWPAD, 5)         \
  X(NHWC1C0, 6)            \
  X(C1HWNC0, 9)            \
  X(NC1HWC0_C04, 12)       \
  X(FRACTAL_Z_C04, 13)     \
  X(CHWN, 14)              \
  X(HWCN, 16)              \
  X(C1HWNCoC0, 25)         \
  X(MD, 26)                \
  X(NDHWC, 27)             \
  X(FRACTAL_ZZ, 28)        \
  X(FRACTAL_NZ, 29)        \
  X(NCDHW, 30)             \
  X(DHWCN, 31)             \
  X(NDC1HWC0, 32)          \
  X(FRACTAL_Z_3D, 33)      \
  X(CN, 34)                \
  X(NC, 35)                \
  X(DHWNC, 36)             \
  X(FRACTAL_ZN_LSTM, 38)   \
  X(FRACTAL_Z_G, 39)       \
  X(RESERVED, 40)          \
  X(ALL, 41)               \
  X(NULL, 42)              \
  X(ND_RNN_BIAS, 43)       \
  X(FRACTAL_ZN_RNN, 44)    \
  X(NCL, 47)               \
  X(C1HWC0, 49)            \
  X(FRACTAL_NZ_C0_16, 50)  \
  X(FRACTAL_NZ_C0_32, 51)  \
  X(FRACTAL_NZ_C0_2, 52)   \
  X(FRACTAL_NZ_C0_4, 53)   \
  X(FRACTAL_NZ_C0_8, 54)   \
  X(END, 55)               \
  X(MAX, 255)

#define CANNERY_C_ENUMERATOR(name, code, bits, text) C_##name = code,
enum C_DataType { CANNERY_DATA_TYPES(CANNERY_C_ENUMERATOR) C_DT_MAX };
#undef CANNERY_C_ENUMERATOR
#define CANNERY_C_ENUMERATOR(name, code) C_FORMAT_##name = code,
enum C_Format { CANNERY_FORMATS(CANNERY_C_ENUMERATOR) };
#undef CANNERY_C_ENUMERATOR

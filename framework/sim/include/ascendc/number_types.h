// The element types beyond C++'s own and the two 16-bit floats, and the numbers by which CANN names them.
#pragma once

#include "language.h"

using float16_t = half;
using float32_t = float;

// On its own it takes a byte; in a tensor, two share one.
struct int4b_t {
  int4b_t() = default;
  constexpr int4b_t(int32_t value) : storage(value & 15) {}
  constexpr operator int8_t() const { return (storage ^ 8) - 8; }

  uint8_t storage;
};

#if __NPU_ARCH__ != 3510
using fp4x2_e2m1_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;
using fp8_e5m2_t = uint8_t;
using fp8_e4m3fn_t = uint8_t;
using fp8_e8m0_t = uint8_t;
#endif

namespace AscendC {
using ::int4b_t;
}

// An operator's build compares ORIG_DTYPE_X and FORMAT_X with these in #if. A program that holds host code
// too gets the same names from CANN's host headers.
#ifndef __NPU_DEVICE__
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41

#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_FRACTAL_Z_C04 13
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_DHWCN 31
#define FORMAT_NDC1HWC0 32
#define FORMAT_FRACTAL_Z_3D 33
#define FORMAT_NCL 47
#endif

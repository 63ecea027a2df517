// The sizes that AscendC names. Each has the vendor's type, on which a kernel's templates and braces depend.
#pragma once

#include "language.h"

namespace AscendC {

constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32, BLOCK_CUBE = 16, BYTE_PER_FRACTAL = 512;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;

constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256, DEFAULT_BLOCK_SIZE = 256, DEFAULT_BLK_NUM = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t HALF_REPEAT_SIZE = 128, FLOAT_REPEAT_SIZE = 64;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = 255 * 128, MAX_REPEAT_FLOAT_SIZE = 255 * 64;

constexpr int32_t DEFAULT_BLK_STRIDE = 1, DEFAULT_REDUCE_DST_REP_STRIDE = 1, HALF_FACTOR = 2;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4,
                  ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;

constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr int32_t FULL_MASK_LEN = 128, HALF_MASK_LEN = 64, maskBitNum = 64;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8, BRCB_MAX_REPEAT_SIZE = 255 * 8;
constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16, K_MAX_DIM = 8;

constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;

constexpr uint32_t TOTAL_UB_SIZE = (cannery::sim::kIs310p ? 256 : cannery::sim::kIs950 ? 248 : 192) * 1024;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - (cannery::sim::kIs950 ? 0 : TMP_UB_SIZE);
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
#if __NPU_ARCH__ != 2002
constexpr uint32_t CACHE_LINE_SIZE = 64;
#endif
#if __NPU_ARCH__ == 3510
constexpr uint32_t VECTOR_REG_WIDTH = 256, ONE_BLOCK_SIZE = 32, B64_DATA_NUM_PER_REPEAT = 32;
#endif

}  // namespace AscendC

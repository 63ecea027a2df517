// The tiling structs of the high-level calls, laid out as CANN's host code fills them. The simulated calls
// read only the shapes in them. Host code includes this file too, so it is C++11.
#pragma once

#include <stdint.h>

namespace AscendC {
namespace tiling {

#define CANNERY_SIM_SOFTMAX_FIELDS                                                                     \
  uint32_t srcM = 0, srcK = 0, srcSize = 0, outMaxM = 0, outMaxK = 0, outMaxSize = 0, splitM = 0,      \
           splitK = 0, splitSize = 0, reduceM = 0, reduceK = 0, reduceSize = 0, rangeM = 0, tailM = 0, \
           tailSplitSize = 0, tailReduceSize = 0

struct SoftMaxTiling {
  CANNERY_SIM_SOFTMAX_FIELDS;
};

struct LogSoftMaxTiling {
  CANNERY_SIM_SOFTMAX_FIELDS;
};

#undef CANNERY_SIM_SOFTMAX_FIELDS

struct RmsNormTiling {
  uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0;
  float reciprocalOfHLength = 0;
  uint32_t mainBshLength = 0, mainBsLength = 0, mainBsLengthAlign = 0, loopRound = 0, inputTailPos = 0,
           tailBshLength = 0, tailBsLength = 0;
};

struct LayerNormTiling {
  uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, inputXSize = 0, meanVarSize = 0,
           numberOfTmpBuf = 0, meanTmpTensorPos = 0, meanTmpTensorSize = 0, varianceTmpTensorPos = 0,
           varianceTmpTensorSize = 0, tmpBufSize = 0, oneTmpSize = 0, firstTmpStartPos = 0,
           secondTmpStartPos = 0, thirdTmpStartPos = 0, loopRound = 0, inputRoundSize = 0, inputTailSize = 0,
           inputTailPos = 0, meanVarRoundSize = 0, meanVarTailSize = 0, meanVarTailPos = 0, bshCurLength = 0,
           bsCurLength = 0;
  float lastDimValueBack = 0;
};

struct LayerNormSeparateTiling {
  uint32_t aLength = 0, rLength = 0, halfAddRepeatTimes = 0, rHeadLength = 0;
  float k2Rec = 0, k2RRec = 0;
  uint32_t inputXSize = 0, meanVarSize = 0, numberOfTmpBuf = 0, varianceTmpTensorPos = 0,
           varianceTmpTensorSize = 0, tmpBufSize = 0, oneTmpSize = 0, firstTmpStartPos = 0,
           secondTmpStartPos = 0, thirdTmpStartPos = 0, loopRound = 0, inputRoundSize = 0, inputTailSize = 0,
           inputTailPos = 0, meanVarRoundSize = 0, meanVarTailSize = 0, meanVarTailPos = 0, arCurLength = 0,
           aCurLength = 0;
  float rValueBack = 0;
};

struct PadTiling {
  uint32_t srcHeight = 0, srcWidth = 0, srcOriWidth = 0, widthWithoutLastBlock = 0, blocksPerRow = 0,
           heightTiling = 0, heightFractal = 0, heightFractalTail = 0, mainLoopOffset = 0,
           tailBlockOffset = 0, tmpBuffer1BlockNum = 0, tmpBuffer1RowNum = 0, tmpBuffer2Offset = 0,
           widthTiling = 0, widthFractal = 0, widthFractalTail = 0, widthFractalTailAlingned = 0,
           brcbTiling = 0, brcbFractal = 0, brcbFractalTail = 0, maxRepeatTimes = 0,
           brcbTilingRepeatTimes = 0, brcbTilingRepeatTimesTail = 0, brcbFractalTailRepeatTimes = 0,
           brcbFractalTailRepeatTimesTail = 0, reserved = 0;
};

struct UnPadTiling {
  uint32_t srcHeight = 0, srcWidth = 0, tmpBuffer1BlockNum = 0, tmpBuffer1RowNum = 0, tmpBuffer2Offset = 0,
           widthTiling = 0, widthFractal = 0, widthFractalTail = 0;
};

// The cube is not simulated, but vector kernels often share a tiling struct with a kernel that uses it.
// A kernel's own -D M or -D N must not reach the fields.
#pragma push_macro("M")
#pragma push_macro("N")
#undef M
#undef N
struct TCubeTiling {
  int32_t usedCoreNum, M, N, Ka, Kb, singleCoreM, singleCoreN, singleCoreK, baseM, baseN, baseK, depthA1,
      depthB1, stepM, stepN, isBias, transLength, iterateOrder, shareMode, shareL1Size, shareL0CSize,
      shareUbSize, batchM, batchN, singleBatchM, singleBatchN, stepKa, stepKb, depthAL1CacheUB,
      depthBL1CacheUB, dbL0A, dbL0B, dbL0C, ALayoutInfoB, ALayoutInfoS, ALayoutInfoN, ALayoutInfoG,
      ALayoutInfoD, BLayoutInfoB, BLayoutInfoS, BLayoutInfoN, BLayoutInfoG, BLayoutInfoD, CLayoutInfoB,
      CLayoutInfoS1, CLayoutInfoN, CLayoutInfoG, CLayoutInfoS2, BatchNum, mxTypePara;
};
#pragma pop_macro("N")
#pragma pop_macro("M")

}  // namespace tiling
}  // namespace AscendC

using AscendC::tiling::LayerNormSeparateTiling;
using AscendC::tiling::LayerNormTiling;
using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::TCubeTiling;
using AscendC::tiling::UnPadTiling;

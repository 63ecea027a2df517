// The tiling structs of the high-level calls, laid out as CANN's host code fills them. The simulated calls
// read only the shapes in them. Host code includes this file too, so it is C++11.
#pragma once

#include <stdint.h>

namespace AscendC {
namespace tiling {

// U is applied to each uint32_t field and F to each float, here and in the host's tiling/tiling_api.h.
// clang-format off
#define CANNERY_SIM_SOFTMAX_FIELDS(U, F) \
  U(srcM) U(srcK) U(srcSize) U(outMaxM) U(outMaxK) U(outMaxSize) U(splitM) U(splitK) U(splitSize) \
  U(reduceM) U(reduceK) U(reduceSize) U(rangeM) U(tailM) U(tailSplitSize) U(tailReduceSize)
#define CANNERY_SIM_RMS_NORM_FIELDS(U, F) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) F(reciprocalOfHLength) U(mainBshLength) \
  U(mainBsLength) U(mainBsLengthAlign) U(loopRound) U(inputTailPos) U(tailBshLength) U(tailBsLength)
#define CANNERY_SIM_LAYER_NORM_FIELDS(U, F) \
  U(bLength) U(sLength) U(hLength) U(originalHLength) U(inputXSize) U(meanVarSize) U(numberOfTmpBuf) \
  U(meanTmpTensorPos) U(meanTmpTensorSize) U(varianceTmpTensorPos) U(varianceTmpTensorSize) \
  U(tmpBufSize) U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) \
  U(inputRoundSize) U(inputTailSize) U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) \
  U(meanVarTailPos) U(bshCurLength) U(bsCurLength) F(lastDimValueBack)
#define CANNERY_SIM_SEPARATE_NORM_FIELDS(U, F) \
  U(aLength) U(rLength) U(halfAddRepeatTimes) U(rHeadLength) F(k2Rec) F(k2RRec) U(inputXSize) \
  U(meanVarSize) U(numberOfTmpBuf) U(varianceTmpTensorPos) U(varianceTmpTensorSize) U(tmpBufSize) \
  U(oneTmpSize) U(firstTmpStartPos) U(secondTmpStartPos) U(thirdTmpStartPos) U(loopRound) \
  U(inputRoundSize) U(inputTailSize) U(inputTailPos) U(meanVarRoundSize) U(meanVarTailSize) \
  U(meanVarTailPos) U(arCurLength) U(aCurLength) F(rValueBack)
#define CANNERY_SIM_PAD_FIELDS(U, F) \
  U(srcHeight) U(srcWidth) U(srcOriWidth) U(widthWithoutLastBlock) U(blocksPerRow) U(heightTiling) \
  U(heightFractal) U(heightFractalTail) U(mainLoopOffset) U(tailBlockOffset) U(tmpBuffer1BlockNum) \
  U(tmpBuffer1RowNum) U(tmpBuffer2Offset) U(widthTiling) U(widthFractal) U(widthFractalTail) \
  U(widthFractalTailAlingned) U(brcbTiling) U(brcbFractal) U(brcbFractalTail) U(maxRepeatTimes) \
  U(brcbTilingRepeatTimes) U(brcbTilingRepeatTimesTail) U(brcbFractalTailRepeatTimes) \
  U(brcbFractalTailRepeatTimesTail) U(reserved)
#define CANNERY_SIM_UNPAD_FIELDS(U, F) \
  U(srcHeight) U(srcWidth) U(tmpBuffer1BlockNum) U(tmpBuffer1RowNum) U(tmpBuffer2Offset) U(widthTiling) \
  U(widthFractal) U(widthFractalTail)
// CANN has two fields of 16 bits in the place of each of the last four.
#define CANNERY_SIM_TOP_K_FIELDS(U, F) \
  U(tmpLocalSize) U(allDataSize) U(innerDataSize) U(sortRepeat) U(mrgSortRepeat) U(kAlignFourBytes) \
  U(kAlignTwoBytes) U(maskOffset) U(maskVreducev2FourBytes) U(maskVreducev2TwoBytes) \
  U(mrgSortSrc1offset) U(mrgSortSrc2offset) U(mrgSortSrc3offset) U(mrgSortTwoQueueSrc1Offset) \
  U(mrgFourQueueTailPara1) U(mrgFourQueueTailPara2) U(srcIndexOffset) U(copyUbToUbBlockCount) \
  U(topkMrgSrc1MaskSizeOffset) U(topkNSmallSrcIndexOffset) U(vreduceValMask0) U(vreduceValMask1) \
  U(vreduceIdxMask0) U(vreduceIdxMask1) U(vreducehalfValMask01) U(vreducehalfValMask23) \
  U(vreducehalfValMask45) U(vreducehalfValMask67)

#define CANNERY_SIM_UNSIGNED(name) uint32_t name = 0;
#define CANNERY_SIM_FLOAT(name) float name = 0;
struct SoftMaxTiling { CANNERY_SIM_SOFTMAX_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
struct LogSoftMaxTiling { CANNERY_SIM_SOFTMAX_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
struct RmsNormTiling { CANNERY_SIM_RMS_NORM_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
struct LayerNormTiling { CANNERY_SIM_LAYER_NORM_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
struct LayerNormSeparateTiling { CANNERY_SIM_SEPARATE_NORM_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
struct PadTiling { CANNERY_SIM_PAD_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
struct UnPadTiling { CANNERY_SIM_UNPAD_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
struct TopkTiling { CANNERY_SIM_TOP_K_FIELDS(CANNERY_SIM_UNSIGNED, CANNERY_SIM_FLOAT) };
#undef CANNERY_SIM_FLOAT
#undef CANNERY_SIM_UNSIGNED
// clang-format on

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
using AscendC::tiling::TopkTiling;
using AscendC::tiling::UnPadTiling;

// What a compiled kernel says to the simulator library about calls that take several instructions.
#pragma once

#include "instructions.h"

#pragma GCC visibility push(default)
namespace cannery::sim {

// src1 is the temporary buffer.
void ReduceTensor(const VectorCall& call, Op combine, bool with_index);

// src0 holds the scores, src1 their indices.
void SortTensor(const VectorCall& call, const Operand& temporaries);
void SplitRecords(const Operand& scores, const Operand& indices, const Operand& records, int32_t repeats);

// src0 is the first value and src1 the step.
void CountUp(const VectorCall& call, bool fills_last_block);
// The value passes through at most `max_bytes` of free UB.
void FillGm(const char* name, void* dst, uint64_t count, const Operand& value, uint32_t max_bytes,
            bool waits);

// ---- Copies in several dimensions; the first is the innermost

struct Slice {
  static constexpr uint32_t kMaxAxes = 8;
  struct Axis {
    uint32_t first, last, gap, length, size;
  };

  uint32_t rank;
  Axis axes[kMaxAxes];
};

struct ElementCopy {
  static constexpr int kMaxAxes = 5;
  struct Axis {
    uint64_t size = 1, src_step = 0, dst_step = 0;
    uint16_t before = 0, after = 0;  // elements of padding
  };

  uint32_t element_bytes;
  bool pads_with_nearest;
  uint64_t padding;
  Axis axes[kMaxAxes];
};

void CopySlice(const UbRef& ub, const Slice& in_ub, void* gm, const Slice& in_gm, uint32_t element_bytes,
               bool loads);
void CopyElements(const UbRef& dst, const void* src, const ElementCopy& call);

// ---- High-level calls that work lane by lane

enum class Function : uint8_t {
#define CANNERY_SIM_FUNCTION(name, form, types, temporaries, traits) k##name,
#include "function_table.inc"
};

struct FunctionOptions {
  bool reuses_source = false;
  int variant = 0;  // of the algorithm; 0 is the usual one
  bool widens = false;
};

constexpr int64_t kWholeSource = -1;

struct FunctionCall {
  Function function;
  Operand dst, sources[3];
  UbRef temporaries;  // unassigned if the caller gave none
  int64_t count;
  FunctionOptions options;
};

void Evaluate(const FunctionCall& call);

// ---- High-level calls on matrices

struct Matrix {
  uint32_t rows, columns;
  uint32_t pitch = columns;  // elements from one row to the next
};

// The shape that SetShapeInfo gave the tensor at `address`, with its last axis as the columns.
Matrix MatrixAt(uintptr_t address);

struct MatrixCall {
  const char* name;
  Operand dst, src;
  UbRef temporaries;
  Matrix shape;
};

struct SoftmaxCall : MatrixCall {
  enum Kind : uint8_t { kPlain, kLog10, kSimple, kFlash, kGradient, kGradientSum };

  Kind kind;
  bool one_value_a_row = false;  // otherwise the next five tensors hold a block of copies for each row
  Operand sum = {}, max = {}, shrink = {}, old_sum = {}, old_max = {};
  Operand gradient = {};
};

struct NormCall : MatrixCall {
  enum Kind : uint8_t { kRootMeanSquare, kLayer, kGivenStatistics };

  Kind kind;
  float epsilon;
  Operand gamma, beta, mean = {}, variance = {}, reciprocal_deviation = {};
};

struct MatrixReduction {
  Op combine;
  bool along_rows, averages, reuses_source, in_passes;
};

struct MaskedChoice {
  Operand where_clear, where_set, mask;
  uint32_t mask_pitch;
  bool mask_is_bits = false;
  float factor = 1;  // on the result
};

struct TopCall : MatrixCall {
  Operand dst_indices, indices, finished;  // the last two may be absent
  int32_t count;
  bool takes_largest;
  bool is_small;  // rows of 32, each with indices of its own, and results without padding
};

void TakeTop(const TopCall& call);
void Softmax(const SoftmaxCall& call);
// Fills each row of dst whose maximum has `marker_bits`. src holds a block with the maximum of each row.
bool ReplaceRows(const MatrixCall& call, uint32_t marker_bits, const Operand& replacement);
void Normalise(const NormCall& call);
void ReduceMatrix(const MatrixCall& call, const MatrixReduction& how);
void Accumulate(const MatrixCall& call, bool along_rows, const Operand& last_row);
void SelectByMask(const MatrixCall& call, const MaskedChoice& choice);
void Quantise(const MatrixCall& call, const Operand& scale, const Operand& offset);
void Dequantise(const MatrixCall& call, const Operand& scale, const Operand& offset, uint32_t scale_step = 1);

void BroadcastMatrix(const MatrixCall& call, Matrix from, bool along_rows);
void PadRows(const MatrixCall& call, uint32_t left, uint32_t right, const Operand& value);
void UnpadRows(const MatrixCall& call);
void TransposeMatrices(const MatrixCall& call, uint32_t matrices);
void InterleaveLanes(const char* name, const Operand (&dst)[2], const Operand (&src)[2], uint32_t count,
                     bool interleaves);

}  // namespace cannery::sim
#pragma GCC visibility pop

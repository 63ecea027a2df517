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
// The value passes through at most `most_bytes` of free UB.
void FillGm(const char* name, void* dst, uint64_t count, const Operand& value, uint32_t most_bytes,
            bool waits);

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

struct MatrixCall {
  const char* name;
  Operand dst, src;
  UbRef temporaries;
  Matrix shape;
};

void Spread(const MatrixCall& call, Matrix from, bool along_rows);

}  // namespace cannery::sim
#pragma GCC visibility pop

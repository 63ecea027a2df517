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

}  // namespace cannery::sim
#pragma GCC visibility pop

// Every vector instruction of the simulator, one to a row. docs/simulated-calls.md explains how to add one.
// A file that includes this one defines CANNERY_SIM_LANEWISE and CANNERY_SIM_INSTRUCTION to pick its columns.
//
//   name        the AscendC call, and with a k in front the member of Op
//   form        its parameters: a CANNERY_SIM_FORM_ macro of arithmetic.h
//   types       of its sources on each chip (type_sets.h)
//   traits      calls/instruction_traits.h
//   arithmetic  LANE(one lane's result) from the sources a and b and dst's old value d, or a function of
//               calls/arithmetic.cpp
//   cost        on the 910, in cycles: the start-up, a repeat of 32-bit lanes, a repeat of 16-bit lanes; and
//               the sources, which model/costs.cpp lists. The slower figure stands where they disagree.

// clang-format off

// ---- One source

CANNERY_SIM_LANEWISE(Abs, UNARY, Everywhere(kFloats, kSignedWords | kInt8 | kInt64), kPlain,
                     LANE(Absolute(a)), Cycles(29, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(Neg, UNARY, Only950(kSignedWords | kInt8 | kInt64), kPlain,
                     LANE(-a), Cycles(29, 1, 1, "guess: as Abs"))
CANNERY_SIM_LANEWISE(Relu, UNARY, Everywhere(kFloats | kInt32, kInt64), kPlain,
                     LANE(Maximum(a, 0)), Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_LANEWISE(Sqrt, UNARY, Everywhere(kFloats), kFlushesOn950 | kOneUlpOff,
                     LANE(std::sqrt(a)), Cycles(39, 2, 4, "PCM, THR"))
CANNERY_SIM_LANEWISE(Rsqrt, UNARY, Everywhere(kFloats), kFlushesOn950,
                     LANE(Coarse(1 / std::sqrt(a))), Cycles(24, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(Reciprocal, UNARY, Everywhere(kFloats), kFlushesOn950,
                     LANE(Coarse(1 / a)), Cycles(24, 1, 1, "start-up as Rsqrt; THR"))
CANNERY_SIM_LANEWISE(Exp, UNARY, Everywhere(kFloats), kFlushesOn950,
                     LANE(std::exp(a)), Cycles(31, 2, 4, "PCM, THR"))
CANNERY_SIM_LANEWISE(Ln, UNARY, Everywhere(kFloats), kFlushesOn950,
                     LANE(std::log(a)), Cycles(31, 2, 4, "start-up as Exp; THR"))

// ---- Two sources

CANNERY_SIM_LANEWISE(Add, BINARY, Everywhere(kSignedWords, kAnyType), kAccumulates,
                     LANE(a + b), Cycles(24, 1, 1, "EX bank_conflict_ub, THR"))
CANNERY_SIM_LANEWISE(Sub, BINARY, Everywhere(kSignedWords, kAnyType), kAccumulates,
                     LANE(a - b), Cycles(24, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(Mul, BINARY, Everywhere(kSignedWords, kAnyType & ~kIntegers8), kAccumulates,
                     LANE(a * b), Cycles(24, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(Div, BINARY, Everywhere(kFloats), kFlushesOn950 | kOneUlpOff,
                     LANE(a / b), Cycles(30, 2, 4, "PCM, THR"))
CANNERY_SIM_LANEWISE(Max, BINARY, Everywhere(kSignedWords, kAnyType), kAccumulates,
                     LANE(Maximum(a, b)), Cycles(24, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(Min, BINARY, Everywhere(kSignedWords, kAnyType), kAccumulates,
                     LANE(Minimum(a, b)), Cycles(24, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(AddRelu, BINARY, Everywhere(kFloats | kInt16), kAccumulates,
                     LANE(Maximum(a + b, 0)), Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_LANEWISE(SubRelu, BINARY, Everywhere(kFloats | kInt16), kAccumulates,
                     LANE(Maximum(a - b, 0)), Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_LANEWISE(Prelu, BINARY, Only950(kFloats), kPlain,
                     LANE(a < 0 ? a * b : a), Cycles(24, 1, 1, "guess: as Mul"))
CANNERY_SIM_LANEWISE(AbsSub, BINARY, Only950(kFloats), kPlain,
                     LANE(Absolute(a - b)), Cycles(24, 1, 1, "guess: as Sub"))

// ---- Two sources and a narrower dst

CANNERY_SIM_LANEWISE(AddReluCast, NARROWING, Everywhere(kFloats | kInt16), kConverts,
                     LANE(Maximum(a + b, 0)), Cycles(32, 1, 1, "start-up as Cast; THR"))
CANNERY_SIM_LANEWISE(SubReluCast, NARROWING, Everywhere(kFloats | kInt16), kConverts,
                     LANE(Maximum(a - b, 0)), Cycles(32, 1, 1, "start-up as Cast; THR"))
CANNERY_SIM_LANEWISE(MulCast, NARROWING, Everywhere(kHalf), kConverts,
                     LANE(a * b), Cycles(32, 1, 1, "start-up as Cast; THR"))

// ---- A source and a scalar. PCM has Adds start 7 cycles later than Add.

CANNERY_SIM_LANEWISE(Adds, SCALAR, Everywhere(kSignedWords, kBfloat16 | kIntegers8 | kIntegers64), kPlain,
                     LANE(a + b), Cycles(31, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(Muls, SCALAR, Everywhere(kSignedWords, kBfloat16 | kIntegers64), kPlain,
                     LANE(a * b), Cycles(31, 1, 1, "start-up as Adds; THR"))
CANNERY_SIM_LANEWISE(Maxs, SCALAR, Everywhere(kSignedWords, kBfloat16 | kIntegers8 | kIntegers64), kPlain,
                     LANE(Maximum(a, b)), Cycles(31, 1, 1, "start-up as Adds; THR"))
CANNERY_SIM_LANEWISE(Mins, SCALAR, Everywhere(kSignedWords, kBfloat16 | kIntegers8 | kIntegers64), kPlain,
                     LANE(Minimum(a, b)), Cycles(31, 1, 1, "start-up as Adds; THR"))
CANNERY_SIM_LANEWISE(LeakyRelu, SCALAR, Everywhere(kFloats), kPlain,
                     LANE(a < 0 ? a * b : a), Cycles(31, 1, 1, "start-up as Adds; THR"))
CANNERY_SIM_LANEWISE(Subs, SCALAR_EITHER_SIDE, Only950(kSignedWords | kBfloat16 | kIntegers64), kPlain,
                     LANE(a - b), Cycles(31, 1, 1, "guess: as Adds"))
CANNERY_SIM_LANEWISE(Divs, SCALAR_EITHER_SIDE, Only950(kFloats), kFlushesOn950 | kOneUlpOff,
                     LANE(a / b), Cycles(37, 2, 4, "guess: Div with a scalar"))

// ---- Multiply-add

CANNERY_SIM_LANEWISE(Axpy, SCALAR_WIDENING, Everywhere(kFloats, kBfloat16), kReadsDst,
                     LANE(multiply_add(a, b, d)), Cycles(31, 1, 1, "start-up as Adds; THR"))
CANNERY_SIM_LANEWISE(MulAddDst, BINARY_WIDENING, Everywhere(kFloats), kReadsDst,
                     LANE(multiply_add(a, b, d)), Cycles(24, 2, 2, "start-up as Add; THR. Three reads of one bank group give KPP's 6"))
CANNERY_SIM_LANEWISE(FusedMulAdd, BINARY, Everywhere(kFloats, kBfloat16), kReadsDst,
                     LANE(multiply_add(a, d, b)), Cycles(24, 2, 2, "as MulAddDst"))
CANNERY_SIM_LANEWISE(MulAddRelu, BINARY, Everywhere(kFloats), kReadsDst,
                     LANE(Maximum(multiply_add(a, d, b), 0)), Cycles(24, 2, 2, "guess: as FusedMulAdd"))
CANNERY_SIM_LANEWISE(FusedMulAddRelu, BINARY, Everywhere(kFloats), kReadsDst,
                     LANE(Maximum(multiply_add(a, d, b), 0)), Cycles(24, 2, 2, "the older name of MulAddRelu"))

// ---- Bits

CANNERY_SIM_LANEWISE(Not, UNARY, Everywhere(kIntegers16, kIntegers), kPlain,
                     NotBits, Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_LANEWISE(And, BITWISE, Everywhere(kIntegers16, kIntegers), kPlain,
                     AndBits, Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_LANEWISE(Or, BITWISE, Everywhere(kIntegers16, kIntegers), kPlain,
                     OrBits, Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_LANEWISE(Ands, SCALAR_EITHER_SIDE, Only950(kIntegers16 | kIntegers64), kPlain,
                     AndBits, Cycles(31, 1, 1, "guess: as Adds"))
CANNERY_SIM_LANEWISE(Ors, SCALAR_EITHER_SIDE, Only950(kIntegers16 | kIntegers64), kPlain,
                     OrBits, Cycles(31, 1, 1, "guess: as Adds"))
CANNERY_SIM_LANEWISE(ShiftLeft, SCALAR, From910(kIntegers16 | kIntegers32, kIntegers), kPlain,
                     ShiftBitsLeft, Cycles(31, 1, 1, "start-up as Adds; THR"))
CANNERY_SIM_LANEWISE(ShiftRight, SCALAR, From910(kIntegers16 | kIntegers32, kIntegers), kPlain,
                     ShiftBitsRight, Cycles(31, 1, 1, "start-up as Adds; THR"))
CANNERY_SIM_LANEWISE(ShiftRightRounded, OWN, From910(kInt16 | kInt32), kPlain,
                     LANE(RoundedShift(a, b)), Cycles(31, 1, 1, "as ShiftRight"))
CANNERY_SIM_LANEWISE(Duplicate, OWN, Everywhere(kWords | kBfloat16, kAnyType), kPlain,
                     CopyBits, Cycles(24, 1, 1, "PCM, THR"))
CANNERY_SIM_LANEWISE(Copy, OWN, From910(kWords | kBfloat16, kAnyType), kPlain,
                     CopyBits, Cycles(24, 1, 1, "PCM, KPP"))

// ---- Instructions that do more than map lanes. Each has a function of its own in calls/.

CANNERY_SIM_INSTRUCTION(Cast, Everywhere(kAnyType), kConverts, Cycles(32, 1, 1, "PCM, whose rate of 2 is provisional; THR, KPP"))
CANNERY_SIM_INSTRUCTION(Compare, PerChip(kFloats, kFloats | kInt32, kAnyType), kPlain, Cycles(36, 1, 1, "PCM, THR"))
CANNERY_SIM_INSTRUCTION(Select, Everywhere(kFloats, kAnyType), kPlain, Cycles(27, 1, 1, "PCM, THR"))
CANNERY_SIM_INSTRUCTION(Brcb, PerChip(kWords, kWords | kBfloat16, kWords | kBfloat16 | kIntegers8), kStridesAnyWidth, Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_INSTRUCTION(Gather, PerChip(kWords, kWords | kBfloat16, kAnyType & ~kIntegers64), kIrregular, Cycles(27, 13, 26, "PCM, THR"))
CANNERY_SIM_INSTRUCTION(GatherBlocks, From910(kUint16 | kUint32, kAnyType), kIrregular, Cycles(33, 3, 3, "KPP, THR"))
CANNERY_SIM_INSTRUCTION(GatherMask, PerChip(kWords, kWords | kBfloat16, kWords | kBfloat16 | kIntegers8), kIrregular, Cycles(34, 14, 14, "PCM, KPP; THR says 2"))
CANNERY_SIM_INSTRUCTION(GatherMask310p, PerChip(kWords, kNoTypes, kNoTypes), kIrregular, Cycles(34, 2, 2, "KPP, for the older instruction"))
CANNERY_SIM_INSTRUCTION(Scatter, PerChip(kFloats | kUint16 | kUint32, kNoTypes, kAnyType), kIrregular, Cycles(27, 13, 26, "guess: as Gather"))
CANNERY_SIM_INSTRUCTION(Transpose, Everywhere(kWords | kIntegers8, kBfloat16), kIrregular, Cycles(24, 1, 1, "start-up as Add; THR"))
CANNERY_SIM_INSTRUCTION(ReduceRepeat, Everywhere(kFloats), kIrregular, Cycles(46, 7, 7, "PCM, THR"))
CANNERY_SIM_INSTRUCTION(ReduceBlock, Everywhere(kFloats), kIrregular, Cycles(38, 1, 7, "PCM, THR"))
CANNERY_SIM_INSTRUCTION(ReducePair, Everywhere(kFloats), kIrregular, Cycles(24, 1, 1, "start-up as Add; THR"))
// A repeat of these two is 32 records.
CANNERY_SIM_INSTRUCTION(Sort32, From910(kFloats), kIrregular, Cycles(24, 16, 16, "start-up as Add; THR"))
CANNERY_SIM_INSTRUCTION(MergeSort, From910(kFloats), kIrregular, Cycles(24, 19.52, 19.52, "start-up as Add; PCM's 78 for four lists of 32"))

// clang-format on

#undef CANNERY_SIM_LANEWISE
#undef CANNERY_SIM_INSTRUCTION

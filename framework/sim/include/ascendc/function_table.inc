// The high-level calls that work lane by lane, one to a row. A file that includes this one defines
// CANNERY_SIM_FUNCTION to pick its columns. calls/formulas.cpp has each one's steps, as Expand<name>.
//
//   name         the AscendC call, and with a k in front the member of Function
//   form         its parameters: a CANNERY_SIM_TAKES_ macro of functions.h
//   types        of its sources on each chip (type_sets.h)
//   temporaries  how many tensors its steps need, besides those for widening
//   traits       calls/formula.h

// clang-format off

CANNERY_SIM_FUNCTION(Floor, ONE, Everywhere(kFloats), 0, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Ceil, ONE, Everywhere(kFloats), 0, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Round, ONE, Everywhere(kFloats), 0, kWidens | kMayOverlap)
CANNERY_SIM_FUNCTION(Trunc, ONE, Everywhere(kFloats), 0, kWidens | kMayOverlap)
CANNERY_SIM_FUNCTION(Frac, ONE, Everywhere(kFloats), 0, kWidens)
CANNERY_SIM_FUNCTION(Fmod, TWO, Everywhere(kFloats), 0, kWidens)
CANNERY_SIM_FUNCTION(Sign, ONE, Everywhere(kFloats), 3, kPlainFunction)
CANNERY_SIM_FUNCTION(ClampMin, BOUND, Everywhere(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(ClampMax, BOUND, Everywhere(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Xor, TWO, Everywhere(kIntegers16), 1, kPlainFunction)
CANNERY_SIM_FUNCTION(Axpy, OWN, Everywhere(kFloats), 0, kWidens | kWorksInPlace)

CANNERY_SIM_FUNCTION(Exp, OWN, Everywhere(kFloats), 3, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Log, ONE, Everywhere(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Log2, ONE, Everywhere(kFloats), 0, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Log10, ONE, Everywhere(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Power, TWO_OR_SCALAR, Everywhere(kFloats | kInt32, kAnyType & ~kIntegers64), 4, kWidens | kWorksInPlace)

CANNERY_SIM_FUNCTION(Sin, ONE, Everywhere(kFloats), 3, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Cos, ONE, Everywhere(kFloats), 3, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Tan, ONE, Everywhere(kFloats), 4, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Asin, ONE, Everywhere(kFloats), 2, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Acos, ONE, Everywhere(kFloats), 2, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Atan, ONE, Everywhere(kFloats), 5, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Sinh, ONE, Everywhere(kFloats), 1, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Cosh, ONE, Everywhere(kFloats), 1, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Tanh, ONE, Everywhere(kFloats), 1, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Asinh, ONE, Everywhere(kFloats), 3, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Acosh, ONE, Everywhere(kFloats), 1, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Atanh, ONE, Everywhere(kFloats), 1, kWidens | kWorksInPlace)

CANNERY_SIM_FUNCTION(Erf, ONE, Everywhere(kFloats), 3, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Erfc, ONE, Everywhere(kFloats), 5, kWidens | kWorksInPlace)
CANNERY_SIM_FUNCTION(Lgamma, ONE, Everywhere(kFloats), 8, kWidens | kWorksInPlace)

CANNERY_SIM_FUNCTION(Sigmoid, ONE, Everywhere(kFloats), 1, kPlainFunction)
CANNERY_SIM_FUNCTION(Silu, ONE, Everywhere(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Swish, OWN, Everywhere(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Gelu, GELU, Everywhere(kFloats), 2, kMayOverlap)
CANNERY_SIM_FUNCTION(FasterGelu, GELU, Everywhere(kFloats), 1, kMayOverlap)
CANNERY_SIM_FUNCTION(FasterGeluV2, GELU, Everywhere(kFloats), 3, kMayOverlap)
CANNERY_SIM_FUNCTION(SwiGLU, OWN, Everywhere(kFloats), 0, kWidens)
CANNERY_SIM_FUNCTION(GeGLU, TWO, Everywhere(kFloats), 0, kWidens)
CANNERY_SIM_FUNCTION(ReGlu, TWO, PerChip(kFloats, kFloats | kBfloat16, kFloats | kBfloat16), 0, kWidens)

CANNERY_SIM_FUNCTION(Rint, CONFIGURED_ONE, Only950(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Hypot, TWO, Only950(kFloats | kBfloat16), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Fma, OWN, Only950(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Clamp, OWN, Only950(kAnyType), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(Where, OWN, Only950(kAnyType), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(IsFinite, OWN, Only950(kFloats | kBfloat16), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(IsInf, CONFIGURED_ONE, Only950(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(IsNan, CONFIGURED_ONE, Only950(kFloats), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(LogicalNot, CONFIGURED_ONE, Only950(kAnyType), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(LogicalAnd, CONFIGURED_TWO, Only950(kAnyType), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(LogicalOr, CONFIGURED_TWO, Only950(kAnyType), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(LogicalXor, CONFIGURED_TWO, Only950(kAnyType), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(BitwiseNot, CONFIGURED_ONE, Only950(kIntegers), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(BitwiseAnd, CONFIGURED_TWO, Only950(kIntegers), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(BitwiseOr, CONFIGURED_TWO, Only950(kIntegers), 0, kPlainFunction)
CANNERY_SIM_FUNCTION(BitwiseXor, CONFIGURED_TWO, Only950(kIntegers), 0, kPlainFunction)

// clang-format on

#undef CANNERY_SIM_FUNCTION

#include "calls/arithmetic.h"

#include <cmath>

namespace cannery::sim {
namespace {

template <typename T, typename Function>
void Map(Array<T> result, Array<T> a, Array<T> b, size_t count, Function function) {
  for (size_t i = 0; i < count; ++i) result.Set(i, static_cast<T>(function(a[i], b[i])));
}

float Flushed(float value) { return std::fabs(value) < 0x1p-126f ? std::copysign(0.0f, value) : value; }

// Reciprocal and Rsqrt are table look-ups, good to about nine bits.
float Coarse(float value) {
  return std::isnan(value) ? value : FloatFromBits(FloatBits(value) & 0xffffc000u);
}

// Moves finite, non-zero results to a neighbouring value. Like a real divider, it goes by the operands alone.
template <typename Word>
void Perturb(const Arguments& in, uint8_t* data, int mode, Word infinity) {
  const Array<Word> result(data), a(in.a.data), b(in.b.data);
  for (size_t i = 0; i < in.count; ++i) {
    const Word magnitude = result[i] & (static_cast<Word>(-1) >> 1);
    const bool coin = ((a[i] * 0x9e3779b1u + b[i]) * 0x85ebca6bu) >> 31;
    const bool up = mode == CANNERY_SIM_ULP_UP || (mode == CANNERY_SIM_PERTURBED && coin);
    if (magnitude != 0 && magnitude < infinity - 1) result.Set(i, result[i] + (up ? 1 : -1));
  }
}

void MultiplyAdd(Core& core, const Arguments& in, Array<float> result, Array<float> a, Array<float> b) {
  Array<float> addend = AsFloats(core, in.result_type, in.previous.data, in.count);
  if (in.op == Op::kFusedMulAdd) std::swap(addend, b);
  if (core.Is(Architecture::k950) == (core.launch.options.arithmetic == CANNERY_SIM_NOMINAL)) {
    for (size_t i = 0; i < in.count; ++i) result.Set(i, std::fma(a[i], b[i], addend[i]));
  } else {
    for (size_t i = 0; i < in.count; ++i) result.Set(i, RoundedTo(in.result_type, a[i] * b[i]) + addend[i]);
  }
}

void ComputeFloats(Core& core, const Arguments& in, uint8_t* data) {
  const Array<float> a = AsFloats(core, in.source_type, in.a.data, in.count);
  const Array<float> b = in.b.data == in.a.data ? a : AsFloats(core, in.source_type, in.b.data, in.count);
  const Array<float> result(in.result_type == Type::kF32 ? data
                                                         : core.Scratch(in.count * sizeof(float)).data);
  const auto map = [&](auto function) { Map(result, a, b, in.count, function); };
  const auto map_flushing = [&](auto function) {
    if (!core.Is(Architecture::k950)) return map(function);
    map([&](float x, float y) { return Flushed(function(Flushed(x), Flushed(y))); });
  };
  // clang-format off
  switch (in.op) {
    case Op::kAdd: map([](float x, float y) { return x + y; }); break;
    case Op::kSub: map([](float x, float y) { return x - y; }); break;
    case Op::kMul: map([](float x, float y) { return x * y; }); break;
    case Op::kMax: map([](float x, float y) { return Maximum(x, y); }); break;
    case Op::kMin: map([](float x, float y) { return Minimum(x, y); }); break;
    case Op::kAddRelu: map([](float x, float y) { return Maximum(x + y, 0); }); break;
    case Op::kSubRelu: map([](float x, float y) { return Maximum(x - y, 0); }); break;
    case Op::kRelu: map([](float x, float) { return Maximum(x, 0); }); break;
    case Op::kAbs: map([](float x, float) { return std::fabs(x); }); break;
    case Op::kDiv: map_flushing([](float x, float y) { return x / y; }); break;
    case Op::kSqrt: map_flushing([](float x, float) { return std::sqrt(x); }); break;
    case Op::kRsqrt: map_flushing([](float x, float) { return Coarse(1 / std::sqrt(x)); }); break;
    case Op::kReciprocal: map_flushing([](float x, float) { return Coarse(1 / x); }); break;
    case Op::kExp: map_flushing([](float x, float) { return std::exp(x); }); break;
    case Op::kLn: map_flushing([](float x, float) { return std::log(x); }); break;
    default: MultiplyAdd(core, in, result, a, b);
  }
  // clang-format on
  StoreFloats(in.result_type, data, result, in.count);

  const int mode = core.launch.options.arithmetic;
  if (mode == CANNERY_SIM_NOMINAL || (in.op != Op::kDiv && in.op != Op::kSqrt)) return;
  in.result_type == Type::kF32 ? Perturb<uint32_t>(in, data, mode, 0x7f800000)
                               : Perturb<uint16_t>(in, data, mode, 0x7c00);
}

template <typename T>
void ComputeIntegers(const Arguments& in, uint8_t* data) {
  using Wrapping = std::common_type_t<std::make_unsigned_t<T>, unsigned>;
  const auto map = [&](auto function) {
    Map(Array<T>(data), Array<T>(in.a.data), Array<T>(in.b.data), in.count, function);
  };
  // clang-format off
  switch (in.op) {
    case Op::kAdd: return map([](Wrapping x, Wrapping y) { return x + y; });
    case Op::kSub: return map([](Wrapping x, Wrapping y) { return x - y; });
    case Op::kMul: return map([](Wrapping x, Wrapping y) { return x * y; });
    case Op::kMax: return map([](T x, T y) { return std::max(x, y); });
    case Op::kMin: return map([](T x, T y) { return std::min(x, y); });
    case Op::kAddRelu: return map([](Wrapping x, Wrapping y) { return std::max<T>(x + y, 0); });
    case Op::kSubRelu: return map([](Wrapping x, Wrapping y) { return std::max<T>(x - y, 0); });
    case Op::kRelu: return map([](T x, T) { return std::max<T>(x, 0); });
    default: return map([](Wrapping x, T) { return std::max<T>(x, -x); });
  }
  // clang-format on
}

// Undefined bits move with the others.
template <typename T>
void Shift(Core& core, const Arguments& in, Values result) {
  constexpr int kBits = 8 * sizeof(T);
  const T distance = Array<T>(in.b.data)[0];
  core.CheckRange("the shift", distance, 0, kBits);
  const int most = std::min<int>(distance, kBits - 1), rest = distance - most;
  const auto shift = [&](uint8_t* to, const uint8_t* from) {
    const auto map = [&](auto function) {
      Map(Array<T>(to), Array<T>(from), Array<T>(from), in.count, function);
    };
    if (in.op == Op::kShiftRight) return map([=](T x, T) { return x >> most >> rest; });
    map([=](std::common_type_t<std::make_unsigned_t<T>, unsigned> x, T) { return x << most << rest; });
  };
  shift(result.data, in.a.data);
  shift(result.undefined, in.a.undefined);
}

// A defined 0 decides And, and a defined 1 decides Or, whatever the other bit is.
void ComputeBits(const Arguments& in, Values result) {
  const size_t bytes = in.count * BytesOf(in.result_type);
  const uint8_t flip = in.op == Op::kAnd ? 0 : 0xff;
  const Values a = in.a, b = in.b;
  const uint8_t flip_result = in.op == Op::kOr ? 0xff : 0;
  for (size_t i = 0; i < bytes; ++i) result.data[i] = ((a.data[i] ^ flip) & (b.data[i] ^ flip)) ^ flip_result;
  for (size_t i = 0; i < bytes; ++i) {
    result.undefined[i] = (a.undefined[i] | b.undefined[i]) & (a.undefined[i] | (a.data[i] ^ flip)) &
                          (b.undefined[i] | (b.data[i] ^ flip));
  }
}

}  // namespace

void Compute(Core& core, const Arguments& in, Values result) {
  const uint32_t bytes = BytesOf(in.result_type);
  if (in.op == Op::kCopy) return result.CopyFrom(in.a, in.count * bytes);
  if (in.op == Op::kAnd || in.op == Op::kOr || in.op == Op::kNot) return ComputeBits(in, result);
  if (in.op == Op::kShiftLeft || in.op == Op::kShiftRight) {
    return WithInteger(in.result_type, [&](auto integer) { Shift<decltype(integer)>(core, in, result); });
  }

  if (IsFloat(in.result_type)) {
    ComputeFloats(core, in, result.data);
  } else {
    WithInteger(in.result_type, [&](auto integer) { ComputeIntegers<decltype(integer)>(in, result.data); });
  }
  SpreadUndefined(result.undefined, bytes, in.a.undefined, BytesOf(in.source_type), in.count);
  if (in.b.undefined != in.a.undefined)
    SpreadUndefined(result.undefined, bytes, in.b.undefined, BytesOf(in.source_type), in.count);
  if (ReadsDst(in.op)) SpreadUndefined(result.undefined, bytes, in.previous.undefined, bytes, in.count);
}

}  // namespace cannery::sim

// Conversions between element types, in every rounding mode.
#include "calls/cast.h"

#include <cmath>
#include <limits>

#include "calls/vector_instruction.h"

namespace cannery::sim {
namespace {

constexpr const char* kRoundingNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                          "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};

bool IsNearestEven(Rounding rounding) { return rounding <= Rounding::kNearestEven; }

float RoundToWhole(float value, Rounding rounding) {
  if (IsNearestEven(rounding)) return std::rint(value);
  if (rounding == Rounding::kFloor) return std::floor(value);
  if (rounding == Rounding::kCeil) return std::ceil(value);
  return rounding == Rounding::kTrunc ? std::trunc(value) : std::round(value);
}

template <typename T>
T Saturated(float whole) {
  using Limits = std::numeric_limits<T>;
  if (whole >= static_cast<float>(Limits::max())) return Limits::max();
  return whole <= Limits::min() ? Limits::min() : std::isnan(whole) ? 0 : static_cast<T>(whole);
}

// Corrects a result that was rounded to nearest even. Neighbouring floats have neighbouring bit patterns.
template <typename Word, typename Widen>
Word Rerounded(Word nearest, long double exact, Rounding rounding, Widen widen) {
  const auto size = [&](Word bits) { return std::fabs(static_cast<long double>(widen(bits))); };
  const long double wanted = std::fabs(exact);
  if (size(nearest) == wanted || std::isnan(exact)) return nearest;
  const Word inner = nearest - (size(nearest) > wanted), outer = inner + 1;
  switch (rounding) {
    case Rounding::kFloor:
      return exact < 0 ? outer : inner;
    case Rounding::kCeil:
      return exact < 0 ? inner : outer;
    case Rounding::kNearestAway:
      return wanted - size(inner) == size(outer) - wanted ? outer : nearest;
    default:
      return inner | (rounding == Rounding::kOdd);
  }
}

template <typename Source>
void ToFloats(Core& core, Type type, uint8_t* data, Array<Source> source, size_t count, Rounding rounding) {
  const Array<float> nearest(core.Scratch(count * sizeof(float)).data);
  for (size_t i = 0; i < count; ++i) nearest.Set(i, static_cast<float>(source[i]));
  StoreFloats(type, data, nearest, count);
  if (IsNearestEven(rounding)) return;
  const auto reround = [&](auto result, auto widen) {
    for (size_t i = 0; i < count; ++i) result.Set(i, Rerounded(result[i], source[i], rounding, widen));
  };
  if (type == Type::kF32)
    return reround(Array<uint32_t>(data), [](uint32_t bits) { return FloatFromBits(bits); });
  reround(Array<uint16_t>(data), [&](uint16_t bits) {
    return type == Type::kF16 ? HalfFormat::Widen(bits) : Bfloat16Format::Widen(bits);
  });
}

void FromFloats(Core& core, Type to, uint8_t* data, Type from, const uint8_t* source_data, size_t count,
                Rounding rounding) {
  const Array<float> source = AsFloats(core, from, source_data, count);
  if (to == from) {
    // Adding zero turns -0 into +0, as the device does.
    for (size_t i = 0; i < count; ++i) Array<float>(data).Set(i, RoundToWhole(source[i], rounding) + 0.0f);
  } else if (IsFloat(to)) {
    ToFloats(core, to, data, source, count, rounding);
  } else {
    WithInteger(to, [&](auto integer) {
      using T = decltype(integer);
      for (size_t i = 0; i < count; ++i)
        Array<T>(data).Set(i, Saturated<T>(RoundToWhole(source[i], rounding)));
    });
  }
}

// No chip converts from or to uint64, so int64 holds every value.
void FromIntegers(Core& core, Type to, uint8_t* data, Type from, const uint8_t* source_data, size_t count,
                  Rounding rounding) {
  const Array<int64_t> source(core.Scratch(count * sizeof(int64_t)).data);
  WithInteger(from, [&](auto integer) {
    for (size_t i = 0; i < count; ++i) source.Set(i, Array<decltype(integer)>(source_data)[i]);
  });
  if (IsFloat(to)) return ToFloats(core, to, data, source, count, rounding);
  WithInteger(to, [&](auto integer) {
    using Limits = std::numeric_limits<decltype(integer)>;
    for (size_t i = 0; i < count; ++i)
      Array<decltype(integer)>(data).Set(i, std::clamp<int64_t>(source[i], Limits::min(), Limits::max()));
  });
}

// One int8_t for each half of a byte, the low half first.
Values UnpackNibbles(Core& core, Values packed, size_t count) {
  const Values bytes = core.Scratch(count);
  for (size_t i = 0; i < count; ++i) {
    bytes.data[i] = (((packed.data[i / 2] >> i % 2 * 4) & 15) ^ 8) - 8;
    bytes.undefined[i] = (packed.undefined[i / 2] >> i % 2 * 4) & 15;
  }
  return bytes;
}

// Saturates.
void PackNibbles(Values packed, Values bytes, size_t count) {
  const auto nibble = [&](size_t i) { return std::clamp<int8_t>(bytes.data[i], -8, 7) & 15; };
  for (size_t i = 0; i + 1 < count; i += 2) {
    packed.data[i / 2] = nibble(i) | nibble(i + 1) << 4;
    packed.undefined[i / 2] = (bytes.undefined[i] & 0x0f) | (bytes.undefined[i + 1] & 0xf0);
  }
}

// int32_t becomes half by way of float, where it is multiplied by the scale of SetDeqScale.
void ScaleToHalf(Core& core, uint8_t* data, Array<int32_t> source, size_t count) {
  const std::optional<float> scale = core.registers.vector.dequantisation_scale;
  if (!scale && !core.Is(Architecture::k950))
    core.findings.Report(Rule::kParameter, "a Cast from int32_t to half needs SetDeqScale first");
  for (size_t i = 0; i < count; ++i)
    Array<uint16_t>(data).Set(i, HalfFormat::Narrow(static_cast<float>(source[i]) * scale.value_or(1)));
}

}  // namespace

void ConvertLanes(Core& core, Type to, Values result, Type from, Values source, size_t count,
                  Rounding rounding) {
  if (from == Type::kI4)
    return ConvertLanes(core, to, result, Type::kI8, UnpackNibbles(core, source, count), count, rounding);
  if (to == Type::kI4) {
    const Values bytes = core.Scratch(count);
    memset(bytes.undefined, 0, count);
    ConvertLanes(core, Type::kI8, bytes, from, source, count, rounding);
    return PackNibbles(result, bytes, count);
  }
  if (from == Type::kI32 && to == Type::kF16) {
    ScaleToHalf(core, result.data, Array<int32_t>(source.data), count);
  } else {
    (IsFloat(from) ? FromFloats : FromIntegers)(core, to, result.data, from, source.data, count, rounding);
  }
  SpreadUndefined(result.undefined, BytesOf(to), source.undefined, BytesOf(from), count);
}

void SetDequantisationScale(float scale) {
  Core& core = Core::Enter("SetDeqScale");
  core.SpendScalar(core.costs.call_issue);
  core.registers.vector.dequantisation_scale = scale;
}

void Convert(const VectorCall& call, Rounding rounding, uint32_t allowed_roundings) {
  Core& core = EnterCall(call.name);
  const Type to = call.dst.type, from = call.src0.type;
  core.CheckRange("the rounding mode", static_cast<int>(rounding), 0, static_cast<int>(Rounding::kOdd));
  if (!(allowed_roundings >> static_cast<int>(rounding) & 1)) {
    core.findings.Report(Rule::kParameter, Format("this chip has no %s between these types",
                                                  kRoundingNames[static_cast<int>(rounding)]));
  }
  const Lanes lanes = ResolveLanes(core, call.extent, std::max(BytesOf(to), BytesOf(from)));
  if (IsEmpty(core, lanes)) return;
  if (to == Type::kI4 || from == Type::kI4) {
    for (const Run run : lanes.last) {
      if ((run.begin | run.end) % 2)
        core.findings.Fail(Rule::kParameter, "lanes of int4b_t go in pairs, which share a byte");
    }
  }

  VectorInstruction instruction(core, Op::kCast, to, lanes, call.extent.form == Extent::kCount);
  Stream dst = instruction.StreamOf("dst", call.dst), src = instruction.StreamOf("src", call.src0);
  instruction.Write(dst);
  instruction.Read(src);
  instruction.Issue(Aliasing::kInPlace);

  const Values source = instruction.Load(src), result = instruction.Blank(dst.PackedBytes());
  ConvertLanes(core, to, result, from, source, lanes.Limit(), rounding);
  SaturateIfSet(core, to, result.data, lanes.Limit());
  instruction.Store(dst, result);
}

uint64_t ConvertScalar(uint64_t bits, Type from, Type to, Rounding rounding) {
  Core& core = Core::Enter("ScalarCast");
  core.SpendScalar(core.costs.call_issue);
  uint64_t result = 0;
  FromFloats(core, to, reinterpret_cast<uint8_t*>(&result), from, reinterpret_cast<const uint8_t*>(&bits), 1,
             rounding);
  return result;
}

}  // namespace cannery::sim

// Carries out the column `arithmetic` of the instruction table.
#include "calls/arithmetic.h"

#include <cmath>

#include "calls/cast.h"

namespace cannery::sim {
namespace {

// ---- What a LANE expression can use, besides operators, <cmath>, Maximum and Minimum

// An integer lane, whose arithmetic wraps round.
template <typename T>
struct Wrapping {
  using Unsigned = std::common_type_t<std::make_unsigned_t<T>, unsigned>;

  Wrapping(Unsigned bits) : value(static_cast<T>(bits)) {}
  Unsigned bits() const { return value; }

  friend Wrapping operator+(Wrapping a, Wrapping b) { return a.bits() + b.bits(); }
  friend Wrapping operator-(Wrapping a, Wrapping b) { return a.bits() - b.bits(); }
  friend Wrapping operator*(Wrapping a, Wrapping b) { return a.bits() * b.bits(); }
  friend Wrapping operator-(Wrapping a) { return -a.bits(); }
  friend Wrapping Maximum(Wrapping a, Wrapping b) { return std::max(a.value, b.value); }
  friend Wrapping Minimum(Wrapping a, Wrapping b) { return std::min(a.value, b.value); }
  friend Wrapping Absolute(Wrapping a) { return Maximum(a, -a); }
  // Adds the last bit that is shifted out.
  friend Wrapping RoundedShift(Wrapping a, Wrapping distance) {
    return ((int64_t{a.value} * 2 >> std::min<Unsigned>(distance.bits(), 63)) + 1) >> 1;
  }

  T value;
};

float Absolute(float value) { return std::fabs(value); }

// Reciprocal and Rsqrt are table look-ups, good to about nine bits.
float Coarse(float value) {
  return std::isnan(value) ? value : FloatFromBits(FloatBits(value) & 0xffffc000u);
}

// ---- From one lane to all

float Flushed(float value) { return std::fabs(value) < 0x1p-126f ? std::copysign(0.0f, value) : value; }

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

template <uint32_t kTraits, typename Lane>
void MapFloats(Core& core, const Arguments& in, uint8_t* data, Lane lane) {
  const size_t count = in.count;
  const Type type = in.result_type;
  const Array<float> a = AsFloats(core, in.source_type, in.a.data, count);
  const Array<float> b = in.b.data == in.a.data ? a : AsFloats(core, in.source_type, in.b.data, count);
  const Array<float> result(type == Type::kF32 ? data : core.Scratch(count * sizeof(float)).data);
  const int mode = core.launch.options.arithmetic;
  if constexpr ((kTraits & kReadsDst) != 0) {
    const Array<float> d = AsFloats(core, type, in.previous.data, count);
    const auto map = [=](auto multiply_add) {
      for (size_t i = 0; i < count; ++i) result.Set(i, lane(a[i], b[i], d[i], multiply_add));
    };
    if (core.Is(Architecture::k950) == (mode == CANNERY_SIM_NOMINAL)) {
      map([](float x, float y, float z) { return std::fma(x, y, z); });
    } else {
      map([type](float x, float y, float z) { return RoundedTo(type, x * y) + z; });
    }
  } else if ((kTraits & kFlushesOn950) && core.Is(Architecture::k950)) {
    for (size_t i = 0; i < count; ++i) result.Set(i, Flushed(lane(Flushed(a[i]), Flushed(b[i]), 0, 0)));
  } else {
    for (size_t i = 0; i < count; ++i) result.Set(i, lane(a[i], b[i], 0, 0));
  }
  StoreFloats(type, data, result, count);
  if (!(kTraits & kOneUlpOff) || mode == CANNERY_SIM_NOMINAL) return;
  type == Type::kF32 ? Perturb<uint32_t>(in, data, mode, 0x7f800000)
                     : Perturb<uint16_t>(in, data, mode, 0x7c00);
}

// `lane` is compiled for every type of its row and for no other, so a row cannot claim a type that it lacks.
template <TypeSet kRowTypes, uint32_t kTraits, typename Lane>
auto EveryLane(Lane lane) {
  return [lane](Core& core, const Arguments& in, Values result) {
    if constexpr ((kRowTypes & ~kIntegers) != 0) {
      if (IsFloat(in.result_type)) MapFloats<kTraits>(core, in, result.data, lane);
    }
    WithInteger(in.result_type, [&](auto integer) {
      using T = decltype(integer);
      if constexpr ((kRowTypes & SetOf(kIntegerType<T>)) != 0) {
        const Array<T> a(in.a.data), b(in.b.data), out(result.data);
        for (size_t i = 0, count = IsFloat(in.result_type) ? 0 : in.count; i < count; ++i)
          out.Set(i, lane(Wrapping<T>(a[i]), Wrapping<T>(b[i]), 0, 0).value);
      }
    });
    const uint32_t bytes = BytesOf(in.result_type), source_bytes = BytesOf(in.source_type);
    SpreadUndefined(result.undefined, bytes, in.a.undefined, source_bytes, in.count);
    if (in.b.undefined != in.a.undefined)
      SpreadUndefined(result.undefined, bytes, in.b.undefined, source_bytes, in.count);
    if (kTraits & kReadsDst) SpreadUndefined(result.undefined, bytes, in.previous.undefined, bytes, in.count);
  };
}

// ---- Instructions on bits, which keep track of each undefined bit

void CopyBits(Core&, const Arguments& in, Values result) {
  result.CopyFrom(in.a, in.count * BytesOf(in.result_type));
}

template <bool kLeft>
void ShiftBits(Core& core, const Arguments& in, Values result) {
  WithInteger(in.result_type, [&](auto integer) {
    using T = decltype(integer);
    constexpr int kBits = 8 * sizeof(T);
    const T distance = Array<T>(in.b.data)[0];
    core.CheckRange("the shift", distance, 0, kBits);
    const int most = std::min<int>(distance, kBits - 1), rest = distance - most;
    const auto shift = [=, count = in.count](Array<T> to, Array<T> from) {
      for (size_t i = 0; i < count; ++i)
        to.Set(i, kLeft ? Wrapping<T>(from[i]).bits() << most << rest : from[i] >> most >> rest);
    };
    shift(Array<T>(result.data), Array<T>(in.a.data));
    shift(Array<T>(result.undefined), Array<T>(in.a.undefined));
  });
}

// A bitwise And that can invert its sources and its result, which also gives Or and Not. Where one source has
// a defined 0, the result is defined even if the other source is not.
template <uint8_t kFlipSources, uint8_t kFlipResult>
void AndFlipped(Core&, const Arguments& in, Values result) {
  const size_t bytes = in.count * BytesOf(in.result_type);
  const Values a = in.a, b = in.b;
  for (size_t i = 0; i < bytes; ++i)
    result.data[i] = ((a.data[i] ^ kFlipSources) & (b.data[i] ^ kFlipSources)) ^ kFlipResult;
  for (size_t i = 0; i < bytes; ++i) {
    result.undefined[i] = (a.undefined[i] | b.undefined[i]) & (a.undefined[i] | (a.data[i] ^ kFlipSources)) &
                          (b.undefined[i] | (b.data[i] ^ kFlipSources));
  }
}

constexpr auto ShiftBitsLeft = ShiftBits<true>, ShiftBitsRight = ShiftBits<false>;
constexpr auto AndBits = AndFlipped<0, 0>, OrBits = AndFlipped<0xff, 0xff>, NotBits = AndFlipped<0xff, 0>;

void ComputeRow(Core& core, const Arguments& in, Values result) {
#define LANE(expression)                                                                        \
  EveryLane<kRowTypes, kRowTraits>([](auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto d, \
                                      [[maybe_unused]] auto multiply_add) { return expression; })
#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) \
  case Op::k##name: {                                                     \
    [[maybe_unused]] constexpr TypeSet kRowTypes = (types).OnAnyChip();   \
    [[maybe_unused]] constexpr uint32_t kRowTraits = traits;              \
    return (arithmetic)(core, in, result);                                \
  }
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost) \
  case Op::k##name:                                        \
    return;
  switch (in.op) {
#include "ascendc/instruction_table.inc"
  }
#undef LANE
}

}  // namespace

void Compute(Core& core, const Arguments& in, Values result) {
  if (!Has(in.op, kChangesType)) return ComputeRow(core, in, result);
  const size_t bytes = in.count * BytesOf(in.source_type);
  const Values wide = core.Scratch(bytes);
  memset(wide.undefined, 0, bytes);
  ComputeRow(core, {in.op, in.source_type, in.source_type, in.count, in.a, in.b, in.previous}, wide);
  ConvertLanes(core, in.result_type, result, in.source_type, wide, in.count, Rounding::kNearestEven);
}

}  // namespace cannery::sim

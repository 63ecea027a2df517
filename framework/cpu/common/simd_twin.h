// The verbs of simd.h on two registers at once. A formula whose steps each wait for the one before leaves the
// vector units half idle; its twin fills the gaps.
#pragma once

#include <utility>

#include "simd.h"

namespace cannery {

template <class Register>
struct Twin {
  Register first, second;
};

template <class T>
class TwinLanes {
  using Single = SimdLanes<T>;

 public:
  using Scalar = T;
  using Value = Twin<typename Single::Value>;
  using Mask = Twin<typename Single::Mask>;
  static constexpr bool kFusesMulAdd = Single::kFusesMulAdd;

  static CANNERY_INLINE TwinLanes Also() { return {}; }
  static CANNERY_INLINE Value Even() { return {Single::Even(), Single::Even()}; }
  static CANNERY_INLINE Value Odd() { return {Single::Odd(), Single::Odd()}; }
  static CANNERY_INLINE Mask NewMask() { return {Single::NewMask(), Single::NewMask()}; }

  static CANNERY_INLINE bool MayBeAtMost(const Value& a, T s) {
    return Single::MayBeAtMost(a.first, s) || Single::MayBeAtMost(a.second, s);
  }

  template <class... Values>
  static CANNERY_INLINE void Clear(const Mask& m, Values&... d) {
    Single::Clear(m.first, d.first...);
    Single::Clear(m.second, d.second...);
  }

#define CANNERY_TWIN_VERB(Verb)                                           \
  template <class Result, class... Sources>                               \
  static CANNERY_INLINE void Verb(Result& d, const Sources&... sources) { \
    Single::Verb(d.first, First(sources)...);                             \
    Single::Verb(d.second, Second(sources)...);                           \
  }
  CANNERY_TWIN_VERB(Fill);
  CANNERY_TWIN_VERB(Copy);
  CANNERY_TWIN_VERB(Abs);
  CANNERY_TWIN_VERB(Sqrt);
  CANNERY_TWIN_VERB(Add);
  CANNERY_TWIN_VERB(Sub);
  CANNERY_TWIN_VERB(Mul);
  CANNERY_TWIN_VERB(Div);
  CANNERY_TWIN_VERB(Min);
  CANNERY_TWIN_VERB(Max);
  CANNERY_TWIN_VERB(AddRelu);
  CANNERY_TWIN_VERB(SubRelu);
  CANNERY_TWIN_VERB(Adds);
  CANNERY_TWIN_VERB(Muls);
  CANNERY_TWIN_VERB(Mins);
  CANNERY_TWIN_VERB(Maxs);
  CANNERY_TWIN_VERB(Axpy);
  CANNERY_TWIN_VERB(MulAdd);
  CANNERY_TWIN_VERB(MulSub);
  CANNERY_TWIN_VERB(Select);
  CANNERY_TWIN_VERB(Less);
  CANNERY_TWIN_VERB(LessEqual);
  CANNERY_TWIN_VERB(Equal);
  CANNERY_TWIN_VERB(LessThan);
  CANNERY_TWIN_VERB(GreaterThan);
  CANNERY_TWIN_VERB(EqualTo);
#undef CANNERY_TWIN_VERB

 private:
  template <class Register>
  static CANNERY_INLINE Register First(const Twin<Register>& twin) {
    return twin.first;
  }
  template <class Register>
  static CANNERY_INLINE Register Second(const Twin<Register>& twin) {
    return twin.second;
  }
  template <class Register>
  static CANNERY_INLINE Register First(const Twin<const Register*>& twin) {
    return *twin.first;
  }
  template <class Register>
  static CANNERY_INLINE Register Second(const Twin<const Register*>& twin) {
    return *twin.second;
  }
  static CANNERY_INLINE T First(T scalar) { return scalar; }
  static CANNERY_INLINE T Second(T scalar) { return scalar; }
};

// Two records whose fields are all registers, as one record of twins, and back.
template <template <class> class Record, class Register>
CANNERY_INLINE Record<Twin<Register>> Zip(const Record<Register>& first, const Record<Register>& second) {
  Record<Twin<Register>> twins;
#pragma GCC unroll 16
  for (size_t field = 0; field < sizeof first / sizeof(Register); ++field) {
    reinterpret_cast<Twin<Register>*>(&twins)[field] = {reinterpret_cast<const Register*>(&first)[field],
                                                        reinterpret_cast<const Register*>(&second)[field]};
  }
  return twins;
}

// As Zip, but a verb reads a field only when it needs it. A long formula then has fewer values to keep.
template <template <class> class Record, class Register>
CANNERY_INLINE Record<Twin<const Register*>> ZipInPlace(const Record<Register>& first,
                                                        const Record<Register>& second) {
  Record<Twin<const Register*>> twins;
#pragma GCC unroll 16
  for (size_t field = 0; field < sizeof first / sizeof(Register); ++field) {
    reinterpret_cast<Twin<const Register*>*>(&twins)[field] = {
        reinterpret_cast<const Register*>(&first) + field,
        reinterpret_cast<const Register*>(&second) + field};
  }
  return twins;
}

template <template <class> class Record, class Register>
CANNERY_INLINE void Unzip(Record<Register>& first, Record<Register>& second,
                          const Record<Twin<Register>>& twins) {
#pragma GCC unroll 16
  for (size_t field = 0; field < sizeof first / sizeof(Register); ++field) {
    const auto& twin = reinterpret_cast<const Twin<Register>*>(&twins)[field];
    reinterpret_cast<Register*>(&first)[field] = twin.first;
    reinterpret_cast<Register*>(&second)[field] = twin.second;
  }
}

}  // namespace cannery

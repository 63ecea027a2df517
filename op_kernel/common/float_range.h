// The range of float and double, for code that may use neither the standard library nor a double literal.
#pragma once

#include <cstdint>

namespace cannery {

template <class Scalar>
constexpr int kLargestExponent = sizeof(Scalar) == sizeof(float) ? 127 : 1023;

template <class Scalar, int kExponent>
constexpr Scalar kPowerOfTwo =
    kPowerOfTwo<Scalar, kExponent / 2> * kPowerOfTwo<Scalar, kExponent - kExponent / 2>;
template <class Scalar>
constexpr Scalar kPowerOfTwo<Scalar, 1> = 2;
template <class Scalar>
constexpr Scalar kPowerOfTwo<Scalar, -1> = 0.5f;

template <class Scalar>
constexpr Scalar kSmallestNormal = kPowerOfTwo<Scalar, 1 - kLargestExponent<Scalar>>;

// Half the distance from 1 to the next number: the largest relative error of one rounding.
template <class Scalar>
constexpr Scalar kRoundoff = sizeof(Scalar) == sizeof(float) ? 0x1p-24f : 0x1p-53f;

// Adding this rounds to a whole number, which the sum's lowest bits then hold.
template <class Scalar>
constexpr Scalar kRounder = sizeof(Scalar) == sizeof(float) ? 0x1.8p23f : 0x1.8p52f;
constexpr int32_t kRounderBits = 0x4b400000;  // Of kRounder<float>.

}  // namespace cannery

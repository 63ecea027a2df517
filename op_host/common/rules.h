// What the rules of a spec are translated to. Each function means what its operator means in Python.
//
// A graph compiler may pass sizes, or a rank, that are known only at run time. Shapes carry such sizes along.
// A rule that needs the value of one throws Unknown, and the size or shape being computed becomes unknown
// too.
#pragma once

#include <cmath>
#include <stdexcept>

#include "dims.h"

namespace cannery {
namespace rules {

// CANN writes -1 and -2, but a rule may compute those.
constexpr int64_t kUnknownSize = INT64_MIN;
constexpr int64_t kUnknownRank = INT64_MIN + 1;  // The only size of such a shape.

struct Unknown : std::invalid_argument {
  Unknown() : std::invalid_argument("a size must be known by now") {}
};

inline int64_t Known(int64_t size) { return size == kUnknownSize ? throw Unknown() : size; }

inline const Dims& Known(const Dims& shape) {
  for (int64_t size : shape) Known(size);
  return shape;
}

inline const Dims& Ranked(const Dims& shape) {
  if (shape.size() == 1 && shape[0] == kUnknownRank) throw Unknown();
  return shape;
}

template <class Rule>
int64_t SizeOrUnknown(Rule rule) {
  try {
    return rule();
  } catch (const Unknown&) {
    return kUnknownSize;
  }
}

template <class Rule>
Dims ShapeOrUnknown(Rule rule) {
  try {
    return rule();
  } catch (const Unknown&) {
    return Dims{kUnknownRank};
  }
}

inline void RefuseOverflow(bool overflows) {
  if (overflows)
    throw std::invalid_argument("sizes and integer attributes must keep the spec's rules within 64 bits");
}

inline int64_t Add(int64_t a, int64_t b) { return RefuseOverflow(__builtin_add_overflow(a, b, &a)), a; }
inline int64_t Subtract(int64_t a, int64_t b) { return RefuseOverflow(__builtin_sub_overflow(a, b, &a)), a; }
inline int64_t Multiply(int64_t a, int64_t b) { return RefuseOverflow(__builtin_mul_overflow(a, b, &a)), a; }
inline double Add(double a, double b) { return a + b; }
inline double Subtract(double a, double b) { return a - b; }
inline double Multiply(double a, double b) { return a * b; }

inline int64_t ShiftLeft(int64_t a, int64_t bits) {
  RefuseOverflow(bits < 0 || bits > 62);
  return Multiply(a, int64_t(1) << bits);
}

template <class T>
T Divisor(T value) {
  if (value == 0) throw std::invalid_argument("a rule of the spec must not divide by zero");
  return value;
}

inline double Divide(double a, double b) { return a / Divisor(b); }

inline int64_t Remainder(int64_t a, int64_t b) {
  const int64_t rest = Divisor(b) == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
inline double Remainder(double a, double b) {
  const double rest = std::fmod(a, Divisor(b));
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline int64_t FloorDivide(int64_t a, int64_t b) {
  return Divisor(b) == -1 ? Subtract(int64_t(0), a) : a / b - (a % b != 0 && (a < 0) != (b < 0));
}
inline double FloorDivide(double a, double b) { return std::nearbyint((a - Remainder(a, b)) / b); }

template <class T>
T Min(T a, T b) {
  return std::min(a, b);
}
template <class T>
T Max(T a, T b) {
  return std::max(a, b);
}

inline int64_t ToInteger(double whole) {
  RefuseOverflow(!(std::fabs(whole) < std::ldexp(1.0, 63)));
  return static_cast<int64_t>(whole);
}
inline int64_t Floor(double value) { return ToInteger(std::floor(value)); }
inline int64_t Ceil(double value) { return ToInteger(std::ceil(value)); }
inline int64_t Round(double value) { return ToInteger(std::nearbyint(value)); }

template <class T>
int64_t Length(const std::vector<T>& values) {
  return static_cast<int64_t>(values.size());
}

inline int64_t Numel(const Dims& shape) {
  if (std::count(shape.begin(), shape.end(), 0) > 0) return 0;
  int64_t count = 1;
  for (int64_t size : shape) count = Multiply(count, Known(size));
  return count;
}

inline Dims Concat(Dims front, const Dims& back) {
  for (int64_t size : back) front.push_back(size);
  return front;
}

inline Dims Longest(Dims a, const Dims& b) {
  for (int64_t axis = 0; axis < Rank(a); ++axis) {
    a[axis] = std::min(a[axis], At(b, axis)) == kUnknownSize ? kUnknownSize : std::max(a[axis], b[axis]);
  }
  return a;
}

inline int64_t CountUnequal(const Dims& a, const Dims& b) {
  int64_t count = 0;
  for (int64_t axis = 0; axis < Rank(a); ++axis) count += Known(a[axis]) != Known(At(b, axis));
  return count;
}

inline bool Broadcastable(const Dims& a, const Dims& b) {
  for (int64_t back = 1; back <= std::min(Rank(a), Rank(b)); ++back) {
    const int64_t m = At(a, -back), n = At(b, -back);
    if (m != 1 && n != 1 && Known(m) != Known(n)) return false;
  }
  return true;
}

// A known size other than 1 is the result, whatever the unknown size beside it turns out to be.
inline Dims Broadcast(const Dims& a, const Dims& b) {
  Dims result = Rank(a) >= Rank(b) ? a : b;
  for (int64_t back = 1; back <= std::min(Rank(a), Rank(b)); ++back) {
    const int64_t m = At(a, -back), n = At(b, -back);
    result[result.size() - back] = m == 1 || (m == kUnknownSize && n != 1) ? n : m;
  }
  return result;
}

}  // namespace rules
}  // namespace cannery

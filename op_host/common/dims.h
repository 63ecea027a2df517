// Shapes, and the functions that the rules of a spec are translated to.
#pragma once

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace cannery {

using Dims = std::vector<int64_t>;

// What a graph compiler passes for a size that is known only at run time.
constexpr int64_t kUnknownSize = -1;

inline int64_t Smaller(int64_t a, int64_t b) { return std::min(a, b); }
inline int64_t Larger(int64_t a, int64_t b) { return std::max(a, b); }

inline int64_t FloorDivide(int64_t a, int64_t b) {
  if (b == 0) throw std::invalid_argument("a rule of the spec divides by zero");
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
inline int64_t FloorRemainder(int64_t a, int64_t b) { return a - FloorDivide(a, b) * b; }

inline int64_t Rank(const Dims& dims) { return static_cast<int64_t>(dims.size()); }

// A negative axis counts from the end, here and in Slice.
inline int64_t At(const Dims& dims, int64_t axis) { return dims.at(axis < 0 ? axis + Rank(dims) : axis); }

inline Dims Slice(const Dims& dims, int64_t start, int64_t stop) {
  const auto clamped = [&dims](int64_t axis) {
    return axis < 0 ? Larger(axis + Rank(dims), 0) : Smaller(axis, Rank(dims));
  };
  return Dims(dims.begin() + clamped(start), dims.begin() + Larger(clamped(start), clamped(stop)));
}

inline Dims Concat(Dims front, const Dims& back) {
  for (int64_t size : back) front.push_back(size);
  return front;
}

inline int64_t Numel(const Dims& dims) {
  int64_t count = 1;
  for (int64_t size : dims) {
    if (size == kUnknownSize) return kUnknownSize;
    count *= size;
  }
  return count;
}

inline Dims Longest(Dims a, const Dims& b) {
  for (size_t axis = 0; axis < a.size(); ++axis) {
    a[axis] = Smaller(a[axis], b.at(axis)) == kUnknownSize ? kUnknownSize : Larger(a[axis], b[axis]);
  }
  return a;
}

inline int64_t CountUnequal(const Dims& a, const Dims& b) {
  int64_t count = 0;
  for (size_t axis = 0; axis < a.size(); ++axis) count += a[axis] != b.at(axis);
  return count;
}

inline Dims ContiguousStrides(const Dims& shape) {
  Dims strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * Larger(shape[axis], 1);
  return strides;
}

template <class T>
std::string Show(const T& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

inline std::string Show(bool value) { return value ? "True" : "False"; }

inline std::string Show(const Dims& dims) {
  std::string text;
  for (int64_t size : dims) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

}  // namespace cannery

// AscendC's stand-ins for the C++ library: type traits, tuples and a few functions.
#pragma once

#include "language.h"

namespace AscendC {
namespace Std {

// clang-format off
using std::integral_constant, std::bool_constant, std::true_type, std::false_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::decay, std::decay_t, std::declval;
using std::is_same, std::is_same_v, std::is_base_of, std::is_base_of_v, std::is_convertible, std::is_convertible_v;
using std::is_void, std::is_void_v, std::is_integral, std::is_integral_v, std::is_array, std::is_array_v;
using std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_const, std::is_const_v;
using std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_rvalue_reference, std::is_rvalue_reference_v;
using std::is_class, std::is_class_v, std::is_union, std::is_union_v, std::is_function, std::is_function_v;
using std::add_const, std::add_const_t, std::add_volatile, std::add_volatile_t, std::add_cv, std::add_cv_t;
using std::add_pointer, std::add_pointer_t, std::add_lvalue_reference, std::add_lvalue_reference_t;
using std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::remove_const, std::remove_const_t, std::remove_volatile, std::remove_volatile_t, std::remove_cv, std::remove_cv_t;
using std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t;
using std::remove_extent, std::remove_extent_t;
// clang-format on

template <size_t kValue>
using Int = integral_constant<size_t, kValue>;

template <typename T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <typename T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <typename T, typename... Others>
constexpr bool is_one_of_v = (is_same_v<T, Others> || ...);
template <typename T, typename... Others>
using is_one_of = bool_constant<is_one_of_v<T, Others...>>;

template <typename T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>;
template <typename T>
using is_floating_point = bool_constant<is_floating_point_v<T>>;

template <typename...>
constexpr bool always_false_v = false;

template <typename T>
constexpr T&& forward(remove_reference_t<T>& value) {
  return static_cast<T&&>(value);
}

template <typename T>
constexpr remove_reference_t<T>&& move(T&& value) {
  return static_cast<remove_reference_t<T>&&>(value);
}

template <typename T, typename U>
constexpr auto max(const T& a, const U& b) {
  return a > b ? a : b;
}

template <typename T, typename U>
constexpr auto min(const T& a, const U& b) {
  return a < b ? a : b;
}

template <typename T, typename U>
constexpr auto ceil_division(const T& total, const U& step) {
  return (total + step - 1) / step;
}

template <typename T, typename U>
constexpr auto ceil_align(const T& value, const U& step) {
  return ceil_division(value, step) * step;
}

template <typename... T>
struct tuple {};

template <typename First, typename... Rest>
struct tuple<First, Rest...> {
  constexpr tuple() : first(), rest() {}
  constexpr tuple(const First& head, const Rest&... tail) : first(head), rest{tail...} {}

  template <typename... U>
  constexpr tuple& operator=(const tuple<U...>& other) {
    first = other.first;
    rest = other.rest;
    return *this;
  }

  First first;
  tuple<Rest...> rest;
};

template <typename T>
struct tuple_size;
template <typename... T>
struct tuple_size<tuple<T...>> : Int<sizeof...(T)> {};
template <typename T>
constexpr size_t tuple_size_v = tuple_size<remove_cvref_t<T>>::value;

template <size_t kIndex, typename T>
struct tuple_element;
template <size_t kIndex, typename First, typename... Rest>
struct tuple_element<kIndex, tuple<First, Rest...>> : tuple_element<kIndex - 1, tuple<Rest...>> {};
template <typename First, typename... Rest>
struct tuple_element<0, tuple<First, Rest...>> {
  using type = First;
};

template <typename T>
constexpr bool is_tuple_v = false;
template <typename... T>
constexpr bool is_tuple_v<tuple<T...>> = true;

template <size_t kIndex, typename Tuple, typename = enable_if_t<is_tuple_v<remove_cvref_t<Tuple>>>>
constexpr auto& get(Tuple&& values) {
  if constexpr (kIndex == 0) {
    return values.first;
  } else {
    return Std::get<kIndex - 1>(values.rest);
  }
}

template <typename... T>
constexpr tuple<T...> make_tuple(T... values) {
  return {values...};
}

template <typename... T>
constexpr tuple<T&...> tie(T&... values) {
  return {values...};
}

}  // namespace Std

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;

template <bool kCondition, typename T, typename U>
using Conditional = std::conditional<kCondition, T, U>;

using TrueType = std::true_type;
using FalseType = std::false_type;

template <typename...>
struct Tuple {};

template <typename T>
using PrimT = T;

template <typename T, typename... Allowed>
constexpr bool SupportType() {
  return Std::is_one_of_v<T, Allowed...>;
}

template <typename T, int... kAllowed>
constexpr bool SupportBytes() {
  return ((sizeof(T) == kAllowed) || ...);
}

}  // namespace AscendC

using AscendC::Std::conditional;

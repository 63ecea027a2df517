#include "element.h"

#include <type_traits>

#include "error.h"
#include "framework/sim/include/ascendc/float16.h"

namespace cannery::npu {
namespace {

template <typename Format>
struct Float16 {
  explicit Float16(float value) : bits(Format::Narrow(value)) {}
  explicit operator float() const { return Format::Widen(bits); }

  uint16_t bits;
};

template <typename T>
constexpr bool kIsComplex = false;
template <typename T>
constexpr bool kIsComplex<std::complex<T>> = true;

template <typename T>
Number Load(const void* from) {
  const T value = *static_cast<const T*>(from);
  if constexpr (kIsComplex<T> || std::is_arithmetic_v<T>) {
    return Number(value);
  } else {
    return Number(static_cast<float>(value));
  }
}

template <typename T>
void Store(void* to, Number value) {
  T& target = *static_cast<T*>(to);
  if constexpr (std::is_same_v<T, bool>) {
    target = value != Number();
  } else if constexpr (std::is_integral_v<T>) {
    target = static_cast<T>(static_cast<int64_t>(value.real()));
  } else if constexpr (kIsComplex<T>) {
    target = T(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    target = static_cast<T>(value.real());
  } else {
    target = T(static_cast<float>(value.real()));
  }
}

template <typename T>
constexpr Element kElement{sizeof(T), Load<T>, Store<T>};

}  // namespace

Element ElementOf(aclDataType type) {
  switch (type) {
    case ACL_FLOAT:
      return kElement<float>;
    case ACL_FLOAT16:
      return kElement<Float16<sim::HalfFormat>>;
    case ACL_BF16:
      return kElement<Float16<sim::Bfloat16Format>>;
    case ACL_DOUBLE:
      return kElement<double>;
    case ACL_INT8:
      return kElement<int8_t>;
    case ACL_INT16:
      return kElement<int16_t>;
    case ACL_INT32:
      return kElement<int32_t>;
    case ACL_INT64:
      return kElement<int64_t>;
    case ACL_UINT8:
      return kElement<uint8_t>;
    case ACL_UINT16:
      return kElement<uint16_t>;
    case ACL_UINT32:
      return kElement<uint32_t>;
    case ACL_UINT64:
      return kElement<uint64_t>;
    case ACL_BOOL:
      return kElement<bool>;
    case ACL_COMPLEX64:
      return kElement<std::complex<float>>;
    case ACL_COMPLEX128:
      return kElement<std::complex<double>>;
    default:
      throw Error(ACLNN_ERR_PARAM_INVALID, "the virtual NPU lacks ACL data type " + std::to_string(type));
  }
}

}  // namespace cannery::npu

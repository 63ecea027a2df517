// Reads the Python arguments of one call into the form that an operator's CPU code takes.
#pragma once

#include <memory_resource>
#include <string>

#include "op_host/common/tensor.h"
#include "torch_api.h"

namespace cannery {

struct InputParameter {
  bool optional;
  int64_t strided_from;
};

enum class AttributeKind { kInt, kFloat, kBool, kChoice, kIntList, kFloatList };

struct AttributeParameter {
  AttributeKind kind;
  nb::dict choices;  // Each word's index.
};

// Each Add returns false for a value that the parameter does not take as it is.
class Arguments {
 public:
  Arguments(const TorchApi& torch, size_t input_count, size_t attribute_count) : torch_(torch) {
    inputs_.reserve(input_count);
    held_.reserve(input_count);
    attributes_.reserve(attribute_count);
  }

  const std::pmr::vector<TensorArgument>& inputs() const { return inputs_; }
  const std::pmr::vector<AttributeArgument>& attributes() const { return attributes_; }

  bool AddInput(const InputParameter& parameter, nb::handle tensor) {
    TensorArgument& view =
        inputs_.emplace_back(TensorArgument{nullptr, TensorArgument::kAbsent, 0, nullptr, nullptr});
    if (tensor.is_none()) return parameter.optional;
    return held_.emplace_back(Held{tensor, parameter.strided_from, &view, torch_.View(tensor, view)})
        .owner.is_valid();
  }

  // Copies the inputs that cannot be read where they lie.
  void LayOutInputs() {
    for (Held& input : held_) {
      if (IsContiguous(*input.view) || PaysInPlace(*input.view, input.strided_from)) continue;
      input.owner = torch_.View(torch_.Contiguous(input.tensor), *input.view);
    }
  }

  bool AddAttribute(const AttributeParameter& parameter, nb::handle value) {
    AttributeArgument& read = attributes_.emplace_back(AttributeArgument{nullptr, nullptr, 1});
    switch (parameter.kind) {
      case AttributeKind::kInt:
        return ReadNumber(value, *Reserve(read.integers, 1));
      case AttributeKind::kFloat:
        return ReadNumber(value, *Reserve(read.reals, 1));
      case AttributeKind::kBool:
        *Reserve(read.integers, 1) = value.is(Py_True);
        return PyBool_Check(value.ptr());
      case AttributeKind::kChoice: {
        if (!PyUnicode_CheckExact(value.ptr())) return false;
        PyObject* const index = PyDict_GetItem(parameter.choices.ptr(), value.ptr());
        return index != nullptr && ReadNumber(index, *Reserve(read.integers, 1));
      }
      case AttributeKind::kIntList:
        return ReadList(value, read.integers, read.count);
      case AttributeKind::kFloatList:
        return ReadList(value, read.reals, read.count);
    }
    return false;
  }

 private:
  struct Held {
    nb::handle tensor;
    int64_t strided_from;
    TensorArgument* view;
    nb::object owner;  // Keeps the view valid.
  };

  template <class T>
  T* Reserve(const T*& place, size_t count) {
    T* const values = static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
    place = values;
    return values;
  }

  static bool ReadNumber(nb::handle value, int64_t& number) {
    return PyLong_CheckExact(value.ptr()) && nb::try_cast(value, number);
  }
  static bool ReadNumber(nb::handle value, double& number) {
    return (PyFloat_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr())) && nb::try_cast(value, number);
  }

  template <class T>
  bool ReadList(nb::handle list, const T*& place, int64_t& count) {
    if (!PyTuple_Check(list.ptr()) && !PyList_Check(list.ptr())) return false;
    count = static_cast<int64_t>(nb::len(list));
    T* next = Reserve(place, count);
    for (nb::handle item : list) {
      if (!ReadNumber(item, *next++)) return false;
    }
    return true;
  }

  static bool IsContiguous(const TensorArgument& view) {
    int64_t packed = 1;
    for (int32_t axis = view.rank; axis-- > 0; packed *= view.shape[axis]) {
      if (view.shape[axis] != 1 && view.strides[axis] != packed) return false;
    }
    return true;
  }

  // Short rows are quicker to copy than to walk.
  static bool PaysInPlace(const TensorArgument& view, int64_t shortest_row) {
    const int32_t last = view.rank - 1;
    return shortest_row > 0 && view.shape[last] >= shortest_row && view.strides[last] <= 1 &&
           static_cast<size_t>(view.rank) <= kMaxViewRank;
  }

  const TorchApi& torch_;
  // Enough for most calls, which then never use the heap.
  alignas(std::max_align_t) char stack_[2048];
  std::pmr::monotonic_buffer_resource memory_{stack_, sizeof(stack_)};
  std::pmr::vector<TensorArgument> inputs_{&memory_};
  std::pmr::vector<AttributeArgument> attributes_{&memory_};
  std::pmr::vector<Held> held_{&memory_};
};

}  // namespace cannery

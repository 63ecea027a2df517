// What the binding uses of torch. It goes through torch's public Python interface and DLPack, and links to
// nothing of torch's, so one build serves every version.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <vector>

#include "framework/cpu/common/invocation.h"

namespace cannery {

namespace nb = nanobind;
using namespace nb::literals;

class TorchApi {
 public:
  // `type_codes` maps each torch.dtype to its DType.
  explicit TorchApi(const nb::dict& type_codes) {
    for (const auto& [dtype, code] : type_codes)
      types_.push_back({nb::borrow(dtype), nb::cast<int32_t>(code)});
  }

  // Whether the dispatcher would do nothing with this tensor but pass it to the CPU kernel.
  bool IsPlain(nb::handle tensor) const {
    return tensor.type().is(tensor_class_) && Has(tensor, is_cpu_) && !Has(tensor, requires_grad_) &&
           !CallMethod(tensor, is_neg_).is(Py_True);
  }

  // Fills `view`, which lasts as long as the result. The result is null if the tensor's values do not simply
  // lie in memory, as with a sparse or batched tensor, or are of a type that no spec has.
  nb::object View(nb::handle tensor, TensorArgument& view) const {
    nb::object capsule = nb::steal(PyObject_CallFunctionObjArgs(to_dlpack_.ptr(), tensor.ptr(), nullptr));
    if (!capsule.is_valid()) {
      PyErr_Clear();
      return {};
    }
    const auto& exported =
        *static_cast<nb::dlpack::dltensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
    view = {static_cast<char*>(exported.data) + exported.byte_offset, CodeOf(nb::getattr(tensor, dtype_)),
            exported.ndim, exported.shape, exported.strides};
    // The gradient of sgn, for one, is all zeros and has no memory.
    const bool has_memory = view.data != nullptr || std::count(view.shape, view.shape + view.rank, 0) > 0;
    return view.type != TensorArgument::kAbsent && has_memory ? capsule : nb::object();
  }

  nb::object Contiguous(nb::handle tensor) const { return CallMethod(tensor, contiguous_); }

  // A tensor on the device of `like`, with the type and shape of `output`, whose `data` this sets.
  nb::object Allocate(nb::handle like, int32_t like_type, TensorArgument& output, bool zeroed) const {
    const nb::object shape = nb::steal(PyTuple_New(output.rank));
    for (int32_t axis = 0; axis < output.rank; ++axis) {
      PyTuple_SetItem(shape.ptr(), axis, PyLong_FromLongLong(output.shape[axis]));
    }
    const nb::object create = like.attr(zeroed ? new_zeros_ : new_empty_);
    // A keyword, or the sizes as one tuple, makes torch's call a third slower.
    nb::object tensor = output.type == like_type && output.rank > 0
                            ? nb::steal(PyObject_CallObject(create.ptr(), shape.ptr()))
                            : create(shape, "dtype"_a = DtypeOf(output.type));
    if (!tensor.is_valid()) throw nb::python_error();
    output.data = PyLong_AsVoidPtr(CallMethod(tensor, data_ptr_).ptr());
    return tensor;
  }

  int32_t Threads() const { return nb::cast<int32_t>(get_num_threads_()); }

 private:
  struct ElementType {
    nb::object dtype;
    int32_t code;
  };

  static nb::object Name(const char* text) { return nb::steal(PyUnicode_InternFromString(text)); }
  static bool Has(nb::handle tensor, nb::handle flag) { return nb::getattr(tensor, flag).is(Py_True); }
  static nb::object CallMethod(nb::handle tensor, nb::handle name) { return tensor.attr(name)(); }

  int32_t CodeOf(nb::handle dtype) const {
    for (const ElementType& type : types_) {
      if (type.dtype.is(dtype)) return type.code;
    }
    return TensorArgument::kAbsent;
  }

  nb::handle DtypeOf(int32_t code) const {
    for (const ElementType& type : types_) {
      if (type.code == code) return type.dtype;
    }
    throw nb::type_error("an output has an unknown element type");
  }

  std::vector<ElementType> types_;
  nb::object tensor_class_ = nb::module_::import_("torch").attr("Tensor");
  nb::object get_num_threads_ = nb::module_::import_("torch").attr("get_num_threads");
  nb::object to_dlpack_ = nb::module_::import_("torch.utils.dlpack").attr("to_dlpack");
  nb::object contiguous_ = Name("contiguous"), data_ptr_ = Name("data_ptr"), dtype_ = Name("dtype");
  nb::object is_cpu_ = Name("is_cpu"), is_neg_ = Name("is_neg"), requires_grad_ = Name("requires_grad");
  nb::object new_empty_ = Name("new_empty"), new_zeros_ = Name("new_zeros");
};

}  // namespace cannery

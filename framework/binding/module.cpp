// The Python module through which tensors reach the CPU code of any operator, in any package.
#include <nanobind/stl/string.h>

#include <optional>

#include "arguments.h"

namespace cannery {
namespace {

// Answers the operator's requests during one call. The GIL is free while the operator works.
class PythonInvocation : public Invocation {
 public:
  PythonInvocation(const TorchApi& torch, Arguments& arguments, nb::handle first_input)
      : Invocation{arguments.inputs().data(),
                   arguments.attributes().data(),
                   torch.Threads(),
                   Allocate,
                   Start,
                   MayContinue,
                   Explain},
        torch_(torch),
        arguments_(arguments),
        first_input_(first_input) {}

  Outcome Run(OperatorEntry entry) {
    const Outcome outcome = entry(this);
    without_gil_.reset();
    return outcome;
  }

  nb::object Outputs() const { return outputs_.size() == 1 ? nb::object(outputs_[0]) : nb::tuple(outputs_); }
  const std::string& message() const { return message_; }

 private:
  static PythonInvocation& Self(Invocation* invocation) {
    return *static_cast<PythonInvocation*>(invocation);
  }

  // A Python error waits in the interpreter until the operator's code has returned.
  template <class Step>
  static bool Succeeds(const Step& step) {
    try {
      step();
      return true;
    } catch (nb::python_error& error) {
      error.restore();
      return false;
    }
  }

  static bool Allocate(Invocation* invocation, TensorArgument* output, bool zeroed) {
    PythonInvocation& self = Self(invocation);
    return Succeeds([&] {
      self.outputs_.append(self.torch_.Allocate(self.first_input_, self.inputs[0].type, *output, zeroed));
    });
  }

  static bool Start(Invocation* invocation) {
    PythonInvocation& self = Self(invocation);
    return Succeeds([&] {
      self.arguments_.LayOutInputs();
      self.without_gil_.emplace();
    });
  }

  static bool MayContinue(Invocation*) {
    const nb::gil_scoped_acquire with_gil;
    return PyErr_CheckSignals() == 0;
  }

  static void Explain(Invocation* invocation, const char* message) { Self(invocation).message_ = message; }

  const TorchApi& torch_;
  Arguments& arguments_;
  const nb::handle first_input_;
  nb::list outputs_;
  std::string message_;
  std::optional<nb::gil_scoped_release> without_gil_;
};

class CpuOperator {
 public:
  CpuOperator(std::string name, uintptr_t entry, const nb::dict& type_codes)
      : name_(std::move(name)), entry_(reinterpret_cast<OperatorEntry>(entry)), torch_(type_codes) {}

  void DeclareInput(bool optional, int64_t strided_from) { inputs_.push_back({optional, strided_from}); }
  void DeclareAttribute(AttributeKind kind, nb::dict choices) {
    attributes_.push_back({kind, std::move(choices)});
  }
  void DeclareTypeRow(const nb::list& codes) {
    for (nb::handle code : codes) type_rows_.push_back(nb::cast<int32_t>(code));
  }

  nb::object RunIfPlain(const nb::tuple& values) const {
    for (size_t index = 0; index < std::min(inputs_.size(), values.size()); ++index) {
      if (!values[index].is_none() && !torch_.IsPlain(values[index])) return nb::none();
    }
    return Run(values);
  }

  nb::object Run(const nb::tuple& values) const {
    Arguments arguments(torch_, inputs_.size(), attributes_.size());
    if (!Read(values, arguments)) return nb::none();
    PythonInvocation invocation(torch_, arguments, values[0]);
    const Outcome outcome = invocation.Run(entry_);
    if (outcome == Outcome::kDone) return invocation.Outputs();
    if (outcome == Outcome::kFailedCheck) return nb::none();
    if (outcome != Outcome::kStopped) {
      PyErr_Format(ExceptionFor(outcome), "%s: %s", name_.c_str(), invocation.message().c_str());
    }
    throw nb::python_error();
  }

 private:
  static PyObject* ExceptionFor(Outcome outcome) {
    if (outcome == Outcome::kRefused) return PyExc_ValueError;
    return outcome == Outcome::kOutOfMemory ? PyExc_MemoryError : PyExc_RuntimeError;
  }

  bool Read(const nb::tuple& values, Arguments& arguments) const {
    if (values.size() != inputs_.size() + attributes_.size()) return false;
    for (size_t index = 0; index < attributes_.size(); ++index) {
      if (!arguments.AddAttribute(attributes_[index], values[inputs_.size() + index])) return false;
    }
    for (size_t index = 0; index < inputs_.size(); ++index) {
      if (!arguments.AddInput(inputs_[index], values[index])) return false;
    }
    const auto fits = [](const TensorArgument& input, int32_t type) {
      return input.type == type || input.type == TensorArgument::kAbsent;
    };
    for (auto row = type_rows_.begin(); row != type_rows_.end(); row += inputs_.size()) {
      if (std::equal(arguments.inputs().begin(), arguments.inputs().end(), row, fits)) return true;
    }
    return false;
  }

  const std::string name_;
  const OperatorEntry entry_;
  const TorchApi torch_;
  std::vector<InputParameter> inputs_;
  std::vector<AttributeParameter> attributes_;
  std::vector<int32_t> type_rows_;  // The inputs' types of each allowed combination, end to end.
};

}  // namespace
}  // namespace cannery

NB_MODULE(binding, module) {
  using namespace cannery;
  // Operators live until Python exits, and torch's dispatcher holds them beyond that.
  nb::set_leak_warnings(false);
  nb::enum_<AttributeKind>(module, "AttributeKind")
      .value("int", AttributeKind::kInt)
      .value("float", AttributeKind::kFloat)
      .value("bool", AttributeKind::kBool)
      .value("choice", AttributeKind::kChoice)
      .value("int_list", AttributeKind::kIntList)
      .value("float_list", AttributeKind::kFloatList);
  nb::class_<CpuOperator>(module, "CpuOperator")
      .def(nb::init<std::string, uintptr_t, const nb::dict&>())
      .def("declare_input", &CpuOperator::DeclareInput)
      .def("declare_attribute", &CpuOperator::DeclareAttribute)
      .def("declare_type_row", &CpuOperator::DeclareTypeRow)
      .def("run", &CpuOperator::Run,
           "The outputs for a tuple of inputs and attributes, or None if the spec does not allow them.")
      .def("run_if_plain", &CpuOperator::RunIfPlain,
           "As `run`, but None too if a tensor needs torch's dispatcher.");
}

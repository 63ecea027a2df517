// Turns an Invocation into an operator's Call, and runs it.
#pragma once

#include <new>
#include <utility>

#include "huge_pages.h"
#include "interruption.h"
#include "invocation.h"
#include "op_host/common/call.h"

namespace cannery {

struct ArgumentReader : CallVisitor {
  explicit ArgumentReader(const Invocation& from) : invocation(from) {}

  void Input(const InputRole& role, Tensor& tensor) {
    const TensorArgument& given = invocation.inputs[role.index];
    if (given.type == TensorArgument::kAbsent) return;
    tensor.type = static_cast<DType>(given.type);
    tensor.SetShape(Dims(given.shape, given.shape + given.rank));
  }

  template <class T>
  void Attribute(const AttributeRole& role, T& value) {
    Read(invocation.attributes[role.index], value);
  }

  template <class T>
  static void Read(const AttributeArgument& given, T& value) {
    value = static_cast<T>(*given.integers);
  }
  static void Read(const AttributeArgument& given, double& value) { value = *given.reals; }
  static void Read(const AttributeArgument& given, std::vector<int64_t>& values) {
    values.assign(given.integers, given.integers + given.count);
  }
  static void Read(const AttributeArgument& given, std::vector<double>& values) {
    values.assign(given.reals, given.reals + given.count);
  }

  const Invocation& invocation;
};

struct InputLocator : CallVisitor {
  explicit InputLocator(const Invocation& from) : invocation(from) {}

  void Input(const InputRole& role, Tensor& tensor) {
    const TensorArgument& given = invocation.inputs[role.index];
    tensor.data = given.data;
    if (role.strided_from > 0) std::copy_n(given.strides, given.rank, tensor.strides.begin());
  }

  const Invocation& invocation;
};

struct OutputAllocator : CallVisitor {
  explicit OutputAllocator(Invocation& through) : invocation(through) {}

  void Output(const OutputRole& role, Tensor& tensor) {
    TensorArgument output = {nullptr, static_cast<int32_t>(tensor.type),
                             static_cast<int32_t>(tensor.shape.size()), tensor.shape.data(),
                             tensor.strides.data()};
    if (!invocation.allocate(&invocation, &output, role.zeroed)) throw Interrupted();
    tensor.data = output.data;
    any_element = any_element || Numel(tensor.shape) > 0;
    AdviseHugePages(tensor);
  }

  Invocation& invocation;
  bool any_element = false;
};

template <class Call>
Outcome CheckAllocateAndRun(Invocation& invocation) {
  Call call;
  ArgumentReader reader(invocation);
  call.Visit(reader);
  if (!call.Check().ok()) return Outcome::kFailedCheck;
  call.InferShapes();
  call.InferTypes();
  OutputAllocator allocator(invocation);
  call.Visit(allocator);
  if (!allocator.any_element) return Outcome::kDone;

  if (!invocation.start(&invocation)) return Outcome::kStopped;
  InputLocator locator(invocation);
  call.Visit(locator);
  const Status status = Run(call, invocation.threads);
  if (status.ok()) return Outcome::kDone;
  invocation.explain(&invocation, status.message().c_str());
  return Outcome::kRefused;
}

// No exception leaves this.
template <class Call>
Outcome Invoke(Invocation& invocation) {
  Interruption interruption(invocation);
  // A signal handler may call an operator in the middle of another.
  Interruption* const outer = std::exchange(Interruption::current, &interruption);
  Outcome outcome = Outcome::kStopped;
  try {
    outcome = CheckAllocateAndRun<Call>(invocation);
  } catch (const Interrupted&) {
  } catch (const std::bad_alloc&) {
    invocation.explain(&invocation, "out of memory");
    outcome = Outcome::kOutOfMemory;
  } catch (const std::exception& error) {
    invocation.explain(&invocation, error.what());
    outcome = Outcome::kFailed;
  }
  Interruption::current = outer;
  return outcome;
}

}  // namespace cannery

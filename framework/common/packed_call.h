// The C ABI between Python and an operator: the call as 64-bit words (packed by cannery/_runtime/native.py).
#pragma once

#include <cstring>
#include <new>

#include "op_host/common/call.h"

#define CANNERY_EXPORT extern "C" __attribute__((visibility("default")))

namespace cannery {

enum Outcome : int { kDone = 0, kRefused = 1, kOutOfMemory = 2, kFailed = 3 };

// Why this thread's last call did not end in kDone.
std::string& LastError();

// A tensor is: type (negative if absent), address, rank, sizes, and strides if it may be a view.
class Unpacker {
 public:
  explicit Unpacker(const char* packed) : next_(packed) {}

  void Input(const InputRole& role, Tensor& tensor) {
    ReadTensor(tensor);
    if (role.strided_from > 0) ReadInto(tensor.strides);
  }
  void Output(const OutputRole&, Tensor& tensor) { ReadTensor(tensor); }

  void Attribute(const AttributeRole&, double& value) { value = Read<double>(); }
  template <class T>
  void Attribute(const AttributeRole&, T& value) {
    value = static_cast<T>(Read<int64_t>());
  }

 private:
  template <class Word>
  Word Read() {
    Word word;
    std::memcpy(&word, next_, sizeof(Word));
    next_ += sizeof(Word);
    return word;
  }

  void ReadInto(Dims& dims) {
    for (int64_t& value : dims) value = Read<int64_t>();
  }

  void ReadTensor(Tensor& tensor) {
    const int64_t type = Read<int64_t>();
    if (type < 0) return;
    tensor.type = static_cast<DType>(type);
    tensor.data = Read<void*>();
    Dims shape(Read<int64_t>());
    ReadInto(shape);
    tensor.SetShape(shape);
  }

  const char* next_;
};

template <class Call, class Step>
Outcome WithPackedCall(const char* packed, Step step) {
  try {
    Call call;
    Unpacker unpacker(packed);
    call.Visit(unpacker);
    const Status status = step(call);
    if (status.ok()) return kDone;
    LastError() = status.message();
    return kRefused;
  } catch (const std::bad_alloc&) {
    LastError() = "out of memory";
    return kOutOfMemory;
  } catch (const std::exception& error) {
    LastError() = error.what();
    return kFailed;
  }
}

}  // namespace cannery

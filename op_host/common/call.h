// What every generated Call is made of. Call::Visit shows each field to a visitor, with its role.
#pragma once

#include <stdexcept>

#include "rules.h"
#include "status.h"
#include "tensor.h"

namespace cannery {

struct InputRole {
  const char* name;
  size_t index;
  bool optional;
  int64_t strided_from;  // 0 where the input must be contiguous.
};

struct OutputRole {
  const char* name;
  size_t index;
  bool zeroed;
};

struct AttributeRole {
  const char* name;
  size_t index;
};

// A base for visitors that look at only some of the fields.
struct CallVisitor {
  void Input(const InputRole&, Tensor&) {}
  void Output(const OutputRole&, Tensor&) {}
  template <class T>
  void Attribute(const AttributeRole&, T&) {}
};

// Throws std::invalid_argument for an unknown choice.
template <class Choice>
Choice ParseChoice(const std::string& name, const std::string& text) {
  const std::vector<std::string> choices = Choices(Choice());
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found != choices.end()) return static_cast<Choice>(found - choices.begin());
  std::string allowed;
  for (const std::string& choice : choices) allowed += "'" + choice + "', ";
  throw std::invalid_argument(name + " must be one of " + allowed + "got '" + text + "'");
}

}  // namespace cannery

// Copies an ONNX node's attributes to the CANN operator that ATC made for it.
#pragma once

#include <cstdio>

#include "graph/operator.h"
#include "node_attributes.h"
#include "register/register.h"

namespace cannery {
namespace onnx {

// The methods are named after the attribute types of an OpDef.
class NodeParser {
 public:
  NodeParser(const ge::Operator& node, ge::Operator& op) : attributes_(AttributesOf(node)), op_(op) {}

  NodeParser& Int(const char* name) { return Set(name, Read<int64_t>(name, "an int")); }
  NodeParser& Bool(const char* name) { return Set(name, Read<int64_t>(name, "an int") != 0); }
  NodeParser& Float(const char* name) { return Set(name, Read<float>(name, "a number in a string")); }
  NodeParser& String(const char* name) { return Set(name, Read<std::string>(name, "a string").c_str()); }

  domi::Status status() const { return complete_ ? domi::SUCCESS : domi::FAILED; }

 private:
  static std::string AttributesOf(const ge::Operator& node) {
    ge::AscendString json;
    return node.GetAttr("attribute", json) == ge::GRAPH_SUCCESS ? json.GetString() : "";
  }

  template <class T>
  T Read(const char* name, const char* expected) {
    T value = T();
    if (!attributes_.Read(name, value)) {
      std::fprintf(stderr, "cannery: the ONNX node needs the attribute %s, as %s\n", name, expected);
      complete_ = false;
    }
    return value;
  }

  template <class T>
  NodeParser& Set(const char* name, T value) {
    op_.SetAttr(name, value);
    return *this;
  }

  NodeAttributes attributes_;
  ge::Operator& op_;
  bool complete_ = true;
};

}  // namespace onnx
}  // namespace cannery

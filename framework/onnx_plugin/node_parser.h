// Copies an ONNX node's attributes to the CANN operator that ATC made for it.
#pragma once

#include <cstdio>

#include "graph/operator.h"
#include "node_attributes.h"
#include "register/register.h"

namespace cannery {
namespace onnx {

// The attribute types of an OpDef.
using Int = int64_t;
using Bool = bool;
using Float = float;
using String = std::string;
using ListInt = std::vector<int64_t>;
using ListFloat = std::vector<float>;

class NodeParser {
 public:
  NodeParser(const char* op_type, const ge::Operator& node, ge::Operator& op)
      : op_type_(op_type), attributes_(AttributesOf(node)), op_(op) {}

  template <class T>
  NodeParser& Copy(const char* name) {
    T value = T();
    if (attributes_.Read(name, value)) return Set(name, value);
    return Refuse(std::string("the ONNX node needs the attribute ") + name + ", as " + FormInNode(value));
  }

  // The default is set here, because CANN's graph prototype keeps only six digits of a float's.
  template <class T>
  NodeParser& Copy(const char* name, const T& default_value) {
    return attributes_.Has(name) ? Copy<T>(name) : Set(name, default_value);
  }

  NodeParser& Refuse(const std::string& reason) {
    std::fprintf(stderr, "%s: %s\n", op_type_, reason.c_str());
    status_ = domi::FAILED;
    return *this;
  }

  domi::Status status() const { return status_; }

 private:
  static std::string AttributesOf(const ge::Operator& node) {
    ge::AscendString json;
    return node.GetAttr("attribute", json) == ge::GRAPH_SUCCESS ? json.GetString() : "";
  }

  static const char* FormInNode(Int) { return "an int"; }
  static const char* FormInNode(Bool) { return "an int"; }
  static const char* FormInNode(Float) { return "a number in a string"; }
  static const char* FormInNode(const String&) { return "a string"; }
  static const char* FormInNode(const ListInt&) { return "a list of ints"; }
  static const char* FormInNode(const ListFloat&) { return "a list of numbers in strings"; }

  template <class T>
  NodeParser& Set(const char* name, const T& value) {
    op_.SetAttr(name, value);
    return *this;
  }

  NodeParser& Set(const char* name, const String& value) { return Set(name, value.c_str()); }

  const char* op_type_;
  NodeAttributes attributes_;
  ge::Operator& op_;
  domi::Status status_ = domi::SUCCESS;
};

}  // namespace onnx
}  // namespace cannery

// A registry of parsers that stands in for ATC's.
#pragma once

#include <map>

#include "graph/operator.h"

namespace domi {

using Status = uint32_t;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 1;
enum Framework { ONNX };
enum class ImplyType { TVM };

struct Parser {
  std::string op_type;
  std::string origin;
  Status (*parse)(const ge::Operator&, ge::Operator&);

  Parser& FrameworkType(Framework) { return *this; }
  Parser& OriginOpType(const char* name) { return origin = name, *this; }
  Parser& ParseParamsByOperatorFn(decltype(parse) function) { return parse = function, *this; }
  bool ImplyType(domi::ImplyType) { return ByOrigin().emplace(origin, *this).second; }

  static std::map<std::string, Parser>& ByOrigin() {
    static std::map<std::string, Parser> parsers;
    return parsers;
  }
};

}  // namespace domi

#define JOIN_NAME(a, b) a##b
#define UNIQUE_NAME(count) JOIN_NAME(registered_, count)
#define REGISTER_CUSTOM_OP(type) \
  const bool UNIQUE_NAME(__COUNTER__) = Parser { type, "", nullptr }

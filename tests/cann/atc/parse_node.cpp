// parse_node ORIGIN JSON: prints the op type and attributes that the parser of that ONNX node gives.
#include "register/register.h"

int main(int, char** arguments) {
  const domi::Parser& parser = domi::Parser::ByOrigin().at(arguments[1]);
  std::puts(parser.op_type.c_str());
  ge::Operator op;
  return static_cast<int>(parser.parse(ge::Operator{arguments[2]}, op));
}

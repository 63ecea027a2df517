// CANN's operator registry, as far as op_host uses it.
#pragma once

#include <functional>

#include "register/op_def.h"

namespace ops {

class OpDefFactory {
 public:
  static int OpDefRegister(const char* name, std::function<OpDef(const char*)> create);
};

}  // namespace ops

#define OP_ADD(OpType)                                              \
  const int registered_##OpType = ops::OpDefFactory::OpDefRegister( \
      #OpType, [](const char* op_type) -> ops::OpDef { return OpType(op_type); })

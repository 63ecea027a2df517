// Operator prototypes serve the graph compiler. They compile here, and have no effect.
#pragma once

#include "register/op_def_registry.h"

namespace cannery {
namespace host {

// The macros below turn each clause of a prototype into a call of this.
struct Prototype {
  Prototype Clause() const { return *this; }
};

}  // namespace host
}  // namespace cannery

#define REG_OP(OpType) CANNERY_AT_LOAD = ::cannery::host::Prototype()
#define INPUT(...) Clause()
#define OPTIONAL_INPUT(...) Clause()
#define DYNAMIC_INPUT(...) Clause()
#define OUTPUT(...) Clause()
#define DYNAMIC_OUTPUT(...) Clause()
#define ATTR(...) Clause()
#define REQUIRED_ATTR(...) Clause()
#define DATATYPE(...) Clause()
#define OP_END_FACTORY_REG(OpType) Clause();

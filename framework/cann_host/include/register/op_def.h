// CANN's OpDef, as far as op_host uses it. Lower-case members are the simulator's own.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "register/contexts.h"

namespace ops {

enum Option { OPTIONAL = 1, REQUIRED = 2 };

struct OpParamDef {
  OpParamDef& ParamType(Option option) { return optional = option == OPTIONAL, *this; }
  OpParamDef& DataType(std::vector<ge::DataType> rows) { return types = rows, *this; }
  OpParamDef& Format(std::vector<ge::Format>) { return *this; }
  OpParamDef& IgnoreContiguous() { return takes_views = true, *this; }
  OpParamDef& InitValue(uint64_t) { return *this; }

  std::string name;
  std::vector<ge::DataType> types;
  bool optional = false;
  bool takes_views = false;
};

struct OpAttrDef {
  OpAttrDef& AttrType(Option) { return *this; }
  OpAttrDef& Bool() { return *this; }
  OpAttrDef& Float() { return *this; }
  OpAttrDef& Int() { return *this; }
  OpAttrDef& String() { return *this; }
};

struct OpParams {
  OpParamDef& Input(const char* name) { return Add(inputs, name); }
  OpParamDef& Output(const char* name) { return Add(outputs, name); }

  std::deque<OpParamDef> inputs, outputs;

 private:
  static OpParamDef& Add(std::deque<OpParamDef>& params, const char* name) {
    params.emplace_back();
    params.back().name = name;
    return params.back();
  }
};

// Its tensors, if it lists any, replace the operator's on that chip.
struct OpAICoreConfig : OpParams {
  explicit OpAICoreConfig(const char*) {}
  OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) { return tile = function, *this; }
  OpAICoreDef& AddConfig(const char* soc, OpAICoreConfig& config) {
    return chips.emplace(soc, config), *this;
  }

  ge::graphStatus (*tile)(gert::TilingContext*) = nullptr;
  std::map<std::string, OpAICoreConfig> chips;
};

struct OpDef : OpParams {
  explicit OpDef(const char*) {}
  OpAttrDef& Attr(const char*) { return attribute; }
  OpAICoreDef& AICore() { return core; }
  OpDef& SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) {
    return infer_shape = function, *this;
  }
  OpDef& SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*)) {
    return infer_type = function, *this;
  }

  OpAttrDef attribute;
  OpAICoreDef core;
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
};

}  // namespace ops

// CANN's OpDef. Lower-case members are the simulator's own, and settings for the graph compiler are ignored.
#pragma once

#include <deque>

#include "cann/contexts.h"

namespace cannery {
namespace host {

using InferShapeFunction = ge::graphStatus (*)(gert::InferShapeContext*);
using InferRangeFunction = ge::graphStatus (*)(gert::InferShapeRangeContext*);
using InferTypeFunction = ge::graphStatus (*)(gert::InferDataTypeContext*);
using TilingFunction = ge::graphStatus (*)(gert::TilingContext*);

// A second mention of a name continues the first.
template <class Item>
Item& FindOrAdd(std::deque<Item>& items, const char* name) {
  for (Item& item : items) {
    if (item.name == name) return item;
  }
  items.emplace_back(name);
  return items.back();
}

}  // namespace host
}  // namespace cannery

#define CANNERY_IGNORED(Class, Setting) \
  template <class... Values>            \
  Class& Setting(Values...) {           \
    return *this;                       \
  }

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class DependScope : uint32_t { ALL, TILING };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};
enum class HcclServerType : uint32_t { AICPU, AICORE, CCU };

struct ScalarVar {
  template <class Number>
  ScalarVar(ScalarType, Number number) : value(static_cast<double>(number)) {}

  double value;
};

struct OpParamDef {
  explicit OpParamDef(const char* parameter) : name(parameter) {}

  OpParamDef& ParamType(Option value) { return option = value, *this; }
  // The nth types of all parameters make the nth kernel.
  OpParamDef& DataType(std::vector<ge::DataType> rows) { return types = rows, *this; }
  // Each of these types goes with every combination of the other parameters'.
  OpParamDef& DataTypeList(std::vector<ge::DataType> list) { return combines = true, DataType(list); }
  OpParamDef& Format(std::vector<ge::Format> rows) { return formats = rows, *this; }
  OpParamDef& FormatList(std::vector<ge::Format> list) {
    const bool has_plain = list.empty() || std::count(list.begin(), list.end(), ge::FORMAT_ND) > 0;
    return Format({has_plain ? ge::FORMAT_ND : list.front()});
  }
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) type_from = input;
    if (what == FollowType::ALL || what == FollowType::SHAPE) shape_from = input;
    return *this;
  }
  OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL) { return host_reads_values = true, *this; }
  OpParamDef& IgnoreContiguous() { return takes_views = true, *this; }
  OpParamDef& OutputShapeDependOnCompute() { return kernel_writes_shape = true, *this; }
  OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
  OpParamDef& InitValue(const ScalarVar& value) { return initial_values.assign(1, value), *this; }
  OpParamDef& InitValue(const std::vector<ScalarVar>& rows) { return initial_values = rows, *this; }
  OpParamDef& UnknownShapeFormat(std::vector<ge::Format>) { return *this; }
  OpParamDef& DataTypeForBinQuery(std::vector<ge::DataType>) { return *this; }
  OpParamDef& FormatForBinQuery(std::vector<ge::Format>) { return *this; }
  CANNERY_IGNORED(OpParamDef, AutoContiguous)
  CANNERY_IGNORED(OpParamDef, Scalar)
  CANNERY_IGNORED(OpParamDef, ScalarList)
  CANNERY_IGNORED(OpParamDef, To)
  CANNERY_IGNORED(OpParamDef, Version)
  CANNERY_IGNORED(OpParamDef, Comment)

  std::string name, type_from, shape_from;
  Option option = REQUIRED;
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;
  std::vector<ScalarVar> initial_values;
  bool combines = false, host_reads_values = false, takes_views = false, kernel_writes_shape = false;
};

struct OpAttrDef {
  explicit OpAttrDef(const char* attribute) : name(attribute) {}

  OpAttrDef& AttrType(Option option) { return required = option == REQUIRED, *this; }
#define CANNERY_KIND(Kind, Stored, Given)            \
  OpAttrDef& Kind() { return Set(#Kind, Stored()); } \
  OpAttrDef& Kind(Given value) { return Set(#Kind, Stored(value)); }
  CANNERY_KIND(Bool, bool, bool)
  CANNERY_KIND(Int, int64_t, int64_t)
  CANNERY_KIND(Float, float, float)
  CANNERY_KIND(String, std::string, const char*)
  CANNERY_KIND(ListBool, std::vector<bool>, std::vector<bool>)
  CANNERY_KIND(ListInt, std::vector<int64_t>, std::vector<int64_t>)
  CANNERY_KIND(ListFloat, std::vector<float>, std::vector<float>)
  CANNERY_KIND(ListListInt, std::vector<std::vector<int64_t>>, std::vector<std::vector<int64_t>>)
#undef CANNERY_KIND
  CANNERY_IGNORED(OpAttrDef, Version)
  CANNERY_IGNORED(OpAttrDef, Comment)

  std::string name, kind;
  bool required = true;
  cannery::host::Words default_value;

 private:
  template <class T>
  OpAttrDef& Set(const char* value_kind, const T& value) {
    return kind = value_kind, default_value = cannery::host::Encode(value), *this;
  }
};

struct OpParams {
  OpParamDef& Input(const char* name) { return cannery::host::FindOrAdd(inputs, name); }
  OpParamDef& Output(const char* name) { return cannery::host::FindOrAdd(outputs, name); }

  std::deque<OpParamDef> inputs, outputs;
};

// Its tensors replace the operator's of the same names on that chip.
struct OpAICoreConfig : OpParams {
  OpAICoreConfig(const char* = nullptr) {}
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) { return settings[key] = value, *this; }
  CANNERY_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag)
  CANNERY_IGNORED(OpAICoreConfig, DynamicFormatFlag)
  CANNERY_IGNORED(OpAICoreConfig, DynamicRankSupportFlag)
  CANNERY_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag)
  CANNERY_IGNORED(OpAICoreConfig, NeedCheckSupportFlag)
  CANNERY_IGNORED(OpAICoreConfig, PrecisionReduceFlag)

  std::map<std::string, std::string> settings;
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(cannery::host::TilingFunction function) { return tile = function, *this; }
  OpAICoreDef& AddConfig(const char* soc) { return chips[soc], *this; }
  OpAICoreDef& AddConfig(const char* soc, OpAICoreConfig& config) { return chips[soc] = config, *this; }
  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launches) { return launches_empty = launches, *this; }
  CANNERY_IGNORED(OpAICoreDef, SetCheckSupport)
  CANNERY_IGNORED(OpAICoreDef, SetOpSelectFormat)
  CANNERY_IGNORED(OpAICoreDef, SetOpSupportInfo)
  CANNERY_IGNORED(OpAICoreDef, SetOpSpecInfo)
  CANNERY_IGNORED(OpAICoreDef, SetParamGeneralize)

  cannery::host::TilingFunction tile = nullptr;
  std::map<std::string, OpAICoreConfig> chips;
  bool launches_empty = false;
};

struct OpMC2Def {
  OpMC2Def& HcclGroup(const char*) { return *this; }
  OpMC2Def& HcclGroup(std::vector<const char*>) { return *this; }
  CANNERY_IGNORED(OpMC2Def, HcclServerType)
};

class OpDef : public OpParams {
 public:
  explicit OpDef(const char*) {}

  OpAttrDef& Attr(const char* name) { return cannery::host::FindOrAdd(attributes, name); }
  OpAICoreDef& AICore() { return core; }
  OpMC2Def MC2() { return OpMC2Def(); }
  OpDef& SetInferShape(cannery::host::InferShapeFunction function) { return infer_shape = function, *this; }
  OpDef& SetInferDataType(cannery::host::InferTypeFunction function) { return infer_type = function, *this; }
  OpDef& SetInferShapeRange(cannery::host::InferRangeFunction) { return *this; }
  CANNERY_IGNORED(OpDef, Comment)
  CANNERY_IGNORED(OpDef, FormatMatchMode)
  CANNERY_IGNORED(OpDef, EnableFallBack)

  std::deque<OpAttrDef> attributes;
  OpAICoreDef core;
  cannery::host::InferShapeFunction infer_shape = nullptr;
  cannery::host::InferTypeFunction infer_type = nullptr;
};

}  // namespace ops

// As much of ge::Operator as the parsers use. Attributes that are set are printed, with their C++ type.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace ge {

constexpr uint32_t GRAPH_SUCCESS = 0;

struct AscendString {
  std::string text;
  const char* GetString() const { return text.c_str(); }
};

struct Operator {
  std::string attribute_json;

  uint32_t GetAttr(const char* name, AscendString& value) const {
    value.text = attribute_json;
    return std::string(name) == "attribute" && !attribute_json.empty() ? GRAPH_SUCCESS : 1;
  }

  void SetAttr(const char* name, int64_t value) {
    std::printf("%s int %s\n", name, std::to_string(value).c_str());
  }
  void SetAttr(const char* name, bool value) { std::printf("%s bool %s\n", name, value ? "True" : "False"); }
  void SetAttr(const char* name, float value) { std::printf("%s float %a\n", name, value); }
  void SetAttr(const char* name, const char* value) { std::printf("%s choice %s\n", name, value); }
  void SetAttr(const char* name, const std::vector<int64_t>& values) {
    std::printf("%s int_list", name);
    for (int64_t value : values) std::printf(" %s", std::to_string(value).c_str());
    std::puts("");
  }
  void SetAttr(const char* name, const std::vector<float>& values) {
    std::printf("%s float_list", name);
    for (float value : values) std::printf(" %a", value);
    std::puts("");
  }
};

}  // namespace ge

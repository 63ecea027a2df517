// The attributes of an ONNX node, in the form that ATC hands a parser:
//   {"attribute": [{"i": 1, "name": "aligned", "type": 2}, {"name": "mode", "s": "iou", "type": 3}]}
// Our values are numbers and identifiers, so no JSON library is needed.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>

namespace cannery {
namespace onnx {

class NodeAttributes {
 public:
  explicit NodeAttributes(std::string json) : json_(std::move(json)) {
    const auto is_noise = [](unsigned char letter) { return letter == '"' || std::isspace(letter); };
    json_.erase(std::remove_if(json_.begin(), json_.end(), is_noise), json_.end());
  }

  // Each returns false if the node has no such attribute of that type.
  bool Read(const std::string& name, int64_t& value) const {
    const std::string attribute = Find(name);
    if (Field(attribute, "type") != "2") return false;
    // Protobuf leaves out a field that is zero.
    const std::string digits = Field(attribute, "i");
    value = 0;
    return digits.empty() || static_cast<bool>(std::istringstream(digits) >> value);
  }

  bool Read(const std::string& name, std::string& value) const {
    const std::string attribute = Find(name);
    value = Field(attribute, "s");
    return Field(attribute, "type") == "3";
  }

  // Floats travel as text, because ATC cuts a float attribute to six digits.
  bool Read(const std::string& name, float& value) const {
    std::string text;
    if (!Read(name, text) || text.empty()) return false;
    char* end = nullptr;
    value = static_cast<float>(std::strtod(text.c_str(), &end));
    return *end == '\0';
  }

 private:
  // The fields of the attribute called `name`, as ",key:value,key:value,", or nothing.
  std::string Find(const std::string& name) const {
    for (size_t close = json_.find('}'); close != std::string::npos; close = json_.find('}', close + 1)) {
      const size_t first = json_.rfind('{', close) + 1;
      const std::string attribute = "," + json_.substr(first, close - first) + ",";
      if (Field(attribute, "name") == name) return attribute;
    }
    return "";
  }

  static std::string Field(const std::string& attribute, const std::string& key) {
    const std::string label = "," + key + ":";
    const size_t found = attribute.find(label);
    if (found == std::string::npos) return "";
    const size_t first = found + label.size();
    return attribute.substr(first, attribute.find(',', first) - first);
  }

  std::string json_;
};

}  // namespace onnx
}  // namespace cannery

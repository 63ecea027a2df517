// The attributes of an ONNX node, in the form that ATC hands a parser:
//   {"attribute": [{"i": 1, "name": "aligned", "type": 2}, {"ints": [7, 7], "name": "size", "type": 7}]}
// Our values are numbers and identifiers, so no JSON library is needed.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace cannery {
namespace onnx {

class NodeAttributes {
 public:
  explicit NodeAttributes(std::string json) : json_(std::move(json)) {
    const auto is_noise = [](unsigned char letter) { return letter == '"' || std::isspace(letter); };
    json_.erase(std::remove_if(json_.begin(), json_.end(), is_noise), json_.end());
  }

  bool Has(const std::string& name) const { return !Find(name).empty(); }

  // Each returns false if the node has no such attribute of that type.
  bool Read(const std::string& name, int64_t& value) const {
    const std::string attribute = Find(name);
    // Protobuf leaves out a field that is zero.
    const std::string digits = Field(attribute, "i");
    return TypeOf(attribute) == kInt && Parse(digits.empty() ? "0" : digits, value);
  }

  bool Read(const std::string& name, bool& value) const {
    int64_t number = 0;
    const bool found = Read(name, number);
    value = number != 0;
    return found;
  }

  bool Read(const std::string& name, std::string& value) const {
    const std::string attribute = Find(name);
    value = Field(attribute, "s");
    return TypeOf(attribute) == kString;
  }

  // Floats travel as text, because ATC cuts a float attribute to six digits.
  bool Read(const std::string& name, float& value) const {
    std::string text;
    return Read(name, text) && Parse(text, value);
  }

  bool Read(const std::string& name, std::vector<int64_t>& values) const {
    const std::string attribute = Find(name);
    return TypeOf(attribute) == kInts && ParseEach(Field(attribute, "ints"), values);
  }

  bool Read(const std::string& name, std::vector<float>& values) const {
    const std::string attribute = Find(name);
    return TypeOf(attribute) == kStrings && ParseEach(Field(attribute, "strings"), values);
  }

 private:
  // The values of ONNX's AttributeProto.AttributeType.
  enum Type { kInt = 2, kString = 3, kInts = 7, kStrings = 8 };

  // The fields of the attribute called `name`, as ",key:value,key:[item,item],", or nothing.
  std::string Find(const std::string& name) const {
    for (size_t close = json_.find('}'); close != std::string::npos; close = json_.find('}', close + 1)) {
      const size_t first = json_.rfind('{', close) + 1;
      const std::string attribute = "," + json_.substr(first, close - first) + ",";
      if (Field(attribute, "name") == name) return attribute;
    }
    return "";
  }

  // A list comes without its brackets.
  static std::string Field(const std::string& attribute, const std::string& key) {
    const std::string label = "," + key + ":";
    const size_t found = attribute.find(label);
    if (found == std::string::npos) return "";
    const bool is_list = attribute[found + label.size()] == '[';
    const size_t first = found + label.size() + (is_list ? 1 : 0);
    return attribute.substr(first, attribute.find(is_list ? ']' : ',', first) - first);
  }

  static int TypeOf(const std::string& attribute) { return std::atoi(Field(attribute, "type").c_str()); }

  static bool Parse(const std::string& text, int64_t& value) {
    return static_cast<bool>(std::istringstream(text) >> value);
  }

  // Unlike a stream, strtod reads "inf" and "nan".
  static bool Parse(const std::string& text, float& value) {
    char* end = nullptr;
    value = static_cast<float>(std::strtod(text.c_str(), &end));
    return !text.empty() && *end == '\0';
  }

  template <class T>
  static bool ParseEach(const std::string& list, std::vector<T>& values) {
    values.clear();
    std::istringstream items(list);
    for (std::string item; std::getline(items, item, ',');) {
      values.emplace_back();
      if (!Parse(item, values.back())) return false;
    }
    return true;
  }

  std::string json_;
};

}  // namespace onnx
}  // namespace cannery

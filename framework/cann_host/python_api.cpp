// The planner for Python. Questions and answers are rows of a table; the other side is cannery/sim/_host.py.
#include "cann/registry.h"
#include "planner.h"

namespace cannery::host {

struct Row {
  const char* tag;
  const char* text;
  const int64_t* numbers;  // A double travels as its bits.
  uint64_t count;
};

namespace {

using Numbers = std::vector<int64_t>;

template <class To, class From>
To BitCast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Its numbers are the type, the address, the rank, the sizes, and any strides.
TensorInfo ReadTensor(const Numbers& numbers) {
  const auto sizes = numbers.begin() + 3, strides = sizes + numbers[2];
  return {static_cast<int32_t>(numbers[0]), Numbers(sizes, strides), Numbers(strides, numbers.end()),
          reinterpret_cast<const void*>(numbers[1])};
}

// A list of lists comes as each list's length followed by its items.
Attribute ReadAttribute(const std::string& kind, const std::string& text, const Numbers& numbers) {
  if (kind == "Bool") return numbers[0] != 0;
  if (kind == "Int") return numbers[0];
  if (kind == "Float") return BitCast<double>(numbers[0]);
  if (kind == "String") return text;
  if (kind == "ListBool") return std::vector<bool>(numbers.begin(), numbers.end());
  if (kind == "ListInt") return numbers;
  if (kind == "ListFloat") {
    std::vector<double> list;
    for (int64_t bits : numbers) list.push_back(BitCast<double>(bits));
    return list;
  }
  if (kind == "ListListInt") {
    std::vector<Numbers> lists;
    for (auto at = numbers.begin(); at != numbers.end(); at += 1 + *at)
      lists.emplace_back(at + 1, at + 1 + *at);
    return lists;
  }
  return {};
}

Request ReadRequest(const std::vector<Row>& rows) {
  Request request;
  std::vector<TensorInfo>* parameter = nullptr;
  for (const Row& row : rows) {
    const std::string tag = row.tag;
    const Numbers numbers(row.numbers, row.numbers + row.count);
    if (tag == "operator") {
      request.op_type = row.text, request.checks_outputs = numbers[0] != 0;
    } else if (tag == "chip") {
      request.soc = row.text, request.cores = static_cast<uint32_t>(numbers[0]);
    } else if (tag == "input" || tag == "output") {
      parameter = &(tag == "input" ? request.inputs : request.outputs).emplace_back();
    } else if (tag == "tensor") {
      parameter->push_back(ReadTensor(numbers));
    } else {
      request.attributes.push_back(ReadAttribute(tag, row.text, numbers));
    }
  }
  return request;
}

struct Answer {
  void Add(const std::string& tag, const std::string& text, const Numbers& numbers = {}) const {
    const Row row{tag.c_str(), text.c_str(), numbers.data(), numbers.size()};
    take(&row);
  }

  void AddOperator(const std::string& op_type, const Signature& signature) const {
    Add("operator", op_type, {signature.launches_empty});
    for (const auto* side : {&signature.inputs, &signature.outputs}) {
      for (const ParameterInfo& info : *side) {
        Add(side == &signature.inputs ? "input" : "output", info.name,
            {info.optional, info.is_list, info.kernel_writes_shape});
      }
    }
    for (const AttributeInfo& info : signature.attributes) {
      Add("attribute", info.kind + " " + info.name, {info.required});
    }
    for (const auto& [soc, settings] : signature.chips) {
      Add("chip", soc);
      for (const auto& [key, value] : settings) Add("setting", key + "=" + value);
    }
  }

  // The structs that it holds come first.
  void AddStruct(const StructLayout& layout) const {
    for (const StructLayout::Field& field : layout.fields) {
      if (field.nested) AddStruct(*field.nested);
    }
    Add("struct", layout.name);
    for (const StructLayout::Field& field : layout.fields) {
      Add("field", field.type + " " + field.name, {static_cast<int64_t>(field.length)});
    }
  }

  void AddContents(const OpLibrary& library) const {
    for (const std::string& op_type : library.OpTypes()) AddOperator(op_type, library.Definition(op_type));
    for (const auto& [name, layout] : library.registry().tiling_structs) {
      AddStruct(layout());
      Add("registered", name);
    }
  }

  void AddOutputs(const Tensors& outputs) const {
    for (const std::vector<TensorInfo>& tensors : outputs) {
      for (TensorInfo tensor : tensors) {
        tensor.shape.insert(tensor.shape.begin(), tensor.type);
        Add("tensor", "", tensor.shape);
      }
    }
  }

  void AddPlan(const LaunchPlan& plan) const {
    Add("launch", "",
        {plan.blocks, BitCast<int64_t>(plan.tiling_key), BitCast<int64_t>(plan.workspace_bytes)});
    Add("tiling", "", Numbers(plan.tiling.begin(), plan.tiling.end()));
    Add("types", "", Numbers(plan.types.begin(), plan.types.end()));
    Add("formats", "", Numbers(plan.formats.begin(), plan.formats.end()));
    for (const std::optional<double>& value : plan.initial_values) {
      Add("initial value", "", value ? Numbers{BitCast<int64_t>(*value)} : Numbers());
    }
  }

  void (*take)(const Row*);
};

}  // namespace

// `question` is "contents", "infer" or "plan".
extern "C" __attribute__((visibility("default"))) void cannery_planner_ask(const char* path,
                                                                           const char* question,
                                                                           const Row* rows, uint64_t count,
                                                                           void (*take)(const Row*)) {
  const Answer answer{take};
  const std::string asked = question;
  try {
    const OpLibrary& library = OpLibrary::Open(path);
    const Request request = ReadRequest({rows, rows + count});
    if (asked == "contents") answer.AddContents(library);
    if (asked == "infer") answer.AddOutputs(library.Infer(request));
    if (asked == "plan") answer.AddPlan(library.Plan(request));
  } catch (const Refusal& refusal) {
    answer.Add("refusal", refusal.what());
  } catch (const std::exception& error) {
    answer.Add("failure", error.what());
  }
}

}  // namespace cannery::host

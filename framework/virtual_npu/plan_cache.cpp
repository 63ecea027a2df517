#include "plan_cache.h"

#include <map>
#include <mutex>

namespace cannery::npu {
namespace {

constexpr size_t kMaxCachedPlans = 10000;

struct PlanKey {
  template <typename Number>
  void operator()(const Number& number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void operator()(double number) { (*this)(static_cast<float>(number)); }
  void operator()(const std::string& text) { bytes.append(text.c_str(), text.size() + 1); }
  template <typename Item>
  void operator()(const std::vector<Item>& list) {
    for (const Item& item : list) (*this)(item);
  }

  void AddTensors(const host::Tensors& parameters) {
    for (const std::vector<host::TensorInfo>& tensors : parameters) {
      (*this)(tensors.size());
      for (const host::TensorInfo& tensor : tensors) {
        (*this)(tensor.type);
        (*this)(tensor.shape.size());
        (*this)(tensor.shape);
        (*this)(tensor.strides);
      }
    }
  }

  std::string bytes;
};

std::string KeyOf(const host::Request& request) {
  PlanKey key;
  key(request.op_type);
  key(request.cores);
  key.AddTensors(request.inputs);
  key.AddTensors(request.outputs);
  for (const host::Attribute& attribute : request.attributes) std::visit(key, attribute);
  return key.bytes;
}

}  // namespace

host::LaunchPlan CachedPlan(const host::OpLibrary& library, const host::Request& request) {
  static std::mutex mutex;
  static auto& plans = *new std::map<std::string, host::LaunchPlan>;
  const std::string key = KeyOf(request);
  if (const std::lock_guard lock(mutex); plans.count(key) > 0) return plans.at(key);
  const host::LaunchPlan plan = library.Plan(request);
  const std::lock_guard lock(mutex);
  if (plans.size() == kMaxCachedPlans) plans.clear();
  plans.emplace(key, plan);
  return plan;
}

}  // namespace cannery::npu

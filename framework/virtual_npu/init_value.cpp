#include "init_value.h"

#include <map>
#include <mutex>

#include "element.h"

namespace cannery::npu {

InitValue::InitValue(const CannerySimKernel* kernel, size_t output_index, const aclTensor& output,
                     double value)
    : filled_(output), value_(value) {
  static std::mutex mutex;
  static auto& first_sizes = *new std::map<std::pair<const CannerySimKernel*, size_t>, size_t>;
  const std::lock_guard lock(mutex);
  filled_.bytes = first_sizes.try_emplace({kernel, output_index}, output.bytes).first->second;
}

void InitValue::Fill(int device) const {
  RequireOnDevice(filled_, device, "what InitValue fills");
  const Element element = ElementOf(filled_.type);
  for (size_t offset = 0; offset < filled_.bytes; offset += element.bytes) {
    element.store(filled_.data + offset, Number(value_));
  }
}

}  // namespace cannery::npu

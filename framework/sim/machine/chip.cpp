#include "machine/chip.h"

#include <cstring>
#include <stdexcept>

#include "report/text.h"

namespace cannery::sim {
namespace {

constexpr uint32_t kKiB = 1024;

// The 910B1, 910_9392, 950 and 310P3 of cann/runtime's platform_config, with the scratch of asc-devkit's
// impl/basic_api/utils/kernel_utils_constants.h.
constexpr ChipFacts kChips[] = {
    {"ascend910b", Architecture::k910, 48, 1850, 50, 192 * kKiB, 184 * kKiB, 192 * kKiB - 256},
    {"ascend910_93", Architecture::k910, 48, 1850, 50, 192 * kKiB, 184 * kKiB, 192 * kKiB - 256},
    {"ascend950", Architecture::k950, 64, 1650, 1000, 248 * kKiB, 248 * kKiB, 248 * kKiB},
    {"ascend310p", Architecture::k310p, 8, 1060, 50, 256 * kKiB, 248 * kKiB, 256 * kKiB},
};

}  // namespace

const ChipFacts& FindChip(const char* soc) {
  std::string known;
  for (const ChipFacts& chip : kChips) {
    if (strcmp(chip.soc, soc) == 0) return chip;
    known += Format("%s'%s'", known.empty() ? "" : ", ", chip.soc);
  }
  throw std::invalid_argument(Format("soc must be one of %s, got '%s'", known.c_str(), soc));
}

}  // namespace cannery::sim

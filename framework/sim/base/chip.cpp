#include "base/chip.h"

#include <cstring>
#include <stdexcept>

#include "base/text.h"

namespace cannery::sim {
namespace {

constexpr ChipFacts kChips[] = {
#include "chips.inc"
};

}  // namespace

const ChipFacts& FindChip(const char* soc) {
  std::string known;
  for (const ChipFacts& chip : kChips) {
    if (strcmp(chip.soc, soc) == 0 || strcmp(chip.part, soc) == 0) return chip;
    if (known.find(chip.soc) != std::string::npos) continue;
    known += Format("%s'%s'", known.empty() ? "" : ", ", chip.soc);
  }
  throw std::invalid_argument(Format("soc must be one of %s, got '%s'", known.c_str(), soc));
}

}  // namespace cannery::sim

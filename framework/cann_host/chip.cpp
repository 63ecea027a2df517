#include "chip.h"

#include "framework/sim/api.h"
#include "planner.h"

namespace cannery::host {

fe::PlatFormInfos DescribeChip(const std::string& soc, uint32_t cores) {
  uint32_t all_cores = 0, ub_bytes = 0;
  if (cannery_sim_chip(soc.c_str(), &all_cores, &ub_bytes) != 0) throw Refusal(cannery_sim_error());
  if (cores == 0) cores = all_cores;
  const bool is_310p = soc == "ascend310p", is_950 = soc == "ascend950";
  constexpr uint64_t kKiB = 1024, kMiB = kKiB * kKiB;
  const std::map<std::string, uint64_t> numbers = {
      {"version.NpuArch", is_310p  ? 2002
                          : is_950 ? 3510
                                   : 2201},
      {"SoCInfo.ai_core_cnt", is_310p ? cores : cores / 2},
      {"SoCInfo.cube_core_cnt", is_310p ? 0 : cores / 2},
      {"SoCInfo.vector_core_cnt", is_310p ? cores - 1 : cores},
      {"SoCInfo.l2_size", (is_310p  ? 16
                           : is_950 ? 128
                                    : 192) *
                              kMiB},
      {"AICoreSpec.ub_size", (ub_bytes + kKiB - 1) / kKiB * kKiB},
      {"AICoreSpec.l1_size", (is_310p ? 1024 : 512) * kKiB},
      {"AICoreSpec.vector_reg_width", is_950 ? 256 : 0},
  };
  fe::PlatFormInfos platform;
  for (const auto& [key, number] : numbers) platform.values[key] = std::to_string(number);
  return platform;
}

}  // namespace cannery::host

#include "chip.h"

#include "framework/sim/api.h"
#include "planner.h"

namespace cannery::host {

fe::PlatFormInfos DescribeChip(const std::string& soc, uint32_t cores) {
  const CannerySimChip* chip = cannery_sim_find_chip(soc.c_str());
  if (chip == nullptr) throw Refusal("there is no chip " + soc);
  if (cores == 0) cores = chip->cores;
  const auto architecture = static_cast<NpuArch>(chip->architecture);
  // A 310P's cores do both cube and vector work. The others have a cube core for every two vector cores.
  const bool is_310p = architecture == NpuArch::DAV_2002;
  const uint32_t cube_cores = std::max(cores / 2, 1u);
  constexpr uint64_t kKiB = 1024;
  const std::map<std::string, uint64_t> numbers = {
      {"version.NpuArch", chip->architecture},
      {"SoCInfo.ai_core_cnt", is_310p ? cores : cube_cores},
      {"SoCInfo.cube_core_cnt", is_310p ? 0 : cube_cores},
      {"SoCInfo.vector_core_cnt", is_310p ? cores - 1 : cores},
      {"SoCInfo.l2_size", chip->l2_bytes},
      {"AICoreSpec.ub_size", chip->ub_bytes},
      {"AICoreSpec.ubblock_size", 32},
      {"AICoreSpec.vector_reg_width", architecture == NpuArch::DAV_3510 ? 256 : 0},
      // The cube is not simulated, but tiling code that is shared with cube operators asks for its memories.
      {"AICoreSpec.l1_size", (is_310p ? 1024 : 512) * kKiB},
      {"AICoreSpec.l0_a_size", 64 * kKiB},
      {"AICoreSpec.l0_b_size", 64 * kKiB},
      {"AICoreSpec.l0_c_size", (architecture == NpuArch::DAV_2201 ? 128 : 256) * kKiB},
      {"cannery.reported_ub_bytes", chip->reported_ub_bytes},
      {"cannery.system_workspace_bytes", chip->system_workspace_bytes},
  };
  fe::PlatFormInfos platform;
  for (const auto& [key, number] : numbers) platform.values[key] = std::to_string(number);
  platform.values["version.SoC_version"] = chip->part;
  platform.values["version.Short_SoC_version"] = chip->part_prefix;
  platform.values["SoCInfo.core_type_list"] = is_310p ? "AICore,VectorCore" : "CubeCore,VectorCore";
  return platform;
}

}  // namespace cannery::host

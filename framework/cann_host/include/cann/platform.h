// What host code can ask about the chip.
#pragma once

#include "cann/running_call.h"

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2102 = 2102,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3004 = 3004,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xFFFF,
};

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// The sections and keys of CANN's platform_config files.
class PlatFormInfos {
 public:
  bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
    const auto found = values.find(section + "." + key);
    return found != values.end() && (value = found->second, true);
  }
  bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
    return GetPlatformRes(section, key, value);
  }
  uint32_t GetCoreNum() const { return GetCoreNumByType("VectorCore"); }
  uint32_t GetCoreNumByType(const std::string& type) const {
    const bool has_vector_cores = Number("SoCInfo.cube_core_cnt") > 0;
    return static_cast<uint32_t>(
        Number(type == "VectorCore" && has_vector_cores ? "SoCInfo.vector_core_cnt" : "SoCInfo.ai_core_cnt"));
  }
  void GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes) const {
    const char* const keys[] = {"AICoreSpec.l0_a_size", "AICoreSpec.l0_b_size", "AICoreSpec.l0_c_size",
                                "AICoreSpec.l1_size",   "SoCInfo.l2_size",      "AICoreSpec.ub_size",
                                "SoCInfo.memory_size"};
    bytes = memory < LocalMemType::RESERVED ? Number(keys[static_cast<size_t>(memory)]) : 0;
  }

  // The simulator's own. A key is "section.key".
  uint64_t Number(const std::string& key) const {
    return values.count(key) ? std::stoull(values.at(key)) : 0;
  }
  std::map<std::string, std::string> values;
};

}  // namespace fe

// Only programs under `cannery run` have this.
extern "C" __attribute__((weak, visibility("default"))) fe::PlatFormInfos* cannery_program_platform();

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_55,
  ASCEND910_95 = ASCEND950,
  AS31XM1,
  ASCEND031,
  ASCEND035,
  ASCEND310,
  ASCEND610,
  ASCEND610Lite,
  ASCEND910_93,
  BS9SX1A,
  BS9SX2A,
  HI3796CV300CS,
  HI3796CV300ES,
  MC61AM21A,
  MC62,
  SD3403,
  KIRINX90,
  KIRIN9030,
  MC32DM11A,
  ASCEND350,
  RESERVED_VERSION = 99999,
};

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}

  NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(platform_->Number("version.NpuArch")); }
  // CANN reports an ascend910_93 as ASCEND910B.
  SocVersion GetSocVersion() const {
    if (GetCurNpuArch() == NpuArch::DAV_2002) return SocVersion::ASCEND310P;
    return GetCurNpuArch() == NpuArch::DAV_3510 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
  }
  uint32_t GetCoreNum() const { return platform_->GetCoreNum(); }
  uint32_t GetCoreNumAiv() const { return platform_->GetCoreNumByType("VectorCore"); }
  uint32_t GetCoreNumAic() const { return platform_->GetCoreNumByType("AiCore"); }
  uint32_t GetCoreNumVector() const {
    return GetSocVersion() == SocVersion::ASCEND310P ? Number("SoCInfo.vector_core_cnt") : 0;
  }
  uint32_t GetVecRegLen() const { return Number("AICoreSpec.vector_reg_width"); }
  uint32_t GetLibApiWorkSpaceSize() const { return Number("cannery.system_workspace_bytes"); }

  void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
    platform_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), bytes);
    if (memory == CoreMemType::UB) bytes = Number("cannery.reported_ub_bytes") - reserved_ub_;
  }
  void ReserveLocalMemory(ReservedSize size) { reserved_ub_ = 8192u << static_cast<int>(size); }

  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    const uint32_t per_block = cube_cores == 0 ? 1 : std::max(vector_cores / cube_cores, 1u);
    const uint32_t blocks = (slices + per_block - 1) / per_block;
    return per_block == 2 && blocks > cube_cores ? 0 : blocks;
  }
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    return CalcTschNumBlocks(slices, cube_cores, vector_cores);
  }

 private:
  uint32_t Number(const char* key) const { return static_cast<uint32_t>(platform_->Number(key)); }

  fe::PlatFormInfos* platform_;
  uint32_t reserved_ub_ = 0;
};

struct PlatformAscendCManager {
  static PlatformAscendC* GetInstance(const char* = nullptr) {
    static thread_local PlatformAscendC instance(nullptr);
    fe::PlatFormInfos* platform = cannery::host::ThisCall().platform;
    if (platform == nullptr && cannery_program_platform != nullptr) platform = cannery_program_platform();
    return platform == nullptr ? nullptr : &(instance = PlatformAscendC(platform));
  }
};

}  // namespace platform_ascendc

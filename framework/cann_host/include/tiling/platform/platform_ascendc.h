// CANN's description of the chip, as far as op_host uses it.
#pragma once

#include <cstdint>

namespace platform_ascendc {

enum class CoreMemType { UB = 5 };
enum class SocVersion { ASCEND910B = 1, ASCEND310P = 2, ASCEND950 = 4 };

}  // namespace platform_ascendc

namespace fe {

struct PlatFormInfos {
  platform_ascendc::SocVersion soc;
  uint32_t cores;
  uint32_t ub_bytes;
};

}  // namespace fe

namespace platform_ascendc {

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}

  SocVersion GetSocVersion() const { return platform_->soc; }
  uint32_t GetCoreNumAiv() const { return platform_->cores; }
  void GetCoreMemSize(const CoreMemType&, uint64_t& bytes) const { bytes = platform_->ub_bytes; }
  // The simulator keeps no system workspace, so a kernel that leaves its own part is caught at once.
  uint32_t GetLibApiWorkSpaceSize() const { return 0; }

 private:
  fe::PlatFormInfos* platform_;
};

}  // namespace platform_ascendc

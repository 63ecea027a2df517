// What a kernel can ask or set about its core and its launch: workspaces, the control register and shapes.
#include <cmath>
#include <cstring>

#include "ascendc/compound_calls.h"
#include "machine/core.h"

namespace cannery::sim {

uint8_t* MarkWorkspace(uint8_t* workspace) {
  Core::Current().launch.gm.MarkWorkspace(workspace);
  return workspace;
}

void SetSystemWorkspace(uint8_t* workspace) {
  Core::Current().registers.system_workspace = MarkWorkspace(workspace);
}

// CANN's build sets it to an operator's workspace, which is the last argument but one.
uint8_t* SystemWorkspace() {
  const Core& core = Core::Current();
  const std::vector<std::string>& arguments = core.launch.arguments;
  uint8_t* workspace = core.registers.system_workspace;
  if (!workspace && arguments.size() >= 2 &&
      core.launch.kernel.entry->parameters[arguments.size() - 2] == 'P')
    memcpy(&workspace, arguments[arguments.size() - 2].data(), sizeof(workspace));
  return workspace;
}

uint64_t ReadControl() { return Core::Current().registers.control; }

void WriteControl(uint64_t mask, uint64_t bits) {
  constexpr uint64_t kAtomicMode = 0b11111 << 6;
  Core& core = Core::Enter("SetCtrlSpr");
  core.SpendScalar(core.costs.mask_write);
  if (mask & bits & (kAtomicMode | kSaturatesIntegers | kCastsWrap)) {
    core.findings.Fail(Rule::kParameter,
                       "bits 6 to 10, 53 and 59 of CTRL exist on the chip, but are not simulated");
  }
  core.registers.control = (core.registers.control & ~mask) | (bits & mask);
}

void SetShape(uintptr_t address, const GivenShape& shape) {
  Core::Current().registers.shapes[address] = shape;
}
GivenShape ShapeAt(uintptr_t address) { return Core::Current().registers.shapes[address]; }

Matrix MatrixAt(uintptr_t address) {
  const GivenShape shape = ShapeAt(address);
  if (shape.rank == 0 || shape.original_rank == 0) return {0, 0};
  uint32_t rows = 1;
  for (int axis = 0; axis + 1 < shape.rank; ++axis) rows *= shape.sizes[axis];
  return {rows, shape.original_sizes[shape.original_rank - 1], shape.sizes[shape.rank - 1]};
}

float SquareRoot(float value) { return std::sqrt(value); }

int64_t BlockIndex() { return Core::Current().block; }
int64_t BlockCount() { return Core::Current().launch.options.blocks; }
uint64_t TilingKey() { return Core::Current().launch.options.tiling_key; }

int64_t SystemTicks() {
  const Core& core = Core::Enter("GetSystemCycle");
  return core.timeline.now() * core.launch.chip.tick_megahertz / core.launch.chip.megahertz;
}

void Abort(const char* reason) { Core::FailInScalarCode(reason); }

}  // namespace cannery::sim

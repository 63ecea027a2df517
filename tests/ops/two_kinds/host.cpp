// The tiling of kernel.cpp, and the same formula on the CPU.
#include "framework/cpu/box/measurer_loops.h"
#include "framework/cpu/box/pair_matrix.h"
#include "framework/cpu/box/simd_box.h"
#include "op_host/boxes/box_sizes.h"
#include "op_host/boxes/matrix_plan.h"
#include "point_formula.h"

namespace cannery {

template <>
struct SimdShape<TestPointShape> {
  template <class Loop>
  static void WithColumns(const TestPointShape&, const Loop& loop) {
    loop(std::integral_constant<int, 3>());
  }
  template <int kColumns>
  static TestPointShape Fixed(TestPointShape shape) {
    return shape;
  }
};

template <>
struct SimdFormula<DepthFormula> {
  template <class Loop>
  static void WithConstants(const DepthFormula& formula, const Loop& loop) {
    loop(SimdFormula{formula});
  }
  DepthFormula Get() const { return formula; }

  DepthFormula formula;
};

constexpr BoxLayout kXywhr = {false, false, false, false, true, false};

// Returns the number of cores.
extern "C" int plan_depths(DepthTiling* tiling, int batches, int points, int boxes, int clamped) {
  const Chip chip = {Soc::kAscend910b, 3, 184 << 10};
  Plan plan;
  tiling->formula = {kXywhr, clamped != 0};
  tiling->cuts = CutPairs(batches, points, boxes, chip, plan);
  tiling->pairs = PlanPairMatrix({{3, 2, {0, 0}, {0, 0}}, BoxSizes(kXywhr), {2, 4}}, tiling->cuts, chip);
  return plan.blocks;
}

extern "C" void depths_on_cpu(const float* a, const float* b, float* out, int batches, int points, int boxes,
                              int clamped) {
  const Measurer<float, DepthFormula> measurer({kXywhr, clamped != 0});
  WritePairMatrix<float>(measurer, {a, batches, points, 3}, {b, batches, boxes, 5}, out, 1);
}

}  // namespace cannery

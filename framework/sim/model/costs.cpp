// Sources:
//   THR  asc-devkit, docs/zh/api/附录/Vector指令理论性能汇总.md: peak rates
//   EX   asc-devkit, examples/01_simd_cpp_api/05_best_practices: measurements on silicon
//   OPT  asc-devkit, docs/zh/guide/算子实践参考/SIMD算子性能优化
//   KPP  Ascend/mskpp, csrc/prof_data/resource910b.cpp: the vendor's predictor
//   PCM  hw-native-sys/pto-isa, include/pto/costmodel: the vendor's cost model
//   TSM  msopmodeling 1.0.9, tilesim/core/config/arc_config: the tables of the vendor's tile simulator
//   SIL  the same package's task times, measured on silicon: fitted by scripts/calibrate
//   BIN  the 910B binaries of the mx-driving wheel: instructions counted
//   INI  cann/runtime, src/platform/platform_config
// Where they disagree, the slower figure stands. "Guess" means that none gives one.
#include "model/costs.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/text.h"

namespace cannery::sim {
namespace {

// The column `cost` of the instruction table, in which each row names its sources.
constexpr VectorCost Cycles(double startup, double rate, double half_rate, const char* /*sources*/) {
  return {startup, rate, half_rate};
}

constexpr VectorCost kInstructionCosts[] = {
#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) cost,
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost) cost,
#include "ascendc/instruction_table.inc"
};

Costs Ascend910() {
  Costs costs = {};
  std::copy_n(kInstructionCosts, kOpCount, costs.vector);
  costs.shortest_instruction = 3;   // KPP
  costs.partial_repeat = 16;        // PCM
  costs.read_conflict = 1;          // EX bank_conflict_ub, cases 2 and 3
  costs.read_write_conflict = 0.8;  // case 5
  costs.bank_groups = 16;
  costs.reads_per_group = 1;

  // The unit issues two instructions a cycle: EX add_high_performance runs a loop of about 50 in 26 cycles.
  // Of the kernel's own code only arithmetic, branches and loads are counted, which is about half.
  costs.instruction = 1;
  costs.ub_access = 9;          // EX add_high_performance: its scalar loop takes 34 cycles a pass
  costs.gm_access = 8;          // guess: as UB, where the line is in the cache
  costs.code_miss = 280;        // KPP's latency of 230, then 2 KiB at a core's rate
  costs.first_code_miss = 600;  // SIL: the time of SwiGlu's core that belongs to no pipe
  costs.data_miss = 230;        // KPP's latency
  costs.call_issue = 0.5;       // one instruction
  costs.mask_write = 0.5;       // OPT
  costs.vector_call = 3;        // BIN: 10 instructions with the four for the masks
  costs.copy_call = 3;          // as a vector call
  costs.queue_call = 20;        // BIN: 35 to 40 instructions
  costs.flag_latency = 10;      // guess
  costs.sync_all = 2000;        // guess: a store, a load and a second load

  costs.load_latency = 335;   // EX add_high_performance, case 1; KPP has 230
  costs.store_latency = 150;  // KPP, 910B1
  costs.shortest_copy = 21;   // EX data_copy
  costs.shortest_burst = 8;
  costs.load_bytes_per_cycle = 45;  // KPP, 910B1: 78 and 110 GiB/s
  costs.store_bytes_per_cycle = 64;
  costs.ub_copy_bytes_per_cycle = 256;
  costs.hit_bytes_per_cycle = 74;   // TSM: 137 GB/s
  costs.l2_room = 16e6;             // SIL
  costs.write_back = 1.25;          // SIL, EX add_high_performance
  costs.shared_slowdown = 2.6;      // EX data_copy: 0.57 TB/s when all cores load the same bytes
  costs.l2_bytes_per_cycle = 2810;  // OPT: 5.2 TB/s
  costs.request_bytes = 128;        // OPT

  // SIL: 1.3 us for the smallest tasks, and 0.12 us more for each core. EX add_high_performance shows a part
  // of that as scalar time.
  costs.launch = 800;
  costs.launch_per_core = 150;
  costs.cold_start_per_core = 60;
  return costs;
}

// Only differences that have a source; all else is taken from the 910.
Costs Ascend950() {
  Costs costs = Ascend910();
  // The basic API runs on registers here, at about 2 cycles a repeat (EX gelu_high_performance).
  for (VectorCost& cost : costs.vector)
    cost = {cost.startup, std::fmax(cost.rate, 2), std::fmax(cost.half_rate, 2)};
  costs.bank_groups = 8;
  costs.reads_per_group = 2;
  costs.read_write_conflict = 0;
  // In asc-devkit's impl/basic_api/dav_3510, the forms with a mask and strides wait for their own stores in
  // every repeat. The 20 is PCM's guess.
#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) \
  costs[Op::k##name].repeat_barrier = 20;
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost)
#include "ascendc/instruction_table.inc"
  costs[Op::kDuplicate].repeat_barrier = 0;
  costs.ub_access = 6.67;  // 30 a pass in EX add_high_performance
  costs.shortest_copy = 39;
  costs.load_bytes_per_cycle = 61;  // KPP: 94 and 73 GiB/s
  costs.store_bytes_per_cycle = 47;
  costs.shared_slowdown = 1;  // EX data_copy
  costs.launch = 1485;        // 0.9 us for 64 cores
  costs.launch_per_core = costs.cold_start_per_core = 0;
  return costs;
}

Costs Ascend310p() {
  Costs costs = Ascend910();
  costs.load_bytes_per_cycle = costs.store_bytes_per_cycle = 17;  // INI
  costs.hit_bytes_per_cycle = 114;
  costs.l2_bytes_per_cycle = 8 * 114;
  costs.l2_room = 0;
  costs.write_back = 1;
  return costs;
}

// The groups of constants that can be scaled, to see how much a result depends on them.
std::vector<std::pair<std::string, std::vector<double*>>> GroupsOf(Costs& costs) {
  std::vector<double*> startups = {&costs.partial_repeat}, gathers;
  for (VectorCost& cost : costs.vector)
    startups.insert(startups.end(), {&cost.startup, &cost.repeat_barrier});
  for (const Op op : {Op::kGather, Op::kGatherBlocks, Op::kGatherMask, Op::kGatherMask310p, Op::kScatter}) {
    gathers.insert(gathers.end(), {&costs[op].rate, &costs[op].half_rate});
  }
  return {{"vector_startup", startups},
          {"bank_conflict", {&costs.read_conflict, &costs.read_write_conflict}},
          {"gather", gathers},
          {"scalar",
           {&costs.instruction, &costs.ub_access, &costs.gm_access, &costs.call_issue, &costs.mask_write,
            &costs.vector_call, &costs.copy_call, &costs.queue_call}},
          {"cache_miss", {&costs.code_miss, &costs.first_code_miss, &costs.data_miss}},
          {"sync", {&costs.flag_latency, &costs.sync_all}},
          {"copy_latency",
           {&costs.load_latency, &costs.store_latency, &costs.shortest_copy, &costs.shortest_burst}},
          {"bandwidth",
           {&costs.load_bytes_per_cycle, &costs.hit_bytes_per_cycle, &costs.store_bytes_per_cycle,
            &costs.chip_bytes_per_cycle, &costs.l2_bytes_per_cycle}},
          {"l2_size", {&costs.l2_bytes, &costs.l2_room}},
          {"launch", {&costs.launch, &costs.launch_per_core, &costs.cold_start_per_core}}};
}

void Scale(Costs& costs, const std::string& group, double factor) {
  std::string names;
  for (const auto& [name, constants] : GroupsOf(costs)) {
    names += (names.empty() ? "" : ", ") + name;
    if (name != group || !(factor > 0 && std::isfinite(factor))) continue;
    for (double* constant : constants) *constant *= factor;
    return;
  }
  throw std::invalid_argument(
      Format("scale takes positive factors for %s, got %s=%g", names.c_str(), group.c_str(), factor));
}

}  // namespace

Costs CostsOf(const ChipFacts& chip, const char* scale) {
  Costs costs = ArchitectureOf(chip) == Architecture::k910   ? Ascend910()
                : ArchitectureOf(chip) == Architecture::k950 ? Ascend950()
                                                             : Ascend310p();
  costs.l2_bytes = chip.l2_bytes;
  costs.chip_bytes_per_cycle = 1e3 * chip.gigabytes_per_second / chip.megahertz;
  while (scale && *scale) {
    char group[64];
    double factor;
    int length;
    if (sscanf(scale, "%63[^=]=%lf %n", group, &factor, &length) != 2) {
      throw std::invalid_argument(Format("scale must be a list of name=factor, got '%s'", scale));
    }
    Scale(costs, group, factor);
    scale += length;
  }
  return costs;
}

}  // namespace cannery::sim

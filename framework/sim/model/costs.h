// Every constant of the cycle model, in core cycles unless its name says otherwise.
#pragma once

#include "ascendc/instructions.h"
#include "base/chip.h"

namespace cannery::sim {

constexpr int kOpCount = 0
#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) +1
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost) +1
#include "ascendc/instruction_table.inc"
    ;

// Between two barriers, an instruction takes `startup + repeats * rate * bank conflicts`.
struct VectorCost {
  double startup, rate, half_rate;
  double repeat_barrier = 0;  // on top of each repeat, in the form with a mask and strides
};

struct Costs {
  VectorCost vector[kOpCount];
  double shortest_instruction;
  double partial_repeat;  // on top, when a count is no whole number of repeats
  double read_conflict;   // the share of a repeat that each further access to one bank group adds
  double read_write_conflict;
  uint32_t bank_groups, reads_per_group;

  double instruction;  // of the kernel's own scalar code
  double ub_access, gm_access, code_miss, first_code_miss, data_miss;
  double call_issue, mask_write, vector_call, copy_call, queue_call;  // the scalar code inside the API
  double flag_latency, sync_all;

  double load_latency, store_latency, shortest_copy, shortest_burst;
  double load_bytes_per_cycle, hit_bytes_per_cycle, store_bytes_per_cycle,
      ub_copy_bytes_per_cycle;  // of one core
  double chip_bytes_per_cycle, l2_bytes_per_cycle, l2_bytes;
  double l2_room;          // how much can be loaded before L2 has to push stores out
  double write_back;       // what a byte that L2 pushes out takes of the bandwidth, in loaded bytes
  double shared_slowdown;  // on bytes that another core loads or adds to as well
  double request_bytes;    // a burst takes bandwidth for every aligned piece of this size that it touches

  double launch, launch_per_core;
  double cold_start_per_core;  // of the scalar unit, while all cores fetch their first instructions

  const VectorCost& operator[](Op op) const { return vector[static_cast<int>(op)]; }
  VectorCost& operator[](Op op) { return vector[static_cast<int>(op)]; }
};

// `scale` is null or a list like "scalar=2 launch=0.5"; a bad one throws std::invalid_argument.
Costs CostsOf(const ChipFacts& chip, const char* scale);

}  // namespace cannery::sim

// The simulator's C interface. Every function may be called from any thread; one launch belongs to one
// thread.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct CannerySimKernel CannerySimKernel;
typedef struct CannerySimLaunch CannerySimLaunch;

enum {
  CANNERY_SIM_OK = 0,
  CANNERY_SIM_RUNNING = 1,
  CANNERY_SIM_BROKEN_RULE = 2,
  CANNERY_SIM_BAD_ARGUMENT = 3,
  CANNERY_SIM_NO_MEMORY = 4,
  CANNERY_SIM_STOPPED = 5,
};

// How vector Div and Sqrt round. All but NOMINAL also swap fused and split multiply-add.
enum { CANNERY_SIM_NOMINAL = 0, CANNERY_SIM_PERTURBED = 1, CANNERY_SIM_ULP_UP = 2, CANNERY_SIM_ULP_DOWN = 3 };

// For a pointer, the bytes that the kernel may touch. For a parameter that is passed by value, its bytes.
typedef struct {
  void* data;
  uint64_t bytes;
} CannerySimBuffer;

// Zero is the default for every field after `blocks`.
typedef struct {
  const char* soc;
  uint32_t blocks;
  uint64_t tiling_key;  // one that the kernel's TILING_KEY_IS names, or 0 if it names none
  int32_t arithmetic;
  int32_t collect;         // go on after a broken rule where that is possible, and list the findings
  int32_t profile;         // report cycles by source line
  int32_t timeline;        // report every instruction
  int32_t barrier_always;  // model a compiler that puts a barrier between any two vector instructions
  const char* scale;       // factors on groups of model constants, as "scalar=2 launch=0.5"
  // cannery_sim_launch asks this every few milliseconds, and gives up with STOPPED if it is not 0.
  int (*should_stop)(void* context);
  void* context;
  int32_t manual_sync;  // the compiler's --cce-auto-sync=off
  // The last so many buffers are not arguments. They are further GM, which the kernel finds through pointers.
  // An argument that points into one of them may be given 0 bytes.
  uint32_t reachable;
  const char* allow;  // findings to pass over, one a line: "rule" or "rule@file:line"
  double timeout;     // in seconds
} CannerySimOptions;

// A row of framework/chips.toml, which explains each fact.
typedef struct {
  const char *soc, *part, *part_prefix;
  uint32_t architecture, core_version, cores, megahertz, tick_megahertz;
  uint32_t ub_bytes, scratch_address, reported_ub_bytes;
  uint64_t l2_bytes, system_workspace_bytes;
  uint32_t gigabytes_per_second;
} CannerySimChip;

// Why this thread's last call failed. A broken rule comes with its file, line, core and remedy.
const char* cannery_sim_error(void);

// By the name of a family, or of one of its parts. Null if there is no such chip.
const CannerySimChip* cannery_sim_find_chip(const char* soc);

// `path` is a binary made by cannery.sim.compile. It stays loaded.
int cannery_sim_load(const char* path, const char* entry, const CannerySimKernel** kernel);

// A letter for each parameter: P for a pointer, x for a struct, E for bfloat16_t, and for other numbers that
// of Python's struct module.
const char* cannery_sim_parameters(const CannerySimKernel* kernel);

typedef struct {
  uint64_t cycles;
  double seconds;
} CannerySimDuration;

// Runs a kernel to its end. `duration`, which may be null, gets the modelled time. What the kernel prints
// goes to stdout.
int cannery_sim_launch(const CannerySimKernel* kernel, const CannerySimBuffer* buffers, uint32_t count,
                       const CannerySimOptions* options, CannerySimDuration* duration);

// The same in steps of some milliseconds, so that the caller can show progress or give up.
int cannery_sim_start(const CannerySimKernel* kernel, const CannerySimBuffer* buffers, uint32_t count,
                      const CannerySimOptions* options, CannerySimLaunch** launch);
int cannery_sim_advance(CannerySimLaunch* launch, uint32_t* finished_blocks);
// What the kernel has printed since the last call of this.
const char* cannery_sim_printed(CannerySimLaunch* launch);

// All tables but the first are rows of int64_t. They name a text or a site by its number.
enum {
  CANNERY_SIM_TEXTS,     // each ends with a zero byte
  CANNERY_SIM_TOTALS,    // one row: cycles, megahertz, calls, bytes of code, cycles of waiting for code, and
                         // the busy cycles of S, V, MTE2 and MTE3
  CANNERY_SIM_CORES,     // when the core finished
  CANNERY_SIM_FINDINGS,  // rule, text, remedy, core, count, site
  CANNERY_SIM_SITES,     // call, count, and the cycles of each pipe
  CANNERY_SIM_FRAMES,    // site, file, line; innermost first
  CANNERY_SIM_EVENTS,    // core, pipe, site, start, end
  CANNERY_SIM_TABLES,
};

// Findings and figures, valid until the launch is freed.
int cannery_sim_report(CannerySimLaunch* launch, CannerySimBuffer tables[CANNERY_SIM_TABLES]);
void cannery_sim_free(CannerySimLaunch* launch);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#pragma once

// Marks the simulator's own code inside a kernel, which is neither charged as scalar work nor watched.
// Keeping it out of line is also what makes kernels compile quickly.
#if __has_attribute(no_sanitize_coverage)
#define CANNERY_SIM_CALL __attribute__((noinline, no_sanitize_coverage, no_sanitize_address)) inline
#else
#define CANNERY_SIM_CALL __attribute__((noinline, no_sanitize_address)) inline
#endif

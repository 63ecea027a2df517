// Tiling keys that stand for the arguments of a template kernel. Host code and kernel share one header of
// ASCENDC_TPL declarations. The host packs the arguments into the key, and cannery.sim.load unpacks them.
// The host's headers have a file of this name, which adds their half.
#pragma once

#include <stdint.h>

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

// How an unsigned parameter's values are given: a count of ranges and their bounds, a list, or both.
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// In a list of types or formats: whichever that tensor has.
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

#define ASCENDC_TPL_DTYPE_DECL(name, ...) CANNERY_TPL_PARAMETER(number, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) CANNERY_TPL_PARAMETER(type, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) CANNERY_TPL_PARAMETER(number, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) CANNERY_TPL_PARAMETER(number, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) CANNERY_TPL_PARAMETER(number, name, 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) CANNERY_TPL_PARAMETER(index, name, bits, __VA_ARGS__)

#if defined(__CCE_AICORE__)

#include "kernel_operator.h"

#define CANNERY_TPL_PARAMETER(...) (__VA_ARGS__)
#define ASCENDC_TPL_ARGS_DECL(op_type, ...) CANNERY_SIM_NOTE(template parameters, __VA_ARGS__)
#define ASCENDC_TPL_SEL(...) CANNERY_SIM_NOTE(template instances, __VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) (__VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(...) (values, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(...) (values, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(...) (values, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(...) (values, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(...) (values, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(...) (values, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) (struct, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) (ignored, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) (ignored, __VA_ARGS__)

#endif

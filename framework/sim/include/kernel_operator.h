// AscendC for g++. Each call only describes an instruction; libcannery_sim checks, times and runs it.
#pragma once

#include "ascendc/arithmetic.h"
#include "ascendc/cast.h"
#include "ascendc/compare_select.h"
#include "ascendc/data_copy.h"
#include "ascendc/fill.h"
#include "ascendc/high_level.h"
#include "ascendc/language.h"
#include "ascendc/pipe.h"
#include "ascendc/rearrange.h"
#include "ascendc/reduce.h"
#include "ascendc/scalar.h"
#include "ascendc/scalar_math.h"
#include "ascendc/sort.h"
#include "ascendc/sync.h"
#include "ascendc/utilities.h"

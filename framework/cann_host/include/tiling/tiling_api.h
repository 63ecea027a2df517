// The host's side of the high-level calls.
#pragma once

#include "tiling/function_sizes.h"
#include "tiling/matrix_sizes.h"
#include "tiling/matrix_tilings.h"

// All that an operator's host code gets from CANN itself. CMakeLists.txt lists the other names of this file.
#pragma once

#include "cann/contexts.h"
#include "cann/op_def.h"
#include "cann/platform.h"
#include "cann/registry.h"
#include "cann/secure_c.h"
#include "cann/tiling_def.h"

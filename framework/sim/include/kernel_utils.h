// In CANN, a part of kernel_operator.h that kernels often include by itself.
#pragma once

#include "kernel_operator.h"

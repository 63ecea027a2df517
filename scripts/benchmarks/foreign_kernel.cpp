// Stands for what CANN puts in front of a kernel's source.
#include "kernel_operator.h"

DECLARATIONS

#include SOURCE

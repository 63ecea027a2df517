// Stands for what CANN puts in front of a kernel's source.
#include "kernel_operator.h"

// As in CANN's own CPU mode. It hides the host's <<<...>>> launch in the files that have one.
#define __CCE_KT_TEST__ 1

DECLARATIONS

#include SOURCE

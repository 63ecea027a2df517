// CANN's description of the chip.
#pragma once

#include "cann/platform.h"

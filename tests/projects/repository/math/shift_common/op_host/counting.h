#pragma once

#include "op_host/element_count.h"

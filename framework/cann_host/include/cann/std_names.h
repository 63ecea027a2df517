// Some of CANN's headers make these names global, and host code relies on it.
#pragma once

#include "register/op_def_registry.h"

using std::map;
using std::string;
using std::vector;

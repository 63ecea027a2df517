#pragma once

#include "exe_graph/runtime/tiling_context.h"

// math/shift_common defines the first. Nothing defines the second.
uint32_t ElementCount(const gert::TilingContext* context, size_t input);
ge::graphStatus TileForAnotherChip(gert::TilingContext* context);

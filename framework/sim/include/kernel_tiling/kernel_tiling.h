// The tiling structs of CANN's cube calls, which many vector kernels include and none uses.
#pragma once

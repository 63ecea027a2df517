"""Element-wise float32 kernels of the mx-driving wheel, tiled for 48 cores. Lengths are multiples of 8."""

import torch
from torch import Tensor

from benchmarks.foreign import CORES, ceil_div
from benchmarks.tests.wheel import Tiling, launch_vendor, unsigned

_BLOCK = 8
_USABLE_UB_BYTES = 176 << 10


def _hypot_tiling(count: int, operands: int) -> Tiling:
    """32-byte blocks shared evenly, in double-buffered tiles that fill UB."""
    blocks, longer_cores = divmod(count // _BLOCK, CORES)
    sizes = {"formerNum": longer_cores}
    for cores, length in (("former", _BLOCK * (blocks + 1)), ("tail", _BLOCK * blocks)):
        tile = _BLOCK * ceil_div(length // (length * operands * 8 // _USABLE_UB_BYTES + 1), _BLOCK)
        tiles = ceil_div(length, tile)
        sizes |= {f"{cores}Length": length, f"{cores}TileLength": tile, f"{cores}TileNum": tiles}
        sizes[f"{cores}RemainTileLength"] = length - (tiles - 1) * tile
    return unsigned(**sizes)


def hypot(x: Tensor, y: Tensor) -> Tensor:
    out = torch.empty_like(x)
    launch_vendor("hypot", "HypotTilingData", _hypot_tiling(len(x), 3), x, y, out, None, blocks=CORES)
    return out


def hypot_grad(x: Tensor, y: Tensor, length: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    grads = torch.empty_like(x), torch.empty_like(y)
    tiling = _hypot_tiling(len(x), 6)
    launch_vendor("hypot_grad", "HypotTilingData", tiling, x, y, length, grad, *grads, None, blocks=CORES)
    return grads


def add_relu(x: Tensor, y: Tensor) -> Tensor:
    """The kernel works in place, on a copy of `x`."""
    out, tile = x.clone(), 14656
    share = 64 * ceil_div(ceil_div(len(x), CORES), 64)
    cores = ceil_div(len(x), share)
    last = len(x) - (cores - 1) * share
    tiling = unsigned(core_used=cores, core_data=share, box_number=len(x), available_ub_size=tile)
    tiling |= unsigned(copy_loop=share // tile, copy_tail=share % tile)
    tiling |= unsigned(last_copy_loop=last // tile, last_copy_tail=last % tile)
    types = {"x": "float", "y": "float"}
    launch_vendor("add_relu", "AddReluTilingData", tiling, out, y, out, None, types=types, blocks=cores)
    return out

"""Hard voxelisation of a point cloud."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cannery._npu.graphs import refuse_capture
from cannery._operator import Operator
from cannery._ops._sorting import stable_sort
from cannery._ops.point_cells import point_cells
from cannery._options import checked_integer
from cannery._runtime.torch_internals import is_known, leading_part, refuse_vmap
from cannery._tensors import require_tensor

__all__ = ["voxelize"]

_OPERATOR = Operator("voxelize")
_NO_KEY = -1  # Neither a cell nor a point outside the grid has this key.


def voxelize(
    points: Tensor,
    voxel_size: Sequence[float],
    point_range: Sequence[float],
    max_points: int,
    max_voxels: int,
) -> tuple[Tensor, Tensor, Tensor]:
    """Groups points by the cells of a grid, exactly as mmcv's deterministic hard voxelisation does.

    Args:
        points: [N, C], whose first columns are x, y and z. Those outside the grid or not finite are skipped.
        voxel_size: along x, y and z. A point's cell is floor((point - low) / size) in float32.
        point_range: the low x, y and z, then the high ones.
        max_points: a voxel keeps its first so many points.
        max_voxels: voxels stand in the order of their first points, and only so many are kept.

    Returns:
        The voxels [V, max_points, C] in the points' type, padded with zeros; their int32 cells [V, 3] as z, y
        and x; and their int32 counts [V]. There is no gradient. On the meta device, V is as large as can be.
    """
    limits = _checked_limit("max_points", max_points, 1), _checked_limit("max_voxels", max_voxels, 0)
    require_tensor("points", points)
    refuse_capture(points, "voxelize must learn how many voxels there are, to size its results")
    refuse_vmap("voxelize", points)
    cells, keys = point_cells(points, voxel_size, point_range)
    rows = _as_float32(points.detach())
    # The CPU groups points fastest in one pass. Anything that may end up on an NPU sorts them instead.
    grouped = _OPERATOR._run_if_plain((rows, cells, None, None, *limits))
    if grouped is not None:
        count = int(grouped[1].count_nonzero())
        voxels, counts, firsts = (each[:count] for each in grouped)
    else:
        voxels, counts, firsts = _OPERATOR(rows, None, *_sort_by_cell(cells, keys, limits[1]), *limits)
    voxels = voxels.view(points.dtype) if _is_viewed(points) else voxels.to(points.dtype)
    return voxels, torch.stack([each.index_select(0, firsts) for each in cells.unbind()], dim=1), counts


def _checked_limit(name: str, value: object, least: int) -> int:
    limit = checked_integer(name, value)
    if limit < least:
        raise ValueError(f"{name} must be {least} or more, got {limit}")
    return min(limit, 2**30)


def _is_viewed(points: Tensor) -> bool:
    return points.dtype != torch.float32 and points.dtype.itemsize >= 4


def _as_float32(points: Tensor) -> Tensor:
    """Loses nothing: the operator only copies bits, so it takes a wide type as one or two floats."""
    if not _is_viewed(points):
        return points.to(torch.float32)
    # An empty tensor counts as contiguous whatever its strides, but cannot be viewed with them.
    return points.clone(memory_format=torch.contiguous_format).view(torch.float32)


def _sort_by_cell(cells: Tensor, keys: Tensor | None, max_voxels: int) -> tuple[Tensor, Tensor]:
    """The `members` and `starts` of op_host/voxelize.toml."""
    if keys is None:
        z, y, x = cells.long().unbind()
        keys = (z * 2**21 + y) * 2**21 + x
    sorted_keys, order = stable_sort(keys)
    is_first = sorted_keys != torch.cat([sorted_keys.new_full([1], _NO_KEY), sorted_keys])[:-1]
    begins_voxel = is_first & (cells[0].index_select(0, order) >= 0)
    first_points = torch.where(begins_voxel, order, 2**30)
    # An NPU's vector cores sort only floats, which hold every index up to 2^24.
    if not torch.jit.is_tracing() and is_known(order.shape[0] <= 2**24):
        first_points = first_points.float()
    starts, count = stable_sort(first_points)[1], begins_voxel.sum().clamp(max=max_voxels).reshape(1)
    starts = starts[:max_voxels] if starts.is_meta else leading_part(starts, count)
    members = order.int()
    return torch.where(is_first, -1 - members, members), starts.int()

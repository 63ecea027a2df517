"""Voxelisation, beside the vendor's kernels.

Both sides sort twice with torch, which is not modelled. We also find the first point of each cell with torch,
so the vendor's kernels for that step, and for turning keys back into cells, are left out too.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

import cannery
from benchmarks import vendor
from benchmarks.npu._measure import Comparison, Contender
from benchmarks.voxel_errors import voxel_error
from reference.voxel_oracle import CLOUDS, Cloud, pillars

FIND_KEYS = vendor.driving_sdk("point_to_voxel", "PointToVoxel")
FILL_VOXELS = vendor.driving_sdk("hard_voxelize", "HardVoxelize")


def vendors_voxels(cloud: Cloud) -> list[Tensor]:
    points, voxel_size, point_range, max_points, max_voxels = cloud
    grid = {"voxel_sizes": list(map(float, voxel_size)), "coor_ranges": list(map(float, point_range))}
    (keys,) = FIND_KEYS(points.T.contiguous(), outputs=[torch.empty(len(points))], layout="ZYX", **grid)
    sorted_keys, order = keys.view(torch.int32).sort(stable=True)
    unique, lengths = sorted_keys.unique_consecutive(return_counts=True)
    starts = (lengths.cumsum(0) - lengths)[unique >= 0]
    by_first_point = order[starts].argsort()
    count = min(len(starts), max_voxels)
    outputs = [torch.zeros(count, max_points, points.shape[1]), *torch.empty(2, count, dtype=torch.int32)]
    sizes = {
        "num_voxels": len(starts),
        "max_voxels": max_voxels,
        "max_points": max_points,
        "num_points": len(points),
    }
    lists = (unique[unique >= 0], order, by_first_point, starts)
    return FILL_VOXELS(points, *(each.int() for each in lists), outputs=outputs, **sizes)[:1]


def ours(cloud: Cloud, name: str = "cannery", share: float = 1) -> Contender:
    return Contender(name, partial(cannery.voxelize, *cloud), voxel_error(cloud), share)


def beside_vendor(make_cloud: Callable[[], Cloud]) -> Comparison:
    cloud = make_cloud()
    own = ours(cloud)
    peer = Contender("hard_voxelize", partial(vendors_voxels, cloud), own.error, operator=FILL_VOXELS)
    return Comparison(own, [peer], len(cloud.points), "point", 0, 2)


def tenfold() -> Comparison:
    cloud = pillars(10)
    return Comparison(ours(cloud), [ours(pillars(), "cannery", 0.1)], len(cloud.points), "point", 0, 1 / 2)


ROWS = {
    **{f"voxelize {name}": partial(beside_vendor, cloud) for name, cloud in CLOUDS.items()},
    "voxelize pillars, tenfold": tenfold,
}

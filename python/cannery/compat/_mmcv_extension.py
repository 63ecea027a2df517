"""The two calls of `mmcv._ext` that mmdet3d makes itself. They fill the caller's tensors."""

from torch import Tensor

import cannery
from cannery.compat._voxels import cells_of_points


def hard_voxelize_forward(
    points: Tensor,
    voxel_size: Tensor,
    coors_range: Tensor,
    voxels: Tensor,
    coors: Tensor,
    num_points_per_voxel: Tensor,
    voxel_num: Tensor,
    max_points: int,
    max_voxels: int,
    NDim: int = 3,
    deterministic: bool = True,
) -> None:
    results = cannery.voxelize(points, voxel_size.tolist(), coors_range.tolist(), max_points, max_voxels)
    for target, result in zip((voxels, coors, num_points_per_voxel), results, strict=True):
        target[: len(result)] = result
    voxel_num.fill_(len(results[0]))


def dynamic_voxelize_forward(
    points: Tensor, voxel_size: Tensor, coors_range: Tensor, coors: Tensor, NDim: int = 3
) -> None:
    coors.copy_(cells_of_points(points, voxel_size.tolist(), coors_range.tolist()))

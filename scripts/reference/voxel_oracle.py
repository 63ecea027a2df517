"""Hard voxelisation by its definition, one point after another, and clouds to try it on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class Cloud(NamedTuple):
    """The arguments of `cannery.voxelize`."""

    points: Tensor
    voxel_size: Sequence[float]
    point_range: Sequence[float]
    max_points: int
    max_voxels: int


def exact_voxels(cloud: Cloud) -> tuple[Tensor, Tensor, Tensor]:
    points, voxel_size, point_range, max_points, max_voxels = cloud
    size, (low, high) = np.array(voxel_size, np.float32), np.array(point_range, np.float32).reshape(2, 3)
    with np.errstate(all="ignore"):
        cells = np.floor((points[:, :3].float().numpy() - low) / size)
    inside = ((cells >= 0) & (cells < np.floor(((high - low) / size).astype(float) + 0.5))).all(axis=1)
    members: dict[tuple[float, ...], list[int]] = {}
    for index, cell in zip(np.flatnonzero(inside).tolist(), cells[inside, ::-1].tolist(), strict=True):
        members.setdefault(tuple(cell), []).append(index)
    kept = [indices[:max_points] for indices in members.values()][:max_voxels]
    padded = torch.tensor(
        [indices + [-1] * (max_points - len(indices)) for indices in kept], dtype=torch.int64
    )
    voxels = torch.cat([points, points.new_zeros(1, points.shape[1])])[padded.reshape(-1, max_points)]
    voxel_cells = torch.tensor(list(members)[:max_voxels]).reshape(-1, 3).int()
    return voxels, voxel_cells, torch.tensor([len(indices) for indices in kept], dtype=torch.int32)


def lidar_sweep(count: int, columns: int, reach: float, half_angle: float) -> Tensor:
    """Points that thin out with distance, most of them near the ground, in a random order."""
    unit = torch.rand(count, columns, generator=torch.Generator().manual_seed(0))
    distance, bearing = 2 + reach * unit[:, 0] ** 2, half_angle * (2 * unit[:, 1] - 1)
    place = torch.stack(
        [distance * bearing.cos(), distance * bearing.sin(), 2.5 * unit[:, 2] ** 6 - 1.7], dim=1
    )
    return torch.cat([place, unit[:, 3:]], dim=1)


def pillars(scale: int = 1) -> Cloud:
    """PointPillars' settings for KITTI."""
    points = lidar_sweep(120_000 * scale, 4, 70, math.pi / 4)
    return Cloud(points, [0.16, 0.16, 4], [0, -39.68, -3, 69.12, 39.68, 1], 32, 16_000 * scale)


def fine_voxels(scale: int = 1) -> Cloud:
    """CenterPoint's settings for nuScenes."""
    points = lidar_sweep(260_000 * scale, 5, 60, math.pi)
    return Cloud(points, [0.075, 0.075, 0.2], [-54, -54, -5, 54, 54, 3], 10, 120_000 * scale)


CLOUDS = {"pillars": pillars, "voxels": fine_voxels}

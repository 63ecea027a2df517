"""The voxelisation of mmcv and of mx_driving. A limit of -1 asks for each point's cell, and no voxels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

import cannery
from cannery._ops.point_cells import point_cells
from cannery._options import require_choice
from cannery.compat import _arguments


def voxelization(
    points: Tensor,
    voxel_size: Sequence[float],
    coors_range: Sequence[float],
    max_points: int = 35,
    max_voxels: int = 20000,
    deterministic: bool = True,
) -> Any:
    """mmcv's: voxels, cells as (z, y, x), and counts. It is always deterministic."""
    if -1 in (max_points, max_voxels):
        return cells_of_points(points, voxel_size, coors_range)
    return cannery.voxelize(points, voxel_size, coors_range, max_points, max_voxels)


def mx_driving_voxelization(
    points: Tensor,
    voxel_size: Sequence[float],
    coors_range: Sequence[float],
    max_points: int = -1,
    max_voxels: int = -1,
    deterministic: bool = True,
    layout: str = "XYZ",
) -> Any:
    """The cells of points are (z, y, x), whatever the `layout`."""
    if -1 in (max_points, max_voxels):
        return cells_of_points(points, voxel_size, coors_range)
    return mx_driving_hard_voxelize(points, voxel_size, coors_range, max_points, max_voxels, layout)


def mx_driving_hard_voxelize(
    points: Tensor,
    voxel_size: Sequence[float],
    coors_range: Sequence[float],
    max_points: int,
    max_voxels: int,
    layout: str,
) -> tuple[int, Tensor, Tensor, Tensor]:
    """The number of voxels comes first."""
    require_choice("layout", layout, ("XYZ", "ZYX"))
    voxels, cells, counts = cannery.voxelize(points, voxel_size, coors_range, max_points, max_voxels)
    return len(voxels), voxels, cells.flip(1) if layout == "XYZ" else cells, counts


def cells_of_points(points: Tensor, voxel_size: Sequence[float], point_range: Sequence[float]) -> Tensor:
    """int32 (z, y, x), or three times -1 outside the grid."""
    return point_cells(points, voxel_size, point_range)[0].T.contiguous()


@dataclass(eq=False, repr=False)
class Voxelization(torch.nn.Module):
    """mmcv's. A pair for `max_voxels` holds the limits in training and in evaluation."""

    voxel_size: Sequence[float]
    point_cloud_range: Sequence[float]
    max_num_points: int
    max_voxels: int | tuple[int, int] = 20000
    deterministic: bool = True

    def __post_init__(self) -> None:
        super().__init__()
        self.max_voxels = _arguments.pair(self.max_voxels)
        low, high = torch.as_tensor(self.point_cloud_range, dtype=torch.float32).split(3)
        self.grid_size = ((high - low) / torch.as_tensor(self.voxel_size, dtype=torch.float32)).round().long()
        self.pcd_shape = [1, self.grid_size[1], self.grid_size[0]]

    def forward(self, input: Tensor) -> Any:
        return voxelization(input, *self._settings())

    def _settings(self) -> tuple[Sequence[float], Sequence[float], int, int]:
        max_voxels = _arguments.pair(self.max_voxels)[0 if self.training else 1]
        return self.voxel_size, self.point_cloud_range, self.max_num_points, max_voxels


@dataclass(eq=False, repr=False)
class MxDrivingVoxelization(Voxelization):
    layout: str = "XYZ"

    def forward(self, points: Tensor) -> Any:
        return mx_driving_voxelization(points, *self._settings(), layout=self.layout)

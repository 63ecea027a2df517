"""How far a voxelisation is from the exact one."""

import math
from collections.abc import Callable, Sequence

from torch import Tensor

from reference.voxel_oracle import Cloud, exact_voxels


def voxel_error(cloud: Cloud) -> Callable[[Sequence[Tensor]], float]:
    """The number of voxels that differ, in those of voxels, cells and counts that are given."""
    exact = exact_voxels(cloud)

    def error(result: Sequence[Tensor]) -> float:
        if result[0].shape != exact[0].shape:
            return math.inf
        pairs = zip(result, exact, strict=False)
        return max(int((got != wanted).reshape(len(got), -1).any(dim=1).sum()) for got, wanted in pairs)

    return error

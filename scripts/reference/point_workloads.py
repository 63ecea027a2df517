"""The seeded points and boxes of the benchmark rows and tests of the point calls."""

from collections.abc import Callable

import torch
from torch import Tensor

from reference.workloads import cars, with_heights

# Points, boxes and their format.
Scene = tuple[Tensor, Tensor, str]


def cloud(count: int, side: float, columns: int = 3, seed: int = 4) -> Tensor:
    """Points in no order over a square of the given side, from below the cars to above them."""
    points = torch.rand(count, columns, generator=torch.Generator().manual_seed(seed))
    points[:, :2] *= side
    points[:, 2:3] = 3 * points[:, 2:3] - 2.3
    return points


def lidar(points: int = 260_000, boxes: int = 40, side: float = 100) -> Scene:
    return cloud(points, side), with_heights(cars(boxes, side)), "xyzwhdr"


def priors() -> Scene:
    """The centres of three feature maps over a tile of 1024 pixels, against 500 boxes of about 34 x 14."""
    axes = [(torch.arange(1024 // stride) + 0.5) * stride for stride in (8, 16, 32)]
    boxes = cars(500, 128) * torch.tensor([8, 8, 8, 8, 1])
    return torch.cat([torch.cartesian_prod(axis, axis) for axis in axes]), boxes, "xywhr"


def city() -> Scene:
    return lidar(2_000_000, 1000, 200)


SCENES: dict[str, Callable[[], Scene]] = {"lidar": lidar, "priors": priors}


def as_volumes(scene: Scene, z_origin: str) -> tuple[Tensor, Tensor]:
    """[1, P, 3] and [1, N, 7], as the peers take them. Flat boxes become 2 high, around flat points."""
    points, boxes, box_format = scene
    if box_format == "xywhr":
        points, boxes = torch.nn.functional.pad(points, (0, 1)), with_heights(boxes)
        boxes[:, 2], boxes[:, 5] = 0, 2
    if z_origin == "bottom":
        boxes = boxes.index_add(1, torch.tensor([2]), boxes[:, 5:6], alpha=-0.5)
    return points[None], boxes[None]

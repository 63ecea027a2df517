"""Rotated RoIAlign by torch's own bilinear sampling, in float64 and with autograd, and a workload for it."""

import math

import torch
from torch import Tensor


def exact_roi_align(
    features: Tensor,
    rois: Tensor,
    output_size: tuple[int, int],
    spatial_scale: float = 1.0,
    sampling_ratio: int = 0,
    aligned: bool = True,
    clockwise: bool = True,
) -> Tensor:
    maps, (height, width) = features.double(), features.shape[2:]
    pooled = [maps.new_zeros(0, maps.shape[1], *output_size)]
    for image, *box, angle in rois.tolist():
        x, y, w, h = (value * spatial_scale for value in box)
        sides = (h, w) if aligned else (max(h, 1), max(w, 1))
        per_bin = [
            sampling_ratio or math.ceil(side / bins) for side, bins in zip(sides, output_size, strict=True)
        ]
        down, across = (
            ((torch.arange(bins * count, dtype=torch.float64) + 0.5) / (bins * count) - 0.5) * side
            for side, bins, count in zip(sides, output_size, per_bin, strict=True)
        )
        turn = complex(math.cos(angle), math.sin(angle if clockwise else -angle))
        points = (across + 1j * down[:, None]) * turn + complex(x, y) - (0.5 + 0.5j) * aligned
        xy, size = torch.view_as_real(points), torch.tensor([width, height])
        grid = (2 * xy + 1) / size - 1
        values = torch.nn.functional.grid_sample(
            maps[int(image)][None], grid[None], padding_mode="border", align_corners=False
        )
        near_the_map = ((xy >= -1) & (xy <= size)).all(dim=-1)
        pooled.append(torch.nn.functional.avg_pool2d(values * near_the_map, per_bin))
    return torch.cat(pooled)


def random_rois(count: int, images: int, side: float, longest: float) -> Tensor:
    """Some reach past the edges of a map of that side."""
    unit = torch.rand(count, 6, generator=torch.Generator().manual_seed(0))
    rois = unit * torch.tensor([images, side, side, 0.8 * longest, 0.8 * longest, 8])
    rois[:, 0].floor_()
    return rois + torch.tensor([0, 0, 0, 0.2 * longest, 0.2 * longest, -4])


def oriented_rcnn() -> tuple[Tensor, Tensor, Tensor]:
    """Features, 512 RoIs that lie within them, and a gradient for 7 x 7 bins."""
    generator = torch.Generator().manual_seed(1)
    features, grad = (
        torch.randn(shape, generator=generator) for shape in ((2, 256, 128, 128), (512, 256, 7, 7))
    )
    return features, random_rois(512, 2, 88, 28) + torch.tensor([0, 20, 20, 0, 0, 0]), grad

"""Lets the detectors run on mmcv's own CPU build, as the reference. Nothing here uses cannery."""

import mmcv
import torch


def prepare() -> None:
    mmcv.__version__ = "2.0.1"  # mmrotate refuses 2.1 and later by number alone.
    from mmcv import _ext

    _ext.diff_iou_rotated_sort_vertices_forward = _sort_vertices


def _sort_vertices(vertices: torch.Tensor, is_valid: torch.Tensor, valid_count: torch.Tensor) -> torch.Tensor:
    """The one step of mmcv's differentiable IoU that it has only for GPUs.

    Returns nine indices that walk once around the valid vertices and then stay at the first.
    """
    angles = torch.atan2(vertices[..., 1], vertices[..., 0]).masked_fill(~is_valid, torch.inf)
    order = angles.argsort(dim=-1)[..., :9]
    return torch.where(torch.arange(9) < valid_count[..., None], order, order[..., :1]).int()

"""Overlap of general quadrilaterals. They are not boxes, so this is made of ordinary torch calls."""

import torch

from cannery._options import require_choice
from cannery._tensors import require_real
from cannery.compat._shared import flag

_PAIRS_AT_ONCE = 1 << 15


@torch.no_grad()
def quadrilateral_ratio(a: torch.Tensor, b: torch.Tensor, mode: str, aligned: bool) -> torch.Tensor:
    require_choice("mode", mode, ("iou", "iof"))
    a, b = _corners("boxes_a", a), _corners("boxes_b", b)
    if flag("aligned", aligned):
        if len(a) != len(b):
            raise ValueError(f"aligned needs equally many quadrilaterals, got {len(a)} and {len(b)}")
        pieces = zip(a.split(_PAIRS_AT_ONCE), b.split(_PAIRS_AT_ONCE), strict=True)
        return torch.cat([_ratio(first, second, mode) for first, second in pieces])
    rows = max(1, _PAIRS_AT_ONCE // max(1, len(b)))
    return torch.cat([_ratio(first[:, None], b, mode) for first in a.split(rows)])


def _corners(name: str, rows: torch.Tensor) -> torch.Tensor:
    require_real(name, rows)
    if rows.dim() != 2 or rows.shape[1] != 8:
        raise ValueError(f"{name} must have shape [N, 8], got {list(rows.shape)}")
    return rows.to(torch.float64 if rows.is_cpu else torch.float32).unflatten(1, (4, 2))


def _ratio(a: torch.Tensor, b: torch.Tensor, mode: str) -> torch.Tensor:
    area_a, area_b = _area(a), _area(b)
    origin = a[..., :1, :]
    apart = ((a.amin(-2) >= b.amax(-2)) | (b.amin(-2) >= a.amax(-2))).any(-1)
    common = _intersection(a - origin, b - origin).masked_fill(apart, 0).minimum(area_a.minimum(area_b))
    whole = area_a + area_b - common if mode == "iou" else area_a
    return torch.where(whole == 0, 0, common / whole).clamp(max=1).float()


def _area(corners: torch.Tensor) -> torch.Tensor:
    first, second = corners[..., 2, :] - corners[..., 0, :], corners[..., 3, :] - corners[..., 1, :]
    return (first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]).abs() / 2


def _intersection(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Half the signed sum, over all pairs of edges, of the area between the two where both span x."""
    edges = [(a[..., :, None, :], a.roll(-1, -2)[..., :, None, :])]
    edges.append((b[..., None, :, :], b.roll(-1, -2)[..., None, :, :]))
    left = torch.maximum(*(start[..., 0].minimum(end[..., 0]) for start, end in edges))
    right = torch.minimum(*(start[..., 0].maximum(end[..., 0]) for start, end in edges))
    gap_left, gap_right = (_height(*edges[0], x) - _height(*edges[1], x) for x in (left, right))
    gaps = gap_left.abs() + gap_right.abs()
    twice_mean_gap = torch.where(gap_left * gap_right < 0, (gap_left**2 + gap_right**2) / gaps, gaps)
    sign_a, sign_b = ((end[..., 0] - start[..., 0]).sign() for start, end in edges)
    between = torch.where(right > left, sign_a * sign_b * (right - left) * twice_mean_gap, 0)
    return between.sum((-2, -1)).abs() / 4


def _height(start: torch.Tensor, end: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    share = (x - start[..., 0]) / (end[..., 0] - start[..., 0])
    return start[..., 1] + share * (end[..., 1] - start[..., 1])

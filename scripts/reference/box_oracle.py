"""Exact box geometry by polygon clipping in extended precision. It shares nothing with the kernels."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

WIDE = np.longdouble
PI = 4 * np.arctan(WIDE(1))


class Solids(NamedTuple):
    centre: np.ndarray  # [..., 2]
    sides: np.ndarray  # [..., 2]
    angle: np.ndarray  # radians; corner = centre + R(angle) * local
    bottom: np.ndarray
    top: np.ndarray

    def take(self, chosen: np.ndarray) -> "Solids":
        """The boxes of the chosen pairs."""
        shapes = (chosen.shape + field.shape[chosen.ndim :] for field in self)
        return Solids(*(np.broadcast_to(*each)[chosen] for each in zip(self, shapes, strict=True)))

    def is_finite(self) -> np.ndarray:
        return np.isfinite(self.centre.sum(-1) + self.size() + self.angle)

    def size(self) -> np.ndarray:
        return self.sides.prod(-1) * (self.top - self.bottom)


def widened(boxes: ArrayLike) -> np.ndarray:
    if hasattr(boxes, "detach"):
        boxes = boxes.detach().cpu().double()
    return np.asarray(boxes).astype(WIDE)


def as_solids(
    boxes: np.ndarray,
    box_format: str,
    clockwise: bool = True,
    degrees: bool = False,
    volume: bool = False,
    z_origin: str = "center",
) -> Solids:
    """Flat boxes get a height of 1, so that one piece of code serves areas and volumes."""
    first, second = np.split(boxes[..., :-1], 2, axis=-1)
    corners = box_format in ("xyxyr", "xyzxyzr")
    centre, sides = ((first + second) / 2, second - first) if corners else (first, second)
    sides = np.abs(sides)
    angle = boxes[..., -1] * (PI / 180 if degrees else 1) * (1 if clockwise else -1)
    bottom, top = np.zeros_like(angle), np.ones_like(angle)
    if volume:
        bottom = centre[..., 2] - (0 if z_origin == "bottom" and not corners else sides[..., 2] / 2)
        top = bottom + sides[..., 2]
    return Solids(centre[..., :2], sides[..., :2], angle, bottom, top)


def _axes(solids: Solids) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = np.cos(solids.angle), np.sin(solids.angle)
    return np.stack([cos, sin], -1), np.stack([-sin, cos], -1)


def _clip(polygons: np.ndarray, normal: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """Sutherland-Hodgman: the part of each convex polygon where point . normal <= limit."""
    depth = limit[:, None] - (polygons * normal[:, None]).sum(-1)
    next_depth, following = np.roll(depth, -1, 1), np.roll(polygons, -1, 1)
    inside = depth >= 0
    crosses = inside != (next_depth >= 0)
    share = depth / np.where(crosses, depth - next_depth, 1)
    points = np.stack([polygons, polygons + share[..., None] * (following - polygons)], 2)
    kept = np.stack([inside, crosses], 2).reshape(len(polygons), -1)
    counts = kept.sum(1, keepdims=True)
    # A polygon with fewer vertices than the longest repeats its last one.
    slots = np.minimum(np.arange(max(counts.max(), 1)), np.maximum(counts - 1, 0))
    order = np.take_along_axis(np.argsort(~kept, axis=1, kind="stable"), slots, 1)
    return np.take_along_axis(points.reshape(len(polygons), -1, 2), order[..., None], 1)


def _corners(solids: Solids, origin: np.ndarray) -> np.ndarray:
    along, across = _axes(solids)
    along, across = along * solids.sides[:, :1] / 2, across * solids.sides[:, 1:] / 2
    corners = np.stack([along + across, across - along, -along - across, along - across], 1)
    return corners + (solids.centre - origin)[:, None]


def _shared_area(a: Solids, b: Solids) -> np.ndarray:
    polygons = _corners(b, a.centre)
    for axis, side in zip(_axes(a), a.sides.T, strict=True):
        polygons = _clip(_clip(polygons, axis, side / 2), -axis, side / 2)
    x, y = np.moveaxis(polygons - polygons[:, :1], -1, 0)
    return np.abs((x * np.roll(y, -1, 1) - y * np.roll(x, -1, 1)).sum(1)) / 2


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)


def _hull_area(points: np.ndarray) -> np.ndarray:
    """By trapezia. Above each point, the hull reaches as far as some segment between two of the points."""
    x, y = np.moveaxis(np.take_along_axis(points, points[..., :1].argsort(1), 1), -1, 0)
    low, high = y.copy(), y.copy()
    for left, between, right in itertools.combinations(range(x.shape[1]), 3):
        share = _ratio(x[:, between] - x[:, left], x[:, right] - x[:, left])
        reached = y[:, left] + share * (y[:, right] - y[:, left])
        low[:, between], high[:, between] = (
            np.minimum(low[:, between], reached),
            np.maximum(high[:, between], reached),
        )
    return (np.diff(x) * ((high - low)[:, 1:] + (high - low)[:, :-1])).sum(1) / 2


def _shared_ratio(a: Solids, b: Solids, mode: str) -> np.ndarray:
    shared = _shared_area(a, b) * np.maximum(np.minimum(a.top, b.top) - np.maximum(a.bottom, b.bottom), 0)
    union = a.size() + b.size() - shared
    return shared / {"overlap": 1, "iof": a.size(), "iou": union, "giou": union, "diou": union}[mode]


def _penalty(a: Solids, b: Solids, iou: np.ndarray, mode: str, volume: bool) -> np.ndarray:
    """What GIoU or DIoU subtracts from the IoU."""
    points = np.concatenate([_corners(a, a.centre), _corners(b, a.centre)], 1)
    height = np.maximum(a.top, b.top) - np.minimum(a.bottom, b.bottom)
    if mode == "giou":
        hull = _hull_area(points) * height
        return _ratio(hull - (a.size() + b.size()) / (1 + iou), hull)
    distance = ((b.centre - a.centre) ** 2).sum(1) + (b.top + b.bottom - a.top - a.bottom) ** 2 / 4
    return _ratio(distance, (np.ptp(points, axis=1) ** 2).sum(1) + volume * height**2)


def _paired(a: ArrayLike, b: ArrayLike, aligned: bool) -> tuple[np.ndarray, np.ndarray]:
    a, b = widened(a), widened(b)
    return (a, b) if aligned else (a[..., :, None, :], b[..., None, :, :])


@np.errstate(invalid="ignore")
def exact_overlap(
    a_rows: ArrayLike,
    b_rows: ArrayLike,
    box_format: str,
    *,
    mode: str = "overlap",
    aligned: bool = False,
    **conventions: Any,
) -> np.ndarray:
    """What the overlap calls should return, as float64. The boxes are tensors or arrays.

    `conventions` are clockwise, degrees, z_origin, and volume=True for the 3-D calls.
    """
    a, b = (as_solids(boxes, box_format, **conventions) for boxes in _paired(a_rows, b_rows, aligned))
    reach = (np.hypot(*np.moveaxis(a.sides, -1, 0)) + np.hypot(*np.moveaxis(b.sides, -1, 0))) / 2
    finite = a.is_finite() & b.is_finite()
    near = finite & (a.size() > 0) & (b.size() > 0)
    for axis in (0, 1):
        near &= np.abs(a.centre[..., axis] - b.centre[..., axis]) <= reach
    result = np.where(finite, WIDE(0), np.nan)
    if near.any():
        result[near] = _shared_ratio(a.take(near), b.take(near), mode)
    if mode in ("giou", "diou"):
        volume = conventions.get("volume", False)
        result[finite] -= _penalty(a.take(finite), b.take(finite), result[finite], mode, volume)
    return result.astype(np.float64)


def relative_gap(a_rows: ArrayLike, b_rows: ArrayLike, box_format: str, **conventions: Any) -> np.ndarray:
    """For aligned footprints: the widest gap along one of their axes, over their longest side."""
    a, b = (as_solids(widened(boxes), box_format, **conventions) for boxes in (a_rows, b_rows))
    gaps = []
    for axis in (*_axes(a), *_axes(b)):
        of_a, of_b = ((_corners(boxes, a.centre) * axis[:, None]).sum(-1) for boxes in (a, b))
        gaps += [of_b.min(1) - of_a.max(1), of_a.min(1) - of_b.max(1)]
    return (np.max(gaps, 0) / np.maximum(a.sides, b.sides).max(1)).astype(np.float64)


def iou_tolerance(a: ArrayLike, b: ArrayLike, box_format: str, *, aligned: bool = False) -> np.ndarray:
    """The promised float32 accuracy of each pair's IoU: 3e-6 + 3e-7 * the larger aspect ratio."""
    aspects = []
    for boxes in _paired(a, b, aligned):
        sides = as_solids(boxes, box_format).sides
        short, long = sides.min(-1), sides.max(-1)
        aspects.append(np.divide(long, short, out=np.ones_like(long), where=short > 0))
    return (3e-6 + 3e-7 * np.maximum(*aspects)).astype(np.float64)


def greedy_nms(
    iou: np.ndarray, scores: ArrayLike, iou_threshold: float, labels: ArrayLike | None = None
) -> list[int]:
    """The indices that NMS keeps, by the plain loop over a full IoU matrix. NaN scores come first."""
    scores = np.asarray(scores, np.float64)
    labels = np.zeros(len(scores)) if labels is None else np.asarray(labels)
    kept: list[int] = []
    for box in np.lexsort([-scores, ~np.isnan(scores)]):
        if not np.any((iou[kept, box] > iou_threshold) & (labels[kept] == labels[box])):
            kept.append(int(box))
    return kept

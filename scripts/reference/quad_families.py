"""Seeded pairs of quadrilaterals: the hard families of boxes, and shapes that no box has."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import ArrayLike
from torch import Tensor

from reference.box_families import FAMILIES, family_pairs

Pair = tuple[np.ndarray, np.ndarray]
Maker = Callable[[Generator, int], np.ndarray]


def corners_of(xywhr: ArrayLike) -> np.ndarray:
    """Boxes as float64 corners [..., 4, 2]."""
    boxes = np.asarray(xywhr, np.float64)
    local = boxes[..., None, 2] * [0.5, -0.5, -0.5, 0.5] + 1j * boxes[..., None, 3] * [0.5, 0.5, -0.5, -0.5]
    return _plane(local * np.exp(1j * boxes[..., None, 4])) + boxes[..., None, :2]


def as_rows(corners: np.ndarray, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.tensor(corners, dtype=dtype).flatten(-2)


def _plane(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], -1)


def _placed(rng: Generator, points: np.ndarray) -> np.ndarray:
    """Complex corners, turned and moved a little."""
    turn, shift = np.exp(2j * math.pi * rng.random((len(points), 1))), rng.normal(0, 0.7, (len(points), 1, 2))
    return _plane(points * turn) + shift


def _stars(rng: Generator, count: int) -> np.ndarray:
    """One corner in each quadrant. About a third are not convex."""
    angles = (np.arange(4) + rng.uniform(0.02, 0.98, (count, 4))) * math.pi / 2
    return rng.uniform(0.2, 3, (count, 4)) * np.exp(1j * angles)


def _darts(rng: Generator, count: int) -> np.ndarray:
    """The notch is at the origin, and opens to the left."""
    wings = -rng.uniform(1, 3, (2, count)) + 1j * rng.uniform(1, 3, (2, count))
    return np.stack([np.zeros(count), wings[0], 10 ** rng.uniform(-2, 0.5, count), wings[1].conj()], 1)


def _triangles(rng: Generator, count: int) -> np.ndarray:
    """The last corner repeats the first, or lies on the edge that leads to it."""
    points = _stars(rng, count)
    points[:, 3] = points[:, 0] + rng.choice([0, 0.5], count) * (points[:, 2] - points[:, 0])
    return points


def _both(first: Maker, second: Maker) -> Callable[[Generator, int], Pair]:
    return lambda rng, count: (_placed(rng, first(rng, count)), _placed(rng, second(rng, count)))


def _together(rng: Generator, first: np.ndarray, second: np.ndarray) -> Pair:
    both = _placed(rng, np.concatenate([first, second], 1))
    return both[:, :4], both[:, 4:]


def _same_darts(rng: Generator, count: int) -> Pair:
    darts = _darts(rng, count)
    return _together(rng, darts, darts)


def _in_the_notch(rng: Generator, count: int) -> Pair:
    return _together(rng, _darts(rng, count), 0.05 * _stars(rng, count) - 1)


def _stacked_darts(rng: Generator, count: int) -> Pair:
    darts = _darts(rng, count)
    return _together(rng, darts, darts - darts[:, 2:3] - 0.01)


def _across_a_line(rng: Generator, count: int) -> Pair:
    left, right = _stars(rng, count), _stars(rng, count) * 10 ** rng.uniform(-2, 2, (count, 1))
    gap = left.real.max(1) - right.real.min(1) + 1e-3
    return _together(rng, left, right + gap[:, None])


# These are apart, although their upright bounds often meet.
APART = {"in_the_notch": _in_the_notch, "stacked_darts": _stacked_darts, "across_a_line": _across_a_line}
QUAD_FAMILIES = {
    "stars": _both(_stars, _stars),
    "darts": _both(_darts, _darts),
    "darts_and_stars": _both(_darts, _stars),
    "triangles": _both(_triangles, _triangles),
    "same_darts": _same_darts,
    **APART,
}
ALL_FAMILIES = (*QUAD_FAMILIES, *FAMILIES)


def quad_pairs(
    name: str, count: int, seed: int = 0, dtype: torch.dtype = torch.float32
) -> tuple[Tensor, ...]:
    """Two tensors [count, 8] whose rows pair up. Each row starts at any corner, and runs either way."""
    rng = np.random.default_rng(seed)
    if name in QUAD_FAMILIES:
        pair = QUAD_FAMILIES[name](rng, count)
    else:
        a, b = family_pairs(name, count, seed=seed, dtype=torch.float64)
        pair = corners_of(a), corners_of(b)
    orders = (rng.integers(0, 4, (2, count, 1)) + rng.choice([-1, 1], (2, count, 1)) * np.arange(4)) % 4
    return tuple(
        as_rows(np.take_along_axis(corners, order[..., None], 1), dtype)
        for corners, order in zip(pair, orders, strict=True)
    )


def scattered_quads(count: int, side: float, seed: int = 0) -> Tensor:
    """Quadrilaterals of about the size of cars, convex or not, with their centres in a square."""
    rng = np.random.default_rng(seed)
    return as_rows(_plane(_stars(rng, count)) + rng.uniform(0, side, (count, 1, 2)))


def skewed(boxes: Tensor, seed: int = 0) -> Tensor:
    """`xywhr` cars as convex quadrilaterals: each corner is moved by up to 0.2 along each axis."""
    corners = corners_of(boxes)
    return as_rows(corners + np.random.default_rng(seed).uniform(-0.2, 0.2, corners.shape))

"""Seeded pairs of boxes in the arrangements that break polygon-based IoU code."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

Pairs = tuple[np.ndarray, ...]  # the first and the second box of each pair
Family = Callable[[np.random.Generator, np.ndarray], Pairs]

FORMATS = ("xyxyr", "xywhr", "xyzxyzr", "xyzwhdr")
REPORTED_CASES = json.loads(Path(__file__).with_name("reported_boxes.json").read_text())["cases"]


def _cars(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.uniform([-20, -20, 3.5, 1.5, -math.pi], [20, 20, 5, 2, math.pi], (count, 5))


def _jittered(rng: np.random.Generator, boxes: np.ndarray) -> np.ndarray:
    return boxes + rng.normal(0, [0.5, 0.5, 0.2, 0.1, 0.15], boxes.shape)


def _slid(boxes: np.ndarray, along: float | np.ndarray, across: float | np.ndarray) -> np.ndarray:
    """Moved by these shares of their own length and width."""
    along, across = along * boxes[:, 2], across * boxes[:, 3]
    cos, sin = np.cos(boxes[:, 4]), np.sin(boxes[:, 4])
    moved = boxes.copy()
    moved[:, 0] += along * cos - across * sin
    moved[:, 1] += along * sin + across * cos
    return moved


def _turned(boxes: np.ndarray, angle: float | np.ndarray) -> np.ndarray:
    return boxes + np.multiply.outer(angle, [0, 0, 0, 0, 1])


def _thin(rng: np.random.Generator, a: np.ndarray) -> Pairs:
    a = a * [1, 1, 1, 0, 1]
    a[:, 3] = a[:, 2] / 1000
    return a, _turned(_slid(a, *rng.uniform(-0.7, 0.7, (2, len(a)))), _tiny_angles(rng, len(a), -6, 0))


def _tiny_angles(rng: np.random.Generator, count: int, low: float = -8, high: float = -2) -> np.ndarray:
    return rng.choice([-1, 1], count) * 10 ** rng.uniform(low, high, count)


def _axis_aligned(rng: np.random.Generator, a: np.ndarray) -> Pairs:
    grid = rng.integers([0, 0, 1, 1, -4], [4, 4, 5, 5, 5], (2, len(a), 5))
    return tuple(grid * [1, 1, 1, 1, math.pi / 2])


def _zero_size(rng: np.random.Generator, a: np.ndarray) -> Pairs:
    shrink = np.ones((2, len(a), 5))
    shrink[rng.integers(0, 2, len(a)), np.arange(len(a)), rng.integers(2, 4, len(a))] = 0
    shrink[..., 2:4] *= rng.integers(0, 2, (2, len(a), 2))
    return a * shrink[0], a * shrink[1]


def _changed_alike(scale: float = 1.0, shift: float = 0.0) -> Family:
    def family(rng: np.random.Generator, a: np.ndarray) -> Pairs:
        factor = [scale, scale, scale, scale, 1]
        offset = [shift, shift, 0, 0, 0]
        return a * factor + offset, _jittered(rng, a) * factor + offset

    return family


def _many_turns(rng: np.random.Generator, a: np.ndarray) -> Pairs:
    return tuple(_turned(boxes, rng.uniform(-996, 996, len(a))) for boxes in (a, _jittered(rng, a)))


FAMILIES: dict[str, Family] = {
    "jittered": _changed_alike(),
    "crossing": lambda rng, a: (a * [0.1, 0.1, 1, 1, 1], _cars(rng, len(a)) * [0.1, 0.1, 1, 1, 1]),
    "identical": lambda rng, a: (a, a),
    "turned_90": lambda rng, a: (a, _turned(a, math.pi / 2)),
    "turned_90_sides_swapped": lambda rng, a: (a, _turned(a[:, [0, 1, 3, 2, 4]], math.pi / 2)),
    "turned_180": lambda rng, a: (a, _turned(a, math.pi)),
    "slid": lambda rng, a: (a, _slid(a, rng.uniform(-1, 1, len(a)), 0)),
    "touching": lambda rng, a: (a, _slid(a, rng.choice([-1, 0, 0.5, 1], len(a)), 1)),
    "nearly_parallel": lambda rng, a: (a, _turned(a, _tiny_angles(rng, len(a)))),
    "nested": lambda rng, a: (a, _turned(a * [1, 1, 0.2, 0.2, 1], rng.uniform(0, 3, len(a)))),
    "nested_on_an_edge": lambda rng, a: (_slid(a, 0.25, 0) * [1, 1, 0.5, 1, 1], a),
    "axis_aligned": _axis_aligned,
    "thin": _thin,
    "far": _changed_alike(shift=1e5),
    "normalised": _changed_alike(scale=0.02, shift=0.5),
    "tiny": _changed_alike(scale=1e-9),
    "huge": _changed_alike(scale=2e8),
    "many_turns": _many_turns,
    "negative_sides": lambda rng, a: (a * [1, 1, -1, 1, 1], _jittered(rng, a) * [1, 1, -1, -1, 1]),
    "zero_size": _zero_size,
}


def in_format(boxes: ArrayLike, box_format: str, seed: int = 0, dtype: torch.dtype = torch.float32) -> Tensor:
    """`xywhr` boxes as a tensor in any format; the 3-D ones get heights in proportion to their length."""
    boxes = np.asarray(boxes, np.float64)
    centre, sides, angle = boxes[..., :2], boxes[..., 2:4], boxes[..., 4:]
    if box_format in ("xyzxyzr", "xyzwhdr"):
        rng = np.random.default_rng(seed)
        centre = np.concatenate([centre, sides[..., :1] * rng.uniform(-0.2, 0.2, angle.shape)], -1)
        sides = np.concatenate([sides, sides[..., :1] * rng.uniform(0.3, 0.5, angle.shape)], -1)
    columns = [centre - sides / 2, centre + sides / 2] if "w" not in box_format else [centre, sides]
    return torch.tensor(np.concatenate([*columns, angle], -1), dtype=dtype)


def family_pairs(
    name: str, count: int, box_format: str = "xywhr", seed: int = 0, dtype: torch.dtype = torch.float32
) -> tuple[Tensor, Tensor]:
    """Two tensors of `count` boxes whose rows pair up as the family says."""
    rng = np.random.default_rng(seed)
    a, b = FAMILIES[name](rng, _cars(rng, count))
    return in_format(a, box_format, seed, dtype), in_format(b, box_format, seed + 1, dtype)


def pairs_of(
    families: Iterable[str], count: int, box_format: str, dtype: torch.dtype = torch.float32
) -> Iterator[Tensor]:
    pairs = [family_pairs(name, count, box_format, seed, dtype) for seed, name in enumerate(families)]
    return (torch.cat(boxes) for boxes in zip(*pairs, strict=True))


def all_family_pairs(
    count: int, box_format: str = "xywhr", dtype: torch.dtype = torch.float32
) -> tuple[Tensor, Tensor, np.ndarray]:
    """`count` pairs of each family in one list, and each pair's family."""
    a, b = pairs_of(FAMILIES, count, box_format, dtype)
    return a, b, np.repeat(list(FAMILIES), count)


def barely_apart(count: int, least: float, most: float, seed: int = 0) -> Pairs:
    """Pairs of `xywhr` boxes of any aspect, with a gap of `least` to `most` times their longest side.

    Half of them are parallel, or nearly so.
    """
    rng = np.random.default_rng(seed)
    a, b = (_cars(rng, count) * [0, 0, 1, 1, 1] for _ in range(2))
    for boxes in (a, b):
        boxes[:, 2:4] *= 10 ** -(rng.uniform(0, 3, (count, 2)) * rng.integers(0, 2, (count, 2)))
    turn = np.where(rng.random(count) < 0.5, b[:, 4], _tiny_angles(rng, count, -10))
    b[:, 4] = a[:, 4] + turn
    # On a's axes, b's lowest corner lies the gap above some point of a's top side, or a little past its end.
    along, across = b[:, 2] / 2 * np.exp(1j * turn), b[:, 3] / 2 * 1j * np.exp(1j * turn)
    to_centre = along * np.sign(along.imag) + across * np.sign(across.imag)
    gap = np.maximum(a, b)[:, 2:4].max(1) * np.exp(rng.uniform(math.log(least), math.log(most), count))
    corner = a[:, 2] * rng.uniform(-0.6, 0.6, count) + 1j * (a[:, 3] / 2 + gap)
    centre = (corner + to_centre) * np.exp(1j * a[:, 4])
    b[:, 0], b[:, 1] = centre.real, centre.imag
    return a, b


def crowds_and_strays(count: int, seed: int = 0, box_format: str = "xywhr") -> Tensor:
    """Cars in runs of 100 that are by turns piled up and scattered, so that culling keeps some runs whole."""
    boxes = _cars(np.random.default_rng(seed), count)
    boxes[np.arange(count) // 100 % 2 == 0, :2] *= 0.05
    return in_format(boxes, box_format, seed)


def extreme_boxes(count: int, columns: int, seed: int = 0) -> Tensor:
    """Values of either sign and any size, with many zeros and repeats; areas and volumes stay finite."""
    rng = np.random.default_rng(seed)
    exponents = rng.choice([-44, -38, -20, -10, -3, 0, 0, 0, 4, 11], (count, 1)) + rng.uniform(
        -1, 1, (count, columns)
    )
    values = rng.choice([-1, 0, 1, 1], (count, columns)) * 10**exponents
    values[:, -1] *= 10.0 ** rng.choice([0, 0, 6, 25], count)
    return torch.tensor(values[rng.integers(0, count, count)], dtype=torch.float32)

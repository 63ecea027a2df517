"""How far a box call's result is from exact geometry, for both benchmark tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shapely
import torch
from torch import Tensor

from reference.box_oracle import exact_overlap, greedy_nms
from reference.quad_families import corners_of

CAR_TOLERANCE = 4e-6  # 3e-6 + 3e-7 * aspect


def spread_rows(work: int, affordable: int) -> slice:
    """The oracles are slow, so they check evenly spread rows of a large result. The step is odd."""
    return slice(None, None, work // affordable | 1)


def overlap_error(
    oracle: Callable[..., np.ndarray], a: Tensor, b: Tensor, aligned: bool, checked_pairs: int
) -> Callable[[Any], float]:
    rows = spread_rows(len(a) * (1 if aligned else len(b)), checked_pairs)
    exact = oracle(a[rows], b[rows] if aligned else b, aligned=aligned)
    return lambda result: np.abs(np.asarray(result)[rows] - exact).max()


def iou_error(
    a: Tensor, b: Tensor, box_format: str = "xywhr", aligned: bool = False, volume: bool = False
) -> Callable[[Any], float]:
    oracle = partial(exact_overlap, box_format=box_format, mode="iou", volume=volume)
    return overlap_error(oracle, a, b, aligned, 100_000)


def nms_error(boxes: Tensor, scores: Tensor, threshold: float) -> Callable[[Any], float]:
    """The number of boxes wrongly kept or dropped."""
    iou = np.concatenate(
        [exact_overlap(part, boxes, "xywhr", mode="iou") for part in torch.split(boxes, 128)]
    )
    expected = set(greedy_nms(iou, scores, threshold))
    return lambda kept: len(expected ^ set(kept.tolist()))


def match_error(a: Tensor, b: Tensor, iou: Tensor) -> Callable[[Any], float]:
    """Against `max` over the same backend's matrix `iou`, and that against exact geometry."""
    expected, matrix_error = (*iou.max(1), *iou.max(0)), iou_error(a, b)(iou)

    def error(found: tuple[Tensor, ...]) -> float:
        differences = [(got - wanted).abs().max().item() for got, wanted in zip(found, expected, strict=True)]
        return np.max([matrix_error, *differences])

    return error


def polygons(boxes: Tensor) -> Any:
    """`xywhr` boxes for shapely."""
    return shapely.polygons(corners_of(boxes))


def pairs_error(a: Tensor, b: Tensor) -> Callable[[Any], float]:
    """The worst error of the IoU on evenly spread rows, where a pair that is not listed counts as 0."""
    step = spread_rows(len(a), 2000).step
    rows, columns = torch.from_numpy(shapely.STRtree(polygons(b)).query(polygons(a[::step])))
    exact = exact_overlap(a[::step][rows], b[columns], "xywhr", mode="iou", aligned=True)

    def error(pairs: tuple[Tensor, Tensor, Tensor]) -> float:
        a_index, b_index, values = pairs
        if not ((a_index * len(b) + b_index).diff() > 0).all():
            return np.inf
        some = a_index % step == 0
        keys = torch.cat([rows * step * len(b) + columns, (a_index * len(b) + b_index)[some]])
        differences = np.concatenate([exact, -values[some].double().numpy()])
        return np.abs(np.bincount(np.unique(keys, return_inverse=True)[1], differences)).max()

    return error

"""overlapping_pairs, beside shapely's STRtree, our own matching, and a smaller scene of the same density."""

from functools import partial

import numpy as np
import shapely
from torch import Tensor

import cannery
from benchmarks.box_errors import CAR_TOLERANCE, match_error, pairs_error, polygons
from benchmarks.cpu._measure import Comparison, Contender
from reference import workloads


def our_pairs(name: str, a: Tensor, b: Tensor, units: int = 1) -> Contender:
    return Contender(name, partial(cannery.overlapping_pairs, a, b, "xywhr"), pairs_error(a, b), units)


def town() -> Comparison:
    """The peer's polygons and tree are ready, and it only finds the pairs whose upright bounds meet."""
    boxes = workloads.cars(137_000, 1180)
    shapes = polygons(boxes)
    tree = shapely.STRtree(shapes)
    ours = our_pairs("cannery", boxes, boxes)

    def missed_pairs(candidates: np.ndarray) -> float:
        a_index, b_index, _ = ours.call()
        return len(np.setdiff1d(a_index * len(boxes) + b_index, candidates[0] * len(boxes) + candidates[1]))

    peer = Contender("STRtree.query", partial(tree.query, shapes), missed_pairs)
    return Comparison(ours, [peer], "call", CAR_TOLERANCE, 2)


def anchors() -> Comparison:
    a, b = workloads.anchors()
    error = match_error(a, b, cannery.boxes_iou_bev(a, b, "xywhr"))
    peer = Contender("our matching", partial(cannery.match_boxes, a, b, "xywhr"), error)
    return Comparison(our_pairs("cannery", a, b), [peer], "call", CAR_TOLERANCE)


def million() -> Comparison:
    many, few = workloads.cars(1_000_000, 3188), workloads.cars(137_000, 1180)
    peer = our_pairs("cannery, town", few, few, len(few))
    return Comparison(our_pairs("cannery", many, many, len(many)), [peer], "box", CAR_TOLERANCE, 1 / 2)


ROWS = {"pairs town": town, "pairs anchors": anchors, "pairs million": million}

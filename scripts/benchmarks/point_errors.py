"""How many answers of the point calls are wrong, for both benchmark tables."""

from collections.abc import Callable

from torch import Tensor

from benchmarks.box_errors import spread_rows
from reference.point_oracle import excess, wrong_locations, wrong_pairs
from reference.point_workloads import Scene

CHECKED_PAIRS = 2_000_000


def point_error(scene: Scene) -> Callable[[Tensor], float]:
    """Takes a matrix [P, N] or the boxes' indices [P]."""
    points, boxes, box_format = scene
    some = spread_rows(len(points) * len(boxes), CHECKED_PAIRS)
    exact = excess(points[some], boxes, box_format)

    def error(result: Tensor) -> float:
        if result.dim() == 1:
            return wrong_locations(result[some], exact)
        return wrong_pairs(result[some].bool(), exact)

    return error

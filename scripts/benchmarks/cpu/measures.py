"""GIoU and DIoU beside our IoU, and the IoU of quadrilaterals beside shapely."""

from functools import partial

import numpy as np
import shapely
from torch import Tensor

from benchmarks import measure_contenders as contenders
from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.cpu.boxes import our_iou

SHAPELY_ROWS = 10  # Without a tree, shapely runs on so many rows. Each pair costs it the same.


def penalised(mode: str, name: str) -> Comparison:
    (a, b), aligned = contenders.WORKLOADS[name](), name == "aligned"
    iou = our_iou("our IoU", a, b, aligned=aligned)
    ours = Contender("cannery", *contenders.penalised_iou(a, b, mode, aligned), iou.units)
    return Comparison(
        ours, [iou], "pair", contenders.PENALISED_TOLERANCE, 1 / contenders.MOST_TIMES_IOU[mode]
    )


def polygons(rows: Tensor) -> np.ndarray:
    return shapely.polygons(rows.view(-1, 4, 2).double().numpy())


def shapely_iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    shared = shapely.area(shapely.intersection(a, b))
    return shared / (shapely.area(a) + shapely.area(b) - shared)


def iou_by_tree(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    rows, columns = shapely.STRtree(b).query(a, predicate="intersects")
    iou = np.zeros((len(a), len(b)), np.float32)
    iou[rows, columns] = shapely_iou(a[rows], b[columns])
    return iou


def quadrilaterals(name: str, target: float) -> Comparison:
    """shapely is not charged for making its polygons."""
    a, b = contenders.quads(name)
    ours = Contender("cannery", *contenders.quad_iou(a, b), len(a) * len(b))
    if name == "dense":
        some = a[:SHAPELY_ROWS]
        call = partial(shapely_iou, polygons(some)[:, None], polygons(b))
        peer = Contender("shapely", call, contenders.quad_iou(some, b)[1], len(some) * len(b))
    else:
        peer = Contender(
            "shapely STRtree", partial(iou_by_tree, polygons(a), polygons(b)), ours.error, ours.units
        )
    return Comparison(ours, [peer], "pair", contenders.QUAD_TOLERANCE, target)


ROWS = {
    **{
        f"{mode} {name}": partial(penalised, mode, name)
        for mode in contenders.MOST_TIMES_IOU
        for name in contenders.WORKLOADS
    },
    "quadrilaterals dense": partial(quadrilaterals, "dense", 30),
    "quadrilaterals scene": partial(quadrilaterals, "scene", 10),
}

"""Points in boxes, beside mmcv where it is installed, and beside our own IoU."""

import importlib
import importlib.util
from collections.abc import Callable
from functools import partial

from torch import Tensor

import cannery
from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.cpu.boxes import our_iou
from benchmarks.point_errors import point_error
from reference import point_workloads, workloads
from reference.point_workloads import SCENES, Scene

CALLS = {"inside": cannery.points_in_boxes, "locate": cannery.locate_points}


def ours(call: Callable[..., Tensor], scene: Scene, name: str = "cannery", by_pair: bool = True) -> Contender:
    points, boxes, _ = scene
    units = len(points) * (len(boxes) if by_pair else 1)
    return Contender(name, partial(call, *scene), point_error(scene), units)


def beside_mmcv(call: Callable[..., Tensor], make_scene: Callable[[], Scene]) -> Comparison | None:
    """mmcv has only the matrix on the CPU. Finding the first box of each row would come on top."""
    if importlib.util.find_spec("mmcv") is None:
        return None
    scene = make_scene()
    own = ours(call, scene)
    theirs = partial(
        importlib.import_module("mmcv.ops").points_in_boxes_cpu, *point_workloads.as_volumes(scene, "bottom")
    )
    peer = Contender("mmcv", theirs, lambda inside: own.error(inside[0]), own.units)
    return Comparison(own, [peer], "pair", 0, 30)


def beside_iou(call: Callable[..., Tensor], make_scene: Callable[[], Scene]) -> Comparison:
    return Comparison(
        ours(call, make_scene()), [our_iou("our iou anchors", *workloads.anchors())], "pair", 0, 1
    )


def city() -> Comparison:
    """The same density of points and of boxes, in a tenth of the area."""
    locate = partial(ours, cannery.locate_points, by_pair=False)
    tenth = locate(point_workloads.lidar(200_000, 100, 200 / 10**0.5), "a tenth of it")
    return Comparison(locate(point_workloads.city()), [tenth], "point", 0, 1 / 2)


ROWS = {
    **{
        f"{verb} {name}{suffix}": partial(compare, call, scene)
        for suffix, compare in (("", beside_mmcv), (", beside IoU", beside_iou))
        for verb, call in CALLS.items()
        for name, scene in SCENES.items()
    },
    "locate city": city,
}

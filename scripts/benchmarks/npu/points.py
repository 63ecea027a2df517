"""Points in boxes, beside the vendor's kernels."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

import cannery
from benchmarks import vendor
from benchmarks.npu._measure import Comparison, Contender
from benchmarks.point_errors import point_error
from reference import point_workloads
from reference.point_workloads import SCENES, Scene

SLICE_POINTS = 48 * 128  # The vendor's kernels run on so many points. Each point costs them the same.


def vendor_peer(locates: bool, scene: Scene) -> Contender:
    """Its Python call refuses to locate points in more than 200 boxes, but its kernel takes them."""
    points, boxes, box_format = scene
    name, op_type = ("points_in_box", "PointsInBox") if locates else ("points_in_box_all", "PointsInBoxAll")
    operator = vendor.driving_sdk(name, op_type)
    some = (points[:: len(points) // SLICE_POINTS][:SLICE_POINTS], boxes, box_format)
    their_points, their_boxes = point_workloads.as_volumes(some, "center" if locates else "bottom")

    def call(count: int = SLICE_POINTS) -> Tensor:
        out = torch.empty(1, count, *([] if locates else [len(boxes)]), dtype=torch.int32)
        return operator(their_boxes.mT, their_points[:, :count], outputs=[out])[0][0]

    share = SLICE_POINTS / len(points)
    smaller = (partial(call, SLICE_POINTS // 2), share / 2)
    return Contender(name, call, point_error(some), share, smaller, operator)


def beside_vendor(call: Callable[..., Tensor], make_scene: Callable[[], Scene]) -> Comparison:
    scene = make_scene()
    ours = Contender("cannery", partial(call, *scene), point_error(scene))
    peer = vendor_peer(call is cannery.locate_points, scene)
    return Comparison(ours, [peer], len(scene[0]) * len(scene[1]), "pair", 0, 5)


def city() -> Comparison:
    """The peer has the same density of points and of boxes, in a tenth of the area."""
    whole, tenth = point_workloads.city(), point_workloads.lidar(200_000, 100, 200 / 10**0.5)
    ours = Contender("cannery", partial(cannery.locate_points, *whole), point_error(whole))
    peer = Contender("cannery", partial(cannery.locate_points, *tenth), point_error(tenth), 0.1)
    return Comparison(ours, [peer], len(whole[0]), "point", 0, 1 / 2)


ROWS = {
    **{
        f"{verb} {name}": partial(beside_vendor, call, scene)
        for verb, call in (("inside", cannery.points_in_boxes), ("locate", cannery.locate_points))
        for name, scene in SCENES.items()
    },
    "locate city": city,
}

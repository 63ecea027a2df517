"""Overlap, matching and NMS of rotated boxes, beside powerboxes and our own plain IoU."""

from functools import partial

import numpy as np
import powerboxes
import torch
from torch import Tensor

import cannery
from benchmarks.box_errors import CAR_TOLERANCE, iou_error, match_error, nms_error
from benchmarks.cpu._measure import Comparison, Contender
from reference import workloads


def for_powerboxes(boxes: Tensor) -> np.ndarray:
    """`xywhr` in float64 and degrees."""
    converted = (boxes[:, [0, 1, 3, 4, 6]] if boxes.shape[1] == 7 else boxes).double().numpy()
    converted[:, 4] = np.degrees(converted[:, 4])
    return converted


def our_iou(name: str, a: Tensor, b: Tensor, box_format: str = "xywhr", aligned: bool = False) -> Contender:
    call = partial(cannery.boxes_iou_bev, a, b, box_format, aligned=aligned)
    error = iou_error(a, b, box_format, aligned=aligned)
    return Contender(name, call, error, len(a) * (1 if aligned else len(b)))


def pairwise(name: str, target: float) -> Comparison:
    a, b = workloads.PAIRWISE[name]()
    ours = our_iou("cannery", a, b)
    call = partial(powerboxes.rotated_iou_distance, for_powerboxes(a), for_powerboxes(b))
    peer = Contender("powerboxes", call, lambda distance: ours.error(1 - distance), ours.units)
    return Comparison(ours, [peer], "pair", CAR_TOLERANCE, target)


def aligned() -> Comparison:
    ours = our_iou("cannery", *workloads.aligned(), aligned=True)
    return Comparison(ours, [our_iou("our dense", *workloads.dense())], "pair", CAR_TOLERANCE, 1 / 3)


def tracks() -> Comparison | None:
    frames = workloads.tracks()
    if not frames:
        return None
    checks = [iou_error(a, b, "xyzwhdr") for a, b in frames]
    converted = [(for_powerboxes(a), for_powerboxes(b)) for a, b in frames]

    def error(results: list) -> float:
        return np.max([check(iou) for check, iou in zip(checks, results, strict=True)])

    ours = Contender("cannery", lambda: [cannery.boxes_iou_bev(a, b) for a, b in frames], error, len(frames))
    peer = Contender(
        "powerboxes",
        lambda: [powerboxes.rotated_iou_distance(a, b) for a, b in converted],
        lambda distances: error([1 - distance for distance in distances]),
        len(frames),
    )
    return Comparison(ours, [peer], "call", CAR_TOLERANCE, 1.5)


def overhead() -> Comparison:
    """What a call costs before any work, beside one of torch's own on the same tensors."""
    a, b = (boxes[:10].clone() for boxes in workloads.small())
    ours = Contender("cannery", partial(cannery.boxes_iou_bev, a, b, "xywhr"), iou_error(a, b))
    exact = (a.double().square() + b.double().square()).sqrt()
    peer = Contender(
        "torch.hypot", partial(torch.hypot, a, b), lambda result: float((result / exact - 1).abs().max())
    )
    return Comparison(ours, [peer], "call", CAR_TOLERANCE, 1 / 4)


def volumes(name: str) -> Comparison:
    a, b = (workloads.with_heights(boxes, seed) for seed, boxes in enumerate(workloads.PAIRWISE[name]()))
    footprints = our_iou("our BEV", a, b, "xyzwhdr")
    error = iou_error(a, b, "xyzwhdr", volume=True)
    ours = Contender("cannery", partial(cannery.boxes_iou_3d, a, b), error, footprints.units)
    return Comparison(ours, [footprints], "pair", CAR_TOLERANCE, 1 / 1.2)


def matching(name: str) -> Comparison:
    a, b = workloads.PAIRWISE[name]()
    matrix = our_iou("our matrix", a, b)
    error = match_error(a, b, matrix.call())
    ours = Contender("cannery", partial(cannery.match_boxes, a, b, "xywhr"), error, matrix.units)
    return Comparison(ours, [matrix], "pair", CAR_TOLERANCE, 1)


def nms(name: str) -> Comparison:
    detections, threshold = workloads.NMS[name]
    boxes, scores = detections()
    error = nms_error(boxes, scores, threshold)
    ours = Contender("cannery", partial(cannery.nms_rotated, boxes, scores, threshold, "xywhr"), error)
    arguments = for_powerboxes(boxes), scores.double().numpy(), threshold, 0.0
    peers = [
        Contender("powerboxes", partial(powerboxes.rotated_nms, *arguments), error),
        Contender("powerboxes R-tree", partial(powerboxes.rtree_rotated_nms, *arguments), error),
    ]
    return Comparison(ours, peers, "call", 0, 3)


def simulated() -> Comparison:
    """How long the simulator itself takes, with every check on."""
    backend = our_iou("our CPU backend", *workloads.dense())

    def call() -> Tensor:
        with cannery.simulate():
            return backend.call()

    ours = Contender("cannery", call, backend.error, backend.units)
    return Comparison(ours, [backend], "pair", CAR_TOLERANCE, 1 / 1000)


TARGETS = {"dense": 40, "scene": 3, "anchors": 10, "anchors-t": 10, "small": 1}

ROWS = {
    **{f"iou {name}": partial(pairwise, name, target) for name, target in TARGETS.items()},
    "iou aligned": aligned,
    "iou tracks": tracks,
    "iou 10 x 10": overhead,
    "iou dense, on the simulator": simulated,
    **{f"3-D {name}": partial(volumes, name) for name in ("dense", "scene")},
    **{f"match {name}": partial(matching, name) for name in ("dense", "scene", "anchors", "anchors-t")},
    **{name: partial(nms, name) for name in workloads.NMS},
}

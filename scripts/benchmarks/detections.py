"""Batched, padded and large inputs of NMS and matching, with their checks, for both benchmark tables."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely
import torch
from torch import Tensor

import cannery
from reference import workloads
from reference.box_oracle import exact_overlap

CAR_REACH = 6  # No two cars overlap whose centres are further apart.


class Job(NamedTuple):
    call: Callable[[], Any]
    error: Callable[[Any], float]


def wrongly_decided(boxes: Tensor, scores: Tensor, threshold: float, kept: Tensor, max_keep: int = -1) -> int:
    """In the greedy result, and in no other, just the dropped cars overlap a kept one of higher score."""
    order = scores.argsort(descending=True, stable=True)
    boxes, kept_ranks = boxes[order], order.argsort()[kept].numpy()
    if (np.diff(kept_ranks) <= 0).any():
        return len(boxes)
    boxes = boxes[: kept_ranks[-1] + 1] if len(kept) == max_keep else boxes
    has_area = (boxes[:, 2] > 0).numpy()
    centres = np.where(has_area, shapely.points(boxes[:, :2].nan_to_num().numpy()), None)
    droppers, others = shapely.STRtree(centres).query(centres[kept_ranks], "dwithin", CAR_REACH)
    droppers = kept_ranks[droppers]
    droppers, others = droppers[droppers < others], others[droppers < others]
    iou = exact_overlap(boxes[droppers], boxes[others], "xywhr", mode="iou", aligned=True)
    ranks = np.arange(len(boxes))
    return int((np.isin(ranks, others[iou > threshold]) == np.isin(ranks, kept_ranks)).sum())


def scene_nms(count: int, padding: float | None = None) -> Job:
    """As dense as `nms scattered`. With `padding`, nine boxes in ten are rows of that value, of score 0."""
    boxes = workloads.cars(count, 100 * math.sqrt(count / 4096))
    scores = workloads.scattered_detections(count)[1]
    if padding is not None:
        boxes[count // 10 :], scores[count // 10 :] = padding, 0
    call = partial(cannery.nms_rotated, boxes, scores, 0.1, "xywhr")
    return Job(call, partial(wrongly_decided, boxes, scores, 0.1))


def batched_nms(images: int, count: int, threshold: float, max_keep: int) -> tuple[Job, Job]:
    """`nms_rotated_padded`, and a loop of `nms_rotated`. Each image crowds around 40 cars of its own."""
    crowds = [workloads.cars(40, 100, seed)[torch.arange(count) % 40] for seed in range(images)]
    boxes = workloads.jitter(torch.stack(crowds), scale=0.6)
    scores = workloads.scattered_detections(images * count)[1].view(images, count)

    def loop() -> list[Tensor]:
        each = zip(boxes, scores, strict=True)
        return [cannery.nms_rotated(*image, threshold, "xywhr", max_keep=max_keep) for image in each]

    def error(kept: list[Tensor]) -> float:
        return sum(wrongly_decided(boxes[i], scores[i], threshold, kept[i], max_keep) for i in range(images))

    def padded_error(result: tuple[Tensor, Tensor]) -> float:
        return error([row[:length] for row, length in zip(*result, strict=True)])

    padded = partial(cannery.nms_rotated_padded, boxes, scores, threshold, max_keep, "xywhr")
    return Job(padded, padded_error), Job(loop, error)


# CenterPoint's heads, and PV-RCNN's proposals.
BATCHES = {"24 x 500": (24, 500, 0.2, 83), "4 x 9000": (4, 9000, 0.8, 512)}
PADDINGS = {"zero": 0.0, "NaN": math.nan}


def nan_padded_matching(plain: Job) -> Job:
    """`anchors` with 60 NaN boxes after the cars. `plain` is the same without them."""
    anchors, cars = workloads.anchors()
    padded = torch.cat([cars, torch.full((60, 5), math.nan)])

    def error(found: tuple[Tensor, ...]) -> float:
        """The first box of the padding is every anchor's match, and the cars keep theirs."""
        a_best, a_index, b_best, b_index = found
        if not (a_best.isnan().all() and (a_index == len(cars)).all() and b_best[len(cars) :].isnan().all()):
            return math.inf
        return plain.error((*plain.call()[:2], b_best[: len(cars)], b_index[: len(cars)]))

    return Job(partial(cannery.match_boxes, anchors, padded, "xywhr"), error)

"""mmcv's overlap and IoU calls."""

from torch import Tensor

import cannery
from cannery.compat._arguments import first_columns
from cannery.compat._shared import iou_3d, overlap, quadrilateral_ratio, ratio, typed_like


def box_iou_rotated(
    bboxes1: Tensor, bboxes2: Tensor, mode: str = "iou", aligned: bool = False, clockwise: bool = True
) -> Tensor:
    a, b = first_columns("bboxes1", bboxes1, 5), first_columns("bboxes2", bboxes2, 5)
    return ratio(a, b, "xywhr", mode, aligned=aligned, clockwise=clockwise)


def box_iou_quadri(bboxes1: Tensor, bboxes2: Tensor, mode: str = "iou", aligned: bool = False) -> Tensor:
    a, b = first_columns("bboxes1", bboxes1, 8), first_columns("bboxes2", bboxes2, 8)
    return quadrilateral_ratio(a, b, mode, aligned)


def boxes_iou_bev(boxes_a: Tensor, boxes_b: Tensor) -> Tensor:
    """Boxes are xyxyr."""
    return ratio(first_columns("boxes_a", boxes_a, 5), first_columns("boxes_b", boxes_b, 5), "xyxyr", "iou")


def boxes_overlap_bev(boxes_a: Tensor, boxes_b: Tensor) -> Tensor:
    return typed_like(overlap(boxes_a, boxes_b, "xyzwhdr"), boxes_a)


def boxes_iou3d(boxes_a: Tensor, boxes_b: Tensor) -> Tensor:
    return typed_like(iou_3d(boxes_a, boxes_b), boxes_a)


def diff_iou_rotated_2d(box1: Tensor, box2: Tensor) -> Tensor:
    return typed_like(cannery.boxes_iou_bev(box1, box2, "xywhr", aligned=True), box1)


def diff_iou_rotated_3d(box3d1: Tensor, box3d2: Tensor) -> Tensor:
    a, b = first_columns("box3d1", box3d1, 7), first_columns("box3d2", box3d2, 7)
    return typed_like(cannery.boxes_iou_3d(a, b, "xyzwhdr", aligned=True), a)

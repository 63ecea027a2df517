"""In place of `mmcv.ops`."""

import torch

import cannery
from cannery._tensors import require_tensor
from cannery.compat import _shared

__all__ = [
    "box_iou_quadri",
    "box_iou_rotated",
    "boxes_iou3d",
    "boxes_overlap_bev",
    "diff_iou_rotated_2d",
    "diff_iou_rotated_3d",
    "nms3d",
    "nms3d_normal",
    "nms_rotated",
]


def box_iou_rotated(
    bboxes1: torch.Tensor,
    bboxes2: torch.Tensor,
    mode: str = "iou",
    aligned: bool = False,
    clockwise: bool = True,
) -> torch.Tensor:
    return _shared.typed_like(_shared.ratio(bboxes1, bboxes2, mode, aligned, clockwise), bboxes1)


def box_iou_quadri(
    bboxes1: torch.Tensor, bboxes2: torch.Tensor, mode: str = "iou", aligned: bool = False
) -> torch.Tensor:
    return _shared.typed_like(_shared.quadrilateral_ratio(bboxes1, bboxes2, mode, aligned), bboxes1)


def boxes_overlap_bev(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return _shared.typed_like(_shared.overlap(boxes_a, boxes_b, "xyzwhdr"), boxes_a)


@torch.no_grad()
def boxes_iou3d(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return _shared.typed_like(cannery.boxes_iou_3d(boxes_a, boxes_b, "xyzwhdr"), boxes_a)


def diff_iou_rotated_2d(box1: torch.Tensor, box2: torch.Tensor) -> torch.Tensor:
    return cannery.boxes_iou_bev(box1, box2, "xywhr", aligned=True)


def diff_iou_rotated_3d(box3d1: torch.Tensor, box3d2: torch.Tensor) -> torch.Tensor:
    return cannery.boxes_iou_3d(box3d1, box3d2, "xyzwhdr", aligned=True)


def nms_rotated(
    dets: torch.Tensor,
    scores: torch.Tensor,
    iou_threshold: float,
    labels: torch.Tensor | None = None,
    clockwise: bool = True,
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """The kept boxes with their scores as a sixth column, and their indices; (dets, None) for no boxes."""
    require_tensor("dets", dets)
    if dets.shape[:1] == (0,):
        return dets, None
    labels, clockwise = _shared.integer_labels("labels", labels), _shared.flag("clockwise", clockwise)
    keep = cannery.nms_rotated(dets, scores, iou_threshold, "xywhr", labels=labels, clockwise=clockwise)
    return torch.cat([dets[keep], scores[keep, None]], dim=1), keep


def nms3d(boxes: torch.Tensor, scores: torch.Tensor, iou_threshold: float) -> torch.Tensor:
    return cannery.nms_rotated(boxes, scores, iou_threshold, "xyzwhdr")


def nms3d_normal(boxes: torch.Tensor, scores: torch.Tensor, iou_threshold: float) -> torch.Tensor:
    """Headings are ignored."""
    return nms3d(_shared.unturned(boxes), scores, iou_threshold)

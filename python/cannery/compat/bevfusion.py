"""In place of BEVFusion's `mmdet3d.ops.iou3d`. Boxes are xyxyr, counter-clockwise."""

import torch

from cannery.compat import _arguments, _shared

__all__ = ["boxes_iou_bev", "boxes_overlap_bev_gpu", "iou3d_cuda", "nms_gpu", "nms_normal_gpu"]


def boxes_iou_bev(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return _shared.typed_like(
        _shared.overlap(boxes_a, boxes_b, "xyxyr", mode="iou", clockwise=False), boxes_a
    )


def boxes_overlap_bev_gpu(boxes_a: torch.Tensor, boxes_b: torch.Tensor, ans_overlap: torch.Tensor) -> int:
    """Writes into `ans_overlap` and returns 1."""
    overlap = _shared.overlap(boxes_a, boxes_b, "xyxyr", clockwise=False)
    return _arguments.write_into("ans_overlap", ans_overlap, overlap)


class iou3d_cuda:
    """The name under which the box classes reach the extension module."""

    boxes_overlap_bev_gpu = staticmethod(boxes_overlap_bev_gpu)


def nms_gpu(
    boxes: torch.Tensor,
    scores: torch.Tensor,
    thresh: float,
    pre_maxsize: int | None = None,
    post_max_size: int | None = None,
) -> torch.Tensor:
    return _shared.nms_of_best(
        boxes, scores, thresh, "xyxyr", pre_maxsize, max_keep=post_max_size, clockwise=False
    )


def nms_normal_gpu(boxes: torch.Tensor, scores: torch.Tensor, thresh: float) -> torch.Tensor:
    return nms_gpu(_arguments.unturned(boxes, 5), scores, thresh)

"""OpenPCDet's compiled module `iou3d_nms_cuda`. Its calls fill the caller's tensors."""

import torch
from torch import Tensor

import cannery
from cannery._tensors import require_tensor
from cannery.compat import _arguments, _shared


def boxes_overlap_bev_gpu(boxes_a: Tensor, boxes_b: Tensor, ans_overlap: Tensor) -> int:
    return _arguments.write_into("ans_overlap", ans_overlap, _shared.overlap(boxes_a, boxes_b, "xyzwhdr"))


def boxes_iou_bev_gpu(boxes_a: Tensor, boxes_b: Tensor, ans_iou: Tensor) -> int:
    return _arguments.write_into("ans_iou", ans_iou, _shared.overlap(boxes_a, boxes_b, "xyzwhdr", mode="iou"))


def boxes_aligned_overlap_bev_gpu(boxes_a: Tensor, boxes_b: Tensor, ans_overlap: Tensor) -> int:
    return _write_aligned("ans_overlap", ans_overlap, boxes_a, boxes_b, "overlap")


def boxes_aligned_iou_bev_cpu(boxes_a: Tensor, boxes_b: Tensor, ans_iou: Tensor) -> int:
    return _write_aligned("ans_iou", ans_iou, boxes_a, boxes_b, "iou")


boxes_iou_bev_cpu = boxes_iou_bev_gpu
paired_boxes_overlap_bev_gpu = boxes_aligned_overlap_bev_gpu


def _write_aligned(name: str, target: Tensor, a: Tensor, b: Tensor, mode: str) -> int:
    """The target is [N] or [N, 1]."""
    require_tensor(name, target)
    values = _shared.overlap(a, b, "xyzwhdr", mode=mode, aligned=True)
    return _arguments.write_into(name, target, values[:, None] if target.dim() == 2 else values)


def nms_gpu(boxes: Tensor, keep: Tensor, nms_overlap_thresh: float) -> int:
    """The boxes come sorted. Writes the kept indices to the front of `keep`, and returns their number."""
    _arguments.require_matrix("boxes", boxes, 7)
    require_tensor("keep", keep)
    if keep.dim() != 1:
        raise ValueError(f"keep must have one axis, got shape {list(keep.shape)}")
    equal_scores = torch.zeros(len(boxes), device=boxes.device)  # These go by rising index.
    kept = cannery.nms_rotated(boxes, equal_scores, nms_overlap_thresh, "xyzwhdr")
    _arguments.write_into("keep", keep[: len(kept)], kept)
    return len(kept)


def nms_normal_gpu(boxes: Tensor, keep: Tensor, nms_overlap_thresh: float) -> int:
    return nms_gpu(_arguments.unturned(boxes, 7), keep, nms_overlap_thresh)

"""In place of `mx_driving`. Margins and tolerances are accepted and ignored: no result needs one."""

import torch

import cannery
from cannery._ops.hypot import hypot
from cannery._options import require_choice
from cannery._tensors import require_tensor
from cannery.compat import _arguments, _mmcv_points, _mmcv_roi_align, _shared
from cannery.compat._mmcv_nms import nms3d, nms3d_normal
from cannery.compat._mmcv_overlap import diff_iou_rotated_2d
from cannery.compat._voxels import MxDrivingVoxelization as Voxelization
from cannery.compat._voxels import mx_driving_voxelization as voxelization

__all__ = [
    "BoxesOverlapBev",
    "Voxelization",
    "box_iou_quadri",
    "box_iou_rotated",
    "boxes_iou_bev",
    "boxes_overlap_bev",
    "diff_iou_rotated_2d",
    "hypot",
    "nms3d",
    "nms3d_normal",
    "npu_boxes_overlap_bev",
    "npu_nms3d",
    "npu_nms3d_normal",
    "npu_points_in_box",
    "npu_points_in_box_all",
    "npu_rotated_iou",
    "npu_rotated_overlaps",
    "points_in_box",
    "points_in_boxes_all",
    "roi_align_rotated",
    "voxelization",
]

npu_nms3d, npu_nms3d_normal = nms3d, nms3d_normal


class BoxesOverlapBev:
    @staticmethod
    def apply(
        boxes_a: torch.Tensor,
        boxes_b: torch.Tensor,
        inp_format: str,
        r_unit: str,
        clockwise: bool,
        mode: str,
        aligned: bool,
        margin: float,
    ) -> torch.Tensor:
        require_choice("r_unit", r_unit, ("radian", "degree"))
        flags = _arguments.flags(aligned=aligned, clockwise=clockwise, degrees=r_unit == "degree")
        return _shared.typed_like(_shared.overlap(boxes_a, boxes_b, inp_format, mode=mode, **flags), boxes_a)


def boxes_overlap_bev(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    """Five columns are xyxyr, counter-clockwise; seven are xyzwhdr, clockwise."""
    require_tensor("boxes_a", boxes_a)
    is_flat = boxes_a.shape[-1:] == (5,)
    overlap = _shared.overlap(boxes_a, boxes_b, "xyxyr" if is_flat else "xyzwhdr", clockwise=not is_flat)
    return _shared.typed_like(overlap, boxes_a)


npu_boxes_overlap_bev = boxes_overlap_bev


def boxes_iou_bev(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return _shared.ratio(boxes_a, boxes_b, "xyzwhdr", "iou")


def box_iou_rotated(
    boxes_a: torch.Tensor,
    boxes_b: torch.Tensor,
    mode: str = "iou",
    aligned: bool = False,
    clockwise: bool = True,
) -> torch.Tensor:
    return _shared.ratio(boxes_a, boxes_b, "xywhr", mode, aligned=aligned, clockwise=clockwise)


def box_iou_quadri(
    boxes_a: torch.Tensor, boxes_b: torch.Tensor, mode: str = "iou", aligned: bool = False
) -> torch.Tensor:
    """Rows are four corners in order, either way round."""
    return _shared.quadrilateral_ratio(boxes_a, boxes_b, mode, aligned)


def npu_rotated_iou(
    boxes: torch.Tensor,
    query_boxes: torch.Tensor,
    trans: bool = False,
    mode: int = 0,
    is_cross: bool = True,
    v_threshold: float = 0.0,
    e_threshold: float = 0.0,
) -> torch.Tensor:
    """Degrees; xyxyr if `trans`, else xywhr."""
    is_cross = _arguments.flag("is_cross", is_cross)
    if mode not in (0, 1):
        raise ValueError(f"mode must be 0 (IoU) or 1 (IoF), got {mode!r}")
    return _in_degrees(boxes, query_boxes, trans, "iof" if mode else "iou", aligned=not is_cross)


def npu_rotated_overlaps(self: torch.Tensor, query_boxes: torch.Tensor, trans: bool = False) -> torch.Tensor:
    """Degrees; xyxyr if `trans`, else xywhr."""
    return _in_degrees(self, query_boxes, trans, "overlap", aligned=False)


def _in_degrees(a: torch.Tensor, b: torch.Tensor, trans: bool, mode: str, aligned: bool) -> torch.Tensor:
    box_format = "xyxyr" if _arguments.flag("trans", trans) else "xywhr"
    result = _shared.overlap(a, b, box_format, mode=mode, aligned=aligned, degrees=True)
    return _shared.typed_like(result, a)


def points_in_box(boxes: torch.Tensor, pts: torch.Tensor) -> torch.Tensor:
    """The first box that holds each point, or -1. z is the centre."""
    return cannery.locate_points(pts, boxes, "xyzwhdr").int()


def npu_points_in_box(boxes: torch.Tensor, pt: torch.Tensor) -> torch.Tensor:
    return points_in_box(boxes, pt)


def points_in_boxes_all(boxes: torch.Tensor, pts: torch.Tensor) -> torch.Tensor:
    """z is the bottom."""
    return _mmcv_points.points_in_boxes_all(pts, boxes)


npu_points_in_box_all = points_in_boxes_all


def roi_align_rotated(
    feature_map: torch.Tensor,
    rois: torch.Tensor,
    spatial_scale: float,
    sampling_ratio: int,
    pooled_height: int,
    pooled_width: int,
    aligned: bool = True,
    clockwise: bool = False,
) -> torch.Tensor:
    size = (pooled_height, pooled_width)
    return _mmcv_roi_align.roi_align_rotated(
        feature_map, rois, size, spatial_scale, sampling_ratio, aligned, clockwise
    )

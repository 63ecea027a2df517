"""In place of `mmcv.ops`."""

from cannery.compat._mmcv_nms import (
    batched_nms,
    nms,
    nms3d,
    nms3d_normal,
    nms_bev,
    nms_normal_bev,
    nms_quadri,
    nms_rotated,
)
from cannery.compat._mmcv_overlap import (
    box_iou_quadri,
    box_iou_rotated,
    boxes_iou3d,
    boxes_iou_bev,
    boxes_overlap_bev,
    diff_iou_rotated_2d,
    diff_iou_rotated_3d,
)
from cannery.compat._mmcv_points import (
    points_in_boxes_all,
    points_in_boxes_cpu,
    points_in_boxes_part,
    points_in_polygons,
)
from cannery.compat._mmcv_roi_align import RoIAlignRotated, roi_align_rotated
from cannery.compat._voxels import Voxelization, voxelization

__all__ = [
    "RoIAlignRotated",
    "Voxelization",
    "batched_nms",
    "box_iou_quadri",
    "box_iou_rotated",
    "boxes_iou3d",
    "boxes_iou_bev",
    "boxes_overlap_bev",
    "diff_iou_rotated_2d",
    "diff_iou_rotated_3d",
    "nms",
    "nms3d",
    "nms3d_normal",
    "nms_bev",
    "nms_normal_bev",
    "nms_quadri",
    "nms_rotated",
    "points_in_boxes_all",
    "points_in_boxes_cpu",
    "points_in_boxes_part",
    "points_in_polygons",
    "roi_align_rotated",
    "voxelization",
]

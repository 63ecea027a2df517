"""Which calls of each library cannery takes over, and which module of cannery.compat holds their drop-ins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# For each module of a library: its calls, each with the drop-in as `module.name` within cannery.compat.
Calls = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Library:
    calls: Calls
    # Compiled modules. One that is absent, or does not load, gets a stand-in.
    extensions: Sequence[str]
    # Calls that only set an extension up or describe it, with what its stand-in answers.
    answers: Mapping[str, object] = field(default_factory=dict)
    # Modules that need a GPU to import, and whose calls take NumPy arrays. They are never run.
    replaced_modules: Sequence[str] = ()

    @property
    def call_names(self) -> list[str]:
        return [f"{module}.{name}" for module, calls in self.calls.items() for name in calls]


def _same_names(drop_ins: str, names: str) -> dict[str, str]:
    return {name: f"{drop_ins}.{name}" for name in names.split()}


_MMDET3D_KITTI = "mmdet3d.evaluation.functional.kitti_utils.rotate_iou"
_PCDET_KITTI = "pcdet.datasets.kitti.kitti_object_eval_python.rotate_iou"

_MMCV = Library(
    calls={
        "mmcv.ops.box_iou_quadri": _same_names("mmcv", "box_iou_quadri"),
        "mmcv.ops.box_iou_rotated": _same_names("mmcv", "box_iou_rotated"),
        "mmcv.ops.diff_iou_rotated": _same_names("mmcv", "diff_iou_rotated_2d diff_iou_rotated_3d"),
        "mmcv.ops.iou3d": _same_names(
            "mmcv", "boxes_iou3d boxes_iou_bev boxes_overlap_bev nms3d nms3d_normal nms_bev nms_normal_bev"
        ),
        "mmcv.ops.nms": _same_names("mmcv", "batched_nms nms nms_quadri nms_rotated"),
        "mmcv.ops.points_in_boxes": _same_names(
            "mmcv", "points_in_boxes_all points_in_boxes_cpu points_in_boxes_part"
        ),
        "mmcv.ops.points_in_polygons": _same_names("mmcv", "points_in_polygons"),
        "mmcv.ops.roi_align_rotated": {
            "roi_align_rotated": "mmcv.roi_align_rotated",
            "RoIAlignRotatedFunction.apply": "mmcv.roi_align_rotated",
        },
        # mmdet3d calls these two itself, so they are taken over below mmcv's Python.
        "mmcv._ext": _same_names("_mmcv_extension", "dynamic_voxelize_forward hard_voxelize_forward"),
        _MMDET3D_KITTI: _same_names("pcdet", "rotate_iou_gpu_eval"),
    },
    extensions=["mmcv._ext"],
    answers={"get_compiler_version": "n/a", "get_compiling_cuda_version": "n/a"},
    replaced_modules=[_MMDET3D_KITTI],
)

_PCDET = Library(
    calls={
        "pcdet.ops.iou3d_nms.iou3d_nms_utils": _same_names(
            "pcdet",
            "boxes_aligned_iou3d_gpu boxes_bev_iou_cpu boxes_iou3d_gpu boxes_iou_bev nms_gpu nms_normal_gpu "
            "paired_boxes_iou3d_gpu",
        ),
        "pcdet.ops.iou3d_nms.iou3d_nms_cuda": _same_names(
            "_pcdet_extension",
            "boxes_aligned_iou_bev_cpu boxes_aligned_overlap_bev_gpu boxes_iou_bev_cpu boxes_iou_bev_gpu "
            "boxes_overlap_bev_gpu nms_gpu nms_normal_gpu paired_boxes_overlap_bev_gpu",
        ),
        "pcdet.ops.roiaware_pool3d.roiaware_pool3d_utils": _same_names(
            "pcdet", "points_in_boxes_cpu points_in_boxes_gpu"
        ),
        # The second name is that of DrivingSDK's port of OpenPCDet.
        _PCDET_KITTI: dict.fromkeys(
            ["rotate_iou_gpu_eval", "rotate_iou_cpu_eval"], "pcdet.rotate_iou_gpu_eval"
        ),
    },
    extensions=[
        "pcdet.ops.bev_pool.bev_pool_ext",
        "pcdet.ops.ingroup_inds.ingroup_inds_cuda",
        "pcdet.ops.iou3d_nms.iou3d_nms_cuda",
        "pcdet.ops.pointnet2.pointnet2_batch.pointnet2_batch_cuda",
        "pcdet.ops.pointnet2.pointnet2_stack.pointnet2_stack_cuda",
        "pcdet.ops.roiaware_pool3d.roiaware_pool3d_cuda",
        "pcdet.ops.roipoint_pool3d.roipoint_pool3d_cuda",
    ],
    replaced_modules=[_PCDET_KITTI],
)

_MX_DRIVING = Library(
    calls={
        f"mx_driving.ops.{module}": _same_names("mx_driving", names)
        for module, names in {
            "box_iou": "box_iou_quadri box_iou_rotated",
            "boxes_overlap_bev": "BoxesOverlapBev.apply boxes_iou_bev boxes_overlap_bev "
            "npu_boxes_overlap_bev",
            "diff_iou_rotated": "diff_iou_rotated_2d",
            "hypot": "hypot",
            "nms3d": "nms3d npu_nms3d",
            "nms3d_normal": "nms3d_normal npu_nms3d_normal",
            "npu_points_in_box": "npu_points_in_box points_in_box",
            "npu_points_in_box_all": "npu_points_in_box_all points_in_boxes_all",
            "roi_align_rotated": "roi_align_rotated",
            "rotated_iou": "npu_rotated_iou",
            "rotated_overlaps": "npu_rotated_overlaps",
            "voxelization": "voxelization",
        }.items()
    }
    # Its patcher sends mmcv's voxelisation here.
    | {"mx_driving._C": {"hard_voxelize": "_voxels.mx_driving_hard_voxelize"}},
    extensions=["mx_driving._C"],
    answers={"_init_op_api_so_path": None},
)

LIBRARIES = {"mmcv": _MMCV, "pcdet": _PCDET, "mx_driving": _MX_DRIVING}

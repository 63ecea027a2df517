"""A valid call of each public function that takes boxes, points or RoIs, with arguments from a `Draw`."""

import inspect
import operator

import torch

import cannery
from support.arbitrary_arguments import COLUMNS


def _format(d, volume=False, quadrilaterals=True):
    formats = [
        name for name in COLUMNS if ("z" in name or not volume) and (COLUMNS[name] < 8 or quadrilaterals)
    ]
    return d.pick(*formats)


def _angles(d):
    return {"clockwise": d.flag(), "degrees": d.flag()}


def _z_origin(d):
    return {"z_origin": d.pick("center", "bottom")}


def _two_lists(d, box_format, aligned=False):
    a = d.boxes(box_format, *d.broadcasting_batch(), d.m)
    b = d.boxes(box_format, *d.broadcasting_batch(), d.m if aligned else d.n)
    return {"a": a, "b": b, "box_format": box_format} | _angles(d)


def _iou(d, volume):
    aligned = d.flag()
    return (
        _two_lists(d, _format(d, volume), aligned) | {"aligned": aligned} | (_z_origin(d) if volume else {})
    )


def _overlap(d, volume):
    arguments = _iou(d, volume)
    penalised = () if arguments["box_format"] == "xyxyxyxy" else ("giou", "diou", "giou", "diou")
    return arguments | {"mode": d.pick("overlap", "iou", "iof", *penalised)}


def _measured_lists(d):
    volume = d.flag()
    options = {"mode": d.pick("overlap", "iou", "iof"), "volume": volume}
    return _two_lists(d, _format(d, volume)) | options | _z_origin(d)


def _match_boxes(d):
    arguments = _measured_lists(d)
    labels = {f"{name}_labels": d.labels(*arguments[name].shape[:-1]) for name in "ab"}
    return arguments | d.pick({}, labels)


def _overlapping_pairs(d):
    d.batch = ()
    return _measured_lists(d) | {"threshold": d.threshold()}


def _nms(d, *batch):
    box_format = _format(d)
    return _angles(d) | {
        "boxes": d.boxes(box_format, *batch, d.m),
        "scores": d.scores(*batch, d.m),
        "iou_threshold": d.threshold(),
        "box_format": box_format,
        "labels": d.pick(None, d.labels(*batch, d.m)),
    }


def _points(d):
    box_format = _format(d, quadrilaterals=False)
    points = d.points(*d.broadcasting_batch(), d.m * d.pick(1, 9), d.pick(2 + ("z" in box_format), 4, 8, 11))
    boxes = d.boxes(box_format, *d.broadcasting_batch(), d.n)
    options = {"box_format": box_format, "margin": d.pick(0, 0, 0.3, -1)}
    return {"points": points, "boxes": boxes} | options | _angles(d) | _z_origin(d)


def _cloud(d):
    return d.points(d.m * d.pick(1, 9), d.pick(3, 4, 5, 11)), *d.grid(), d.pick(1, 5, 33), d.pick(0, 7, 9999)


def _regions(d):
    images = d.pick(0, 1, 2, 2)
    return d.features(images), d.rois(images)


def _roi_align(d):
    return *_regions(d), d.pick(1, 3, (2, 5)), d.pick(1, 0.5)


def _roi_options(d):
    return {"sampling_ratio": d.pick(0, 1, 3), "aligned": d.flag(), "clockwise": d.flag()}


def _lists(box_format, *options):
    return lambda d: (d.boxes(box_format, d.m), d.boxes(box_format, d.n), *options)


def _aligned_lists(box_format, *batch):
    return lambda d: (d.boxes(box_format, *batch, d.m), d.boxes(box_format, *batch, d.m))


def _filling(box_format):
    return lambda d: (*_lists(box_format)(d), torch.zeros(d.m, d.n))


def _filling_aligned(d):
    return *_aligned_lists("xyzwhdr")(d), torch.zeros(d.pick((d.m,), (d.m, 1)))


def _scored(box_format, *options):
    return lambda d: (d.boxes(box_format, d.m), d.scores(d.m), d.threshold(), *options)


def _labelled(box_format):
    return lambda d: (
        *_scored(box_format)(d),
        d.pick(None, d.labels(d.m), d.labels(d.m).float().clamp(-9, 9)),
    )


def _batched_nms(d):
    kind, box_format = d.pick(("nms", "xyxy"), ("nms_rotated", "xywhr"), ("nms_quadri", "xyxyxyxy"))
    config = {"type": kind, "iou_threshold": d.threshold(), "max_num": d.pick(-1, 5)}
    return d.boxes(box_format, d.m), d.scores(d.m), d.labels(d.m), d.pick(config, config, None), d.flag()


def _points_then_boxes(*batch):
    return lambda d: (d.points(*batch, d.m, 3), d.boxes("xyzwhdr", *batch, d.n))


def _general_overlap(d):
    box_format, unit = _format(d, quadrilaterals=False), d.pick("radian", "degree")
    return _lists(box_format, box_format, unit, d.flag(), d.pick("overlap", "iou", "iof"), False, 1e-5)(d)


def _torchvision_iou(d):
    formats = {name: name for name in ("xyxy", "xywhr", "cxcywhr", "xyxyxyxy")} | {
        "xywh": "xyxy",
        "cxcywh": "xyxy",
    }
    fmt = d.pick(*formats)
    return _lists(formats[fmt], fmt)(d)


# A recipe gives the arguments by position, by name, or both.
_OWN_CALLS = {
    "boxes_overlap_bev": lambda d: _overlap(d, volume=False),
    "boxes_overlap_3d": lambda d: _overlap(d, volume=True),
    "boxes_iou_bev": lambda d: _iou(d, volume=False),
    "boxes_iou_3d": lambda d: _iou(d, volume=True),
    "match_boxes": _match_boxes,
    "overlapping_pairs": _overlapping_pairs,
    "nms_rotated": lambda d: _nms(d) | {"max_keep": d.pick(None, 0, 5)},
    "nms_rotated_padded": lambda d: (
        _nms(d, *d.batch) | {"max_keep": d.pick(0, 5, 300), "score_threshold": d.pick(None, 0.3, -1, 1000)}
    ),
    "points_in_boxes": _points,
    "locate_points": _points,
    "voxelize": _cloud,
    "roi_align_rotated": lambda d: (*_roi_align(d), _roi_options(d)),
}
_DROP_INS = {
    "bevfusion.boxes_iou_bev mmcv.boxes_iou_bev mx_driving.boxes_overlap_bev": _lists("xyxyr"),
    "bevfusion.boxes_overlap_bev_gpu bevfusion.iou3d_cuda.boxes_overlap_bev_gpu": _filling("xyxyr"),
    "bevfusion.nms_gpu mmcv.nms_bev": lambda d: _scored("xyxyr", d.pick(None, 20), d.pick(None, 5))(d),
    "bevfusion.nms_normal_gpu mmcv.nms_normal_bev": _scored("xyxyr"),
    "detectron2.batched_nms_rotated": lambda d: (*_scored("xywhr")(d)[:2], d.labels(d.m), d.threshold()),
    "detectron2.nms_rotated": _scored("xywhr"),
    "detectron2.pairwise_iou_rotated mmcv.box_iou_rotated mx_driving.box_iou_rotated": _lists("xywhr"),
    "mmcv.batched_nms": _batched_nms,
    "mmcv.box_iou_quadri mx_driving.box_iou_quadri": _lists("xyxyxyxy"),
    "mmcv.boxes_iou3d mmcv.boxes_overlap_bev mx_driving.boxes_iou_bev mx_driving.npu_boxes_overlap_bev "
    "pcdet.boxes_bev_iou_cpu pcdet.boxes_iou3d_gpu pcdet.boxes_iou_bev": _lists("xyzwhdr"),
    "mmcv.diff_iou_rotated_2d mx_driving.diff_iou_rotated_2d": _aligned_lists("xywhr", 2),
    "mmcv.diff_iou_rotated_3d": _aligned_lists("xyzwhdr", 2),
    "mmcv.nms": lambda d: _scored("xyxy", d.pick(0, 1), d.pick(0, 0.3), d.pick(-1, 5))(d),
    "mmcv.nms3d mmcv.nms3d_normal mx_driving.nms3d mx_driving.nms3d_normal mx_driving.npu_nms3d "
    "mx_driving.npu_nms3d_normal pcdet.nms_normal_gpu": _scored("xyzwhdr"),
    "mmcv.nms_quadri": _labelled("xyxyxyxy"),
    "mmcv.nms_rotated": _labelled("xywhr"),
    "mmcv.points_in_boxes_all mmcv.points_in_boxes_cpu mmcv.points_in_boxes_part "
    "pcdet.points_in_boxes_gpu": _points_then_boxes(2),
    "mmcv.points_in_polygons": lambda d: (d.points(d.m, 2), d.boxes("xyxyxyxy", d.n)),
    "mmcv.roi_align_rotated": lambda d: (*_roi_align(d), _roi_options(d)),
    "mmcv.voxelization mx_driving.voxelization": lambda d: d.pick(_cloud(d), (*_cloud(d)[:3], -1, -1)),
    "mx_driving.BoxesOverlapBev.apply": _general_overlap,
    "mx_driving.hypot": lambda d: (d.scores(d.m, 1).float(), d.scores(d.n).float()),
    "mx_driving.npu_points_in_box mx_driving.npu_points_in_box_all mx_driving.points_in_box "
    "mx_driving.points_in_boxes_all": lambda d: _points_then_boxes(2)(d)[::-1],
    "mx_driving.npu_rotated_iou mx_driving.npu_rotated_overlaps": lambda d: (
        *_aligned_lists("xywhr", 2)(d),
        d.flag(),
    ),
    "mx_driving.roi_align_rotated": lambda d: (*_regions(d), 0.5, d.pick(0, 2), 2, 3),
    "pcdet.boxes_aligned_iou3d_gpu pcdet.paired_boxes_iou3d_gpu": _aligned_lists("xyzwhdr"),
    "pcdet.iou3d_nms_cuda.boxes_aligned_iou_bev_cpu "
    "pcdet.iou3d_nms_cuda.boxes_aligned_overlap_bev_gpu": _filling_aligned,
    "pcdet.iou3d_nms_cuda.boxes_iou_bev_gpu pcdet.iou3d_nms_cuda.boxes_overlap_bev_gpu": _filling("xyzwhdr"),
    "pcdet.iou3d_nms_cuda.nms_gpu pcdet.iou3d_nms_cuda.nms_normal_gpu": lambda d: (
        d.boxes("xyzwhdr", d.m),
        torch.zeros(d.m, dtype=torch.int64),
        d.threshold(),
    ),
    "pcdet.nms_gpu": lambda d: _scored("xyzwhdr", d.pick(None, 20))(d),
    "pcdet.points_in_boxes_cpu": _points_then_boxes(),
    "pcdet.rotate_iou_gpu_eval": lambda d: (
        *(boxes.float().numpy() for boxes in _lists("xywhr")(d)),
        d.pick(-1, 0, 1, 2),
    ),
    "torchvision.box_iou": _torchvision_iou,
}

OWN_CALLS = list(_OWN_CALLS)
DROP_INS = [f"compat.{name}" for names in _DROP_INS for name in names.split()]
_RECIPES = _OWN_CALLS | {
    f"compat.{name}": recipe for names, recipe in _DROP_INS.items() for name in names.split()
}


def arbitrary_call(name, draw):
    """The function at `cannery.<name>`, and a value for each of its parameters."""
    function, given = operator.attrgetter(name)(cannery), _RECIPES[name](draw)
    positional = [] if isinstance(given, dict) else list(given)
    named = given if isinstance(given, dict) else positional.pop() if isinstance(given[-1], dict) else {}
    bound = inspect.signature(function).bind(*positional, **named)
    bound.apply_defaults()
    return function, {name: value for name, value in bound.arguments.items() if name != "kwargs"}

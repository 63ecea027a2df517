"""The box kernels of the mx-driving wheel, with the tilings that their host code would make on 48 cores."""

from typing import Any

import torch
from torch import Tensor

from benchmarks.foreign import CORES, ceil_div
from benchmarks.tests.wheel import launch_vendor, unsigned

TILE_COLUMNS = 64
_FORMATS = ("xyxyr", "xywhr", "xyzxyzr", "xyzwhdr")
_MODES = ("overlap", "iou", "iof")
_MARGIN = ("f", 1e-5)
_NMS_STEP = 16


def vector_overlap(a: Tensor, b: Tensor, mode: str) -> Tensor:
    """Pairwise, of xyzwhdr boxes."""
    out = torch.full((len(a), len(b)), torch.nan)
    tiling = unsigned(M=len(a), N=len(b), totalCoreCount=CORES, modeFlag=_MODES.index(mode))
    tiling |= unsigned(tileN=TILE_COLUMNS, tileCountM=len(a), tileCountN=ceil_div(len(b), TILE_COLUMNS))
    buffers = (a.contiguous(), b.contiguous(), out, None)
    tiling["margin"] = _MARGIN
    launch_vendor("boxes_overlap_bev_v1", "BoxesOverlapBevV1TilingData", tiling, *buffers, blocks=CORES)
    return out


def scalar_overlap(
    a: Tensor, b: Tensor, box_format: str, mode: str, aligned: bool = False, clockwise: bool = True
) -> Tensor:
    out = torch.full((len(a),) if aligned else (len(a), len(b)), torch.nan)
    tiling = unsigned(boxesANum=len(a), boxesBNum=len(b), boxesFormatSize=a.shape[1])
    tiling |= unsigned(
        numLargeCores=out.numel() % CORES or CORES, numTasksPerLargeCore=ceil_div(out.numel(), CORES)
    )
    tiling |= unsigned(formatFlag=_FORMATS.index(box_format), modeFlag=_MODES.index(mode)) | {
        "margin": _MARGIN
    }
    options: dict[str, Any] = {"types": {"res": "float"}, "tiling_key": 2 * (not clockwise) + (not aligned)}
    buffers = (a.contiguous(), b.contiguous(), out, None)
    launch_vendor("boxes_overlap_bev", "BoxesOverlapBevTilingData", tiling, *buffers, blocks=CORES, **options)
    return out


def rotated_iou(a: Tensor, b: Tensor) -> Tensor:
    """The kernel box_iou: pairwise, of xywhr boxes."""
    out, (shorter, longer) = torch.full((len(a), len(b)), torch.nan), sorted((len(a), len(b)))
    tiling = unsigned(boxesANum=len(a), boxesBNum=len(b), boxesDescDimNum=5, taskNum=longer)
    tiling |= unsigned(taskNumPerCore=ceil_div(longer, CORES), outerLoopCnt=longer, innerLoopCnt=shorter)
    buffers = (a.contiguous(), b.contiguous(), out, None)
    launch_vendor(
        "box_iou", "BoxIouTilingData", tiling, *buffers, types={"ious": "float"}, blocks=CORES, tiling_key=2
    )
    return out


def _nms_split(count: int) -> tuple[int, int]:
    """The cores in use, and the columns of the mask that each one fills."""
    cores = min(ceil_div(count, _NMS_STEP), CORES)
    return cores, ceil_div(count, cores * _NMS_STEP) * _NMS_STEP


def nms(boxes: Tensor, scores: Tensor, threshold: float, kernel: str = "nms3d") -> Tensor:
    """Of xyzwhdr boxes: `kernel` fills an N x N mask, and gather_nms3d_mask sweeps it."""
    order, count = scores.argsort(descending=True, stable=True), len(boxes)
    cores, columns = _nms_split(count)
    mask = torch.empty(count, ceil_div(count, _NMS_STEP) * _NMS_STEP, dtype=torch.int16)
    last_round = count - cores * (columns - _NMS_STEP)
    tiling = unsigned(usedCoreNum=cores, boxNum=count, loopTime=columns // _NMS_STEP, eachSum=columns)
    tiling |= unsigned(tailSum=last_round, tailNum=(last_round - 1) % _NMS_STEP + 1, maskNum=mask.shape[1])
    tiling["overlapThresh"] = ("f", threshold)
    tiling_type = {"nms3d": "Nms3dTilingData", "nms3d_normal": "Nms3dNormalTilingData"}[kernel]
    launch_vendor(kernel, tiling_type, tiling, boxes[order], mask, None, blocks=cores, tiling_key=1)

    keep, kept = torch.zeros(count, dtype=torch.int16), torch.zeros(1, dtype=torch.int16)
    tiling = unsigned(box_num=count, mask_num=mask.shape[1])
    launch_vendor("gather_nms3d_mask", "GatherNms3dMaskTilingData", tiling, mask, keep, kept, None)
    return order[keep[: int(kept)].long()]

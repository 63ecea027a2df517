"""In place of `torchvision.ops.box_iou`. Angles are degrees, counter-clockwise."""

import torch
from torch import Tensor

import cannery
from cannery._ops._boxes import computed_type, result_type
from cannery._options import require_choice
from cannery.compat import _arguments, _shared

__all__ = ["box_iou"]

_COLUMNS = {"xyxy": 4, "xywh": 4, "cxcywh": 4, "cxcywhr": 5, "xywhr": 5, "xyxyxyxy": 8}


def box_iou(boxes1: Tensor, boxes2: Tensor, fmt: str = "xyxy") -> Tensor:
    """[..., N, K] and [..., M, K] give [..., N, M]. `xywh` and `xywhr` start at the top-left corner.

    As in torchvision, upright boxes have a gradient and rotated ones do not.
    """
    require_choice("fmt", fmt, list(_COLUMNS))
    a, b = _converted("boxes1", boxes1, fmt), _converted("boxes2", boxes2, fmt)
    box_format = fmt if fmt in ("xyxy", "xyxyxyxy") else "xywhr"
    if _COLUMNS[fmt] == 4:
        return cannery.boxes_iou_bev(a, b, box_format).to(result_type(boxes1, boxes2))
    return _shared.overlap(a, b, box_format, mode="iou", clockwise=False, degrees=True).float()


def _converted(name: str, boxes: Tensor, fmt: str) -> Tensor:
    _arguments.require_columns(name, boxes, _COLUMNS[fmt])
    if fmt in ("xyxy", "cxcywhr", "xyxyxyxy"):
        return boxes
    x, y, w, h, *rest = boxes.to(computed_type(boxes)).unbind(-1)
    angle = rest[0] if rest else torch.zeros_like(x)
    if fmt != "cxcywh":
        cos, sin = angle.deg2rad().cos(), angle.deg2rad().sin()
        x, y = x + (w * cos + h * sin) / 2, y + (h * cos - w * sin) / 2
    return torch.stack([x, y, w, h, angle], dim=-1)

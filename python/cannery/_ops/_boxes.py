"""What the box calls do to their arguments before the checks of a spec."""

import torch
from torch import Tensor

from cannery._options import checked_flag, require_choice
from cannery._tensors import MAX_NPU_RANK, require_real

FORMAT_COLUMNS = {"xyxyr": 5, "xywhr": 5, "xyzxyzr": 7, "xyzwhdr": 7}
BOX_FORMATS = tuple(FORMAT_COLUMNS)
MODES = ("overlap", "iou", "iof")
Z_ORIGINS = ("center", "bottom")


def computed_type(*boxes: Tensor) -> torch.dtype:
    return torch.float64 if torch.float64 in [each.dtype for each in boxes] else torch.float32


def promoted_pair(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    require_real("a", a)
    require_real("b", b)
    if a.dtype == b.dtype == torch.float32:
        return a, b
    dtype = computed_type(a, b)
    return a.to(dtype), b.to(dtype)


def needs_flat_batch(a: Tensor, b: Tensor) -> bool:
    """Whether an NPU could take the pair only with its leading axes merged into one."""
    return a.dim() > MAX_NPU_RANK and a.shape[:-2] == b.shape[:-2]


def checked_angles(clockwise: bool, degrees: bool) -> tuple[bool, bool]:
    return checked_flag("clockwise", clockwise), checked_flag("degrees", degrees)


def checked_format(name: str, boxes: Tensor, box_format: str | None) -> str:
    if box_format is not None:
        require_choice("box_format", box_format, BOX_FORMATS)
        return box_format
    columns = boxes.shape[-1] if boxes.dim() else 0
    if columns == 5:
        raise ValueError(
            "box_format must be given for boxes of 5 columns: "
            "'xywhr' (cx, cy, w, h, angle) or 'xyxyr' (x1, y1, x2, y2, angle)"
        )
    if columns != 7:
        raise ValueError(f"{name} must have 5 or 7 columns, got shape {list(boxes.shape)}")
    return "xyzwhdr"

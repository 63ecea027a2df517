"""What the box calls do to their arguments before the checks of a spec."""

import torch
from torch import Tensor

from cannery._arguments import require_bool, require_choice, require_tensor

BOX_FORMATS = ("xyxyr", "xywhr", "xyzxyzr", "xyzwhdr")
MODES = ("overlap", "iou", "iof")
Z_ORIGINS = ("center", "bottom")


def require_real(name: str, value: Tensor) -> None:
    require_tensor(name, value)
    if value.dtype == torch.bool or value.dtype.is_complex:
        raise TypeError(f"{name} must hold floats or integers, got {value.dtype}")


def computed_type(*boxes: Tensor) -> torch.dtype:
    return torch.float64 if torch.float64 in [each.dtype for each in boxes] else torch.float32


def promoted_pair(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    require_real("a", a)
    require_real("b", b)
    if a.dtype == b.dtype == torch.float32:
        return a, b
    dtype = computed_type(a, b)
    return a.to(dtype), b.to(dtype)


def checked_format(name: str, boxes: Tensor, box_format: str | None, clockwise: bool, degrees: bool) -> str:
    """The format that `boxes` are in, once it and the conventions of the angle are found valid."""
    require_bool("clockwise", clockwise)
    require_bool("degrees", degrees)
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

"""What the box calls do to their arguments before the checks of a spec."""

from typing import Any

import torch
from torch import Tensor

from cannery._operator import Operator, in_onnx_export
from cannery._options import checked_flag, require_choice
from cannery._runtime.simulate import is_simulating
from cannery._tensors import MAX_NPU_RANK, can_broadcast, require_real

FORMAT_COLUMNS = {"xyxyr": 5, "xywhr": 5, "xyzxyzr": 7, "xyzwhdr": 7, "cxcywhr": 5, "xyxy": 4, "xyxyxyxy": 8}
QUADRILATERALS = "xyxyxyxy"
SHAPE_FORMATS = tuple(FORMAT_COLUMNS)
BOX_FORMATS = tuple(name for name in SHAPE_FORMATS if name != QUADRILATERALS)
MODES = ("overlap", "iou", "iof")
Z_ORIGINS = ("center", "bottom")

_INTEGERS_BEYOND_FLOAT32 = (torch.int32, torch.int64, torch.uint32, torch.uint64)
# Only seven columns say what they hold.
_MEANINGS = {
    4: "'xyxy' (x1, y1, x2, y2)",
    5: "'xywhr' (cx, cy, w, h, angle) or 'xyxyr' (x1, y1, x2, y2, angle)",
}


def result_type(*boxes: Tensor) -> torch.dtype:
    return torch.float64 if torch.float64 in [each.dtype for each in boxes] else torch.float32


def computed_type(*boxes: Tensor) -> torch.dtype:
    """Integers that float32 would round are computed in float64 where there is such a type."""
    dtype = result_type(*boxes)
    if dtype == torch.float32 and any(each.dtype in _INTEGERS_BEYOND_FLOAT32 for each in boxes):
        return widest_type(boxes[0])
    return dtype


def widest_type(boxes: Tensor) -> torch.dtype:
    """The NPU has no float64, and neither has a simulated one or a node exported for one."""
    on_cpu = boxes.device.type == "cpu" and not is_simulating() and not in_onnx_export()
    return torch.float64 if on_cpu else torch.float32


def promoted_pair(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    require_real("a", a)
    require_real("b", b)
    if a.dtype == b.dtype == torch.float32:
        return a, b
    dtype = computed_type(a, b)
    return a.to(dtype), b.to(dtype)


def broadcast_pair(a: Tensor, b: Tensor, names: str = "a and b") -> tuple[Tensor, Tensor]:
    """Views of both with the same leading sizes. Too few axes are left for the spec to refuse."""
    if a.dim() < 2 or b.dim() < 2 or (a.dim() == 2 and b.dim() == 2):
        return a, b
    if a.dim() == b.dim() and a.shape[:-2] == b.shape[:-2]:
        return a, b
    if not can_broadcast(a.shape[:-2], b.shape[:-2]):
        raise ValueError(
            f"{names} must have leading sizes that broadcast, got shapes {list(a.shape)} and {list(b.shape)}"
        )
    leading = torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    return a.expand(*leading, -1, -1), b.expand(*leading, -1, -1)


def run_on_batches(operator: Operator, a: Tensor, b: Tensor, *others: Any) -> Any:
    """Calls the operator. If the tensors have more axes than an NPU takes, their leading ones are merged."""
    if a.dim() <= MAX_NPU_RANK or a.shape[:-2] != b.shape[:-2]:
        return operator(a, b, *others)
    leading = a.shape[:-2]
    results = operator(
        *[x.flatten(0, len(leading) - 1) if isinstance(x, Tensor) else x for x in (a, b, *others)]
    )
    if isinstance(results, Tensor):
        return results.unflatten(0, leading)
    return tuple(result.unflatten(0, leading) for result in results)


def checked_angles(clockwise: bool, degrees: bool) -> tuple[bool, bool]:
    return checked_flag("clockwise", clockwise), checked_flag("degrees", degrees)


def checked_format(
    name: str, boxes: Tensor, box_format: str | None, formats: tuple[str, ...] = BOX_FORMATS
) -> str:
    if box_format is not None:
        require_choice("box_format", box_format, formats)
        return box_format
    columns = boxes.shape[-1] if boxes.dim() else 0
    if columns == 7:
        return "xyzwhdr"
    for count, meaning in _MEANINGS.items():
        if columns == count:
            raise ValueError(f"box_format must be given for boxes of {count} columns: {meaning}")
    message = f"{name} must have 7 columns unless box_format is given, got shape {list(boxes.shape)}"
    if columns > 7:
        message += f"; if the boxes come first, pass {name}[..., :7]"
    if columns == 8 and QUADRILATERALS in formats:
        message += f"; for four corners, pass box_format='{QUADRILATERALS}'"
    raise ValueError(message)

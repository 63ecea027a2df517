"""NMS whose threshold or limit varies between the calls of a compiled function.

torch.compile compiles anew for each value of an int or float attribute. It does not for a SymInt, or for a
number that a CPU tensor holds. So such a call goes through an operator that takes them in those forms.
"""

from typing import Any

import torch
from torch import Tensor

from cannery._npu.graphs import refuse_conversion


def nms_with_varying_limits(
    boxes: Tensor, labels: Tensor | None, lengths: Tensor | None, threshold: float, *options: Any
) -> Any:
    """Takes the arguments of op_host/nms_rotated.toml."""
    held_threshold = torch.ones((), dtype=torch.float64, device="cpu") * threshold
    return torch.ops.cannery._nms_with_varying_limits(boxes, labels, lengths, held_threshold, *options)


def _run(
    boxes: Tensor, labels: Tensor | None, lengths: Tensor | None, threshold: Tensor, *options: Any
) -> Any:
    return torch.ops.cannery.nms_rotated.v2(boxes, labels, lengths, threshold.item(), *options)


def _allocate(boxes: Tensor, *arguments: Any) -> tuple[Tensor, Tensor]:
    *batch, count, _ = boxes.shape
    *_, limit, _clockwise, _degrees = arguments
    kept = count if limit < 0 else torch.sym_min(count, limit)
    return boxes.new_empty([*batch, kept], dtype=torch.int64), boxes.new_empty([*batch, 1], dtype=torch.int64)


_LIBRARY = torch.library.Library("cannery", "FRAGMENT")
_LIBRARY.define(
    "_nms_with_varying_limits(Tensor boxes, Tensor? labels, Tensor? lengths, Tensor iou_threshold, "
    "str box_format, SymInt max_keep, bool clockwise, bool degrees) -> (Tensor, Tensor)",
    tags=(torch.Tag.pt2_compliant_tag,),
)
_LIBRARY.impl("_nms_with_varying_limits", _run, "CompositeExplicitAutograd")
torch.library.register_fake("cannery::_nms_with_varying_limits", _allocate, lib=_LIBRARY)
refuse_conversion(
    torch.ops.cannery._nms_with_varying_limits.default,
    "NMS reads a varying iou_threshold or max_keep on the host; use dynamic=False",
)

"""What the point calls do to their arguments before the checks of their specs."""

from torch import Tensor

from cannery._operator import Operator
from cannery._ops._boxes import (
    Z_ORIGINS,
    broadcast_pair,
    checked_angles,
    checked_format,
    computed_type,
    run_on_batches,
)
from cannery._options import checked_float, require_choice
from cannery._tensors import require_real

_MAX_COLUMNS = 8  # The limit of op_host/points/points.toml.


def run_on_points(
    operator: Operator,
    points: Tensor,
    boxes: Tensor,
    box_format: str | None,
    margin: float,
    clockwise: bool,
    degrees: bool,
    z_origin: str,
) -> Tensor:
    guessed_format = "xyzwhdr" if box_format is None else box_format
    result = operator._run_if_plain((points, boxes, guessed_format, margin, clockwise, degrees, z_origin))
    if result is not None:
        return result
    require_real("points", points)
    require_real("boxes", boxes)
    found_format = checked_format("boxes", boxes, box_format)
    require_choice("z_origin", z_origin, Z_ORIGINS)
    margin = checked_float("margin", margin)
    attributes = (found_format, margin, *checked_angles(clockwise, degrees), z_origin)
    for name, tensor in (("points", points), ("boxes", boxes)):
        if tensor.dim() < 2:
            raise ValueError(f"{name} must have shape [..., {name}, columns], got {list(tensor.shape)}")

    if points.shape[-1] > _MAX_COLUMNS:
        points = points[..., :3]
    dtype = computed_type(points, boxes)
    points, boxes = broadcast_pair(points.detach().to(dtype), boxes.detach().to(dtype), "points and boxes")
    return run_on_batches(operator, points, boxes, *attributes)

"""Histograms with equally wide bins."""

import math

import torch
from torch import Tensor

from cannery._npu.graphs import refuse_capture, refuse_conversion
from cannery._operator import Operator, in_onnx_export
from cannery._options import checked_integer, checked_number
from cannery._tensors import MAX_NPU_RANK, require_tensor

__all__ = ["histc"]

_HISTC = Operator("histc")
_NO_TENSORS = (None, None, None, None)
_WHY_THE_HOST_WAITS = (
    "histc checks that the range of the data is finite; give min and max, as numbers or tensors"
)
_MAX_BINS = 2**24
_INT64_END = 2**63
# The least magnitudes that round to infinity.
_FLOAT32_END = 2**128 - 2**103
_FLOAT64_END = 2**1024 - 2**970
_INTEGER_TYPES = (torch.int8, torch.uint8, torch.int16, torch.uint16, torch.int32, torch.uint32, torch.int64)


def histc(x: Tensor, bins: int = 100, min: float | Tensor = 0, max: float | Tensor = 0) -> Tensor:
    """Counts the values of `x` in `bins` equally wide bins from `min` to `max`; returns int32 `[bins]`.

    NaN and values outside the range are skipped, and `max` belongs to the last bin. float32 counts equal
    those of `torch.histc`; integers with whole-number bounds are binned in exact arithmetic.

    Equal numbers for `min` and `max` mean the range of the data. Either bound may be a one-element tensor on
    the device of `x`. The host never waits for those, so a reversed or non-finite range gives all zeros.
    """
    require_tensor("x", x)
    bins = checked_integer("bins", bins)
    if not 1 <= bins <= _MAX_BINS:
        raise ValueError(f"bins must be from 1 to 2^24, got {bins}")
    low, high = _checked_bound("min", min, x), _checked_bound("max", max, x)
    if x.dim() > MAX_NPU_RANK and x.numel() < 2**31:
        x = x.flatten()

    if isinstance(low, Tensor) or isinstance(high, Tensor):
        numbers = [0 if isinstance(bound, Tensor) else bound for bound in (low, high)]
        return _HISTC(x, *_bound_tensors(x, low, high), bins, *_bound_attributes(x, *numbers))
    if low > high:
        raise ValueError(f"min must not be greater than max, got {low} and {high}")
    if low < high:
        return _HISTC(x, *_NO_TENSORS, bins, *_bound_attributes(x, low, high))
    # An ONNX graph cannot raise, so there a range that is not finite gives all zeros.
    if x.is_floating_point() and not in_onnx_export():
        return torch.ops.cannery._histc_of_finite(x, bins)
    return _over_data(x, bins)


def _checked_bound(name: str, bound: object, x: Tensor) -> float | Tensor:
    if isinstance(bound, Tensor):
        require_tensor(name, bound)
        if not (bound.is_floating_point() or bound.dtype in _INTEGER_TYPES):
            raise TypeError(f"{name} must hold a float or an integer that int64 holds, got {bound.dtype}")
        if bound.numel() != 1:
            raise ValueError(f"{name} must have one element, got shape {list(bound.shape)}")
        if bound.device != x.device:
            raise ValueError(f"{name} must be on the device of x, {x.device}, got {bound.device}")
        return bound if bound.dim() <= MAX_NPU_RANK else bound.flatten()
    number = checked_number(name, bound, "a real number or a one-element tensor")
    precision, end = ("float64", _FLOAT64_END) if x.dtype == torch.float64 else ("float32", _FLOAT32_END)
    if not -end < number < end:
        raise ValueError(f"{name} must be finite in {precision}, got {number}")
    return number


def _bound_attributes(x: Tensor, low: float, high: float) -> tuple[str, float, float, int, int]:
    if x.is_floating_point() or low != math.floor(low) or high != math.floor(high):
        return "real", float(low), float(high), 0, 0
    for name, bound in (("min", low), ("max", high)):
        if not -_INT64_END <= bound < _INT64_END:
            raise ValueError(f"{name} must lie in the range of int64 when x holds integers, got {bound}")
    return "whole", 0.0, 0.0, int(low), int(high)


def _bound_tensors(x: Tensor, *bounds: float | Tensor) -> list[Tensor | None]:
    """The real low and high bound, then the whole ones: None where a bound has another form."""
    tensors = [bound.detach() if isinstance(bound, Tensor) else None for bound in bounds]
    # Beside integers, a float64 bound may be a whole number that float32 lacks.
    deciding = [x] if x.is_floating_point() else tensors
    is_double = any(tensor is not None and tensor.dtype == torch.float64 for tensor in deciding)
    real_type = torch.float64 if is_double else torch.float32
    reals = [t.to(real_type) if t is not None and t.is_floating_point() else None for t in tensors]
    wholes = [t.to(torch.int64) if t is not None and not t.is_floating_point() else None for t in tensors]
    return reals + wholes


def _over_data(x: Tensor, bins: int) -> Tensor:
    return _HISTC(x, *_NO_TENSORS, bins, "data", 0.0, 0.0, 0, 0)


def _over_finite_data(x: Tensor, bins: int) -> Tensor:
    """Only a range that is not finite leaves values uncounted. The least value is nearly always in bin 0."""
    refuse_capture(x, _WHY_THE_HOST_WAITS)
    counts = _over_data(x, bins)
    if x.numel() > 0 and counts[0].item() == 0 and not counts.cpu().any():
        raise ValueError(
            "x holds NaN or infinity, so its range is not finite; give min and max to skip those"
        )
    return counts


# An operator of its own, because torch.compile cannot trace a decision that depends on the data.
_LIBRARY = torch.library.Library("cannery", "FRAGMENT")
_LIBRARY.define("_histc_of_finite(Tensor x, int bins) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
_LIBRARY.impl("_histc_of_finite", _over_finite_data, "CompositeExplicitAutograd")
torch.library.register_fake("cannery::_histc_of_finite", _over_data, lib=_LIBRARY)
refuse_conversion(torch.ops.cannery._histc_of_finite.default, _WHY_THE_HOST_WAITS)

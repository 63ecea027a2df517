"""Checks of arguments that are not tensors. NumPy scalars and 0-d arrays or tensors count as their value."""

import sys
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NoReturn

_MAX_FLOAT = sys.float_info.max


def refuse_choice(name: str, value: object, choices: Sequence[str]) -> NoReturn:
    raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")


def require_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        refuse_choice(name, value, choices)


def checked_flag(name: str, value: object) -> bool:
    if isinstance(value, bool):
        return value
    if not isinstance(flag := _scalar(value), bool):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return flag


def checked_integer(name: str, value: object, allowed: str = "an int") -> int:
    return int(_of_kind(Integral, name, value, allowed))


def checked_int64(name: str, value: object, allowed: str = "an int") -> int:
    """For an attribute of an operator, which cannot hold more."""
    number = checked_integer(name, value, allowed)
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} must fit int64, got an integer of {number.bit_length()} bits")
    return number


def checked_number(name: str, value: object, allowed: str = "a number") -> float:
    """An integer stays exact."""
    number = _of_kind(Real, name, value, allowed)
    return int(number) if isinstance(number, Integral) else float(number)


def checked_float(name: str, value: object, allowed: str = "a number") -> float:
    number = checked_number(name, value, allowed)
    if isinstance(number, int) and abs(number) > _MAX_FLOAT:
        raise ValueError(f"{name} must fit a float, got an integer of {number.bit_length()} bits")
    return float(number)


def _of_kind(kind: type, name: str, value: object, allowed: str) -> Any:
    number = _scalar(value)
    if isinstance(number, bool) or not isinstance(number, kind):
        raise TypeError(f"{name} must be {allowed}, got {type(number).__name__}")
    return number


def _scalar(value: Any) -> object:
    # torch 2.7 cannot compile `int | float` here.
    return (
        value.item() if not isinstance(value, (int, float)) and getattr(value, "ndim", None) == 0 else value
    )

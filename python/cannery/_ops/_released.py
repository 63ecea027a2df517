"""Keeps programs loading that torch.export saved before an operator gained an input.

Such a program names the operator's default overload, and passes its arguments by position. So the spec moves
to another overload, with its key `torch_overload`, and the default one keeps the arguments that it had.
"""

from collections.abc import Callable
from typing import Any

import torch

_LIBRARY = torch.library.Library("cannery", "FRAGMENT")


def keep_released_overload(schema: str, call_todays: Callable[..., Any]) -> None:
    _LIBRARY.impl(_LIBRARY.define(schema), call_todays, "CompositeImplicitAutograd")

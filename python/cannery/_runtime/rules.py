"""What the rules of a spec call at run time. Sizes may be symbolic."""

import math
from collections.abc import Sequence

import torch

rank = len
numel = math.prod
smaller = torch.sym_min
larger = torch.sym_max


def longest(a: Sequence[int], b: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(larger, a, b))


def count_unequal(a: Sequence[int], b: Sequence[int]) -> int:
    return sum(1 for first, second in zip(a, b, strict=True) if first != second)


def show(value: object) -> str:
    return str(list(value) if isinstance(value, tuple) else value)

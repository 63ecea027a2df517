"""What the rules of a spec call at run time. Sizes may be symbolic."""

import math
from collections.abc import Sequence

import torch

rank = len
numel = math.prod
smaller = torch.sym_min
larger = torch.sym_max
floor = math.floor
ceil = math.ceil
nearest = round


def longest(a: Sequence[int], b: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(larger, a, b))


def count_unequal(a: Sequence[int], b: Sequence[int]) -> int:
    return sum(1 for first, second in zip(a, b, strict=True) if first != second)


def broadcastable(a: Sequence[int], b: Sequence[int]) -> bool:
    return all(m == 1 or n == 1 or m == n for m, n in zip(reversed(a), reversed(b), strict=False))


def broadcast(a: Sequence[int], b: Sequence[int]) -> tuple[int, ...]:
    return (*torch.broadcast_shapes(a, b),) if a and b else (*a, *b)


def show(value: object) -> str:
    return str(list(value) if isinstance(value, tuple) else value)

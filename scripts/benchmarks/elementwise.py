"""The element-wise calls that both tables time, each with its result worked out by torch."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

import cannery
from reference.workloads import normal_values


class Case(NamedTuple):
    call: Callable[..., Any]
    arguments: Sequence[Tensor]
    expected: Sequence[Tensor]
    addends: Sequence[tuple[Tensor, Tensor]]  # what plain additions would read to make as many outputs
    tolerance: float = 0  # of `error`

    def run(self) -> Any:
        return self.call(*self.arguments)

    def error(self, result: Any) -> float:
        return worst_error(result if isinstance(result, tuple) else [result], self.expected)


def worst_error(results: Sequence[Tensor], expected: Sequence[Tensor]) -> float:
    """Relative, element by element."""
    errors = [
        ((got.double() - wanted) / wanted).abs().masked_fill(got == wanted, 0).max()
        for got, wanted in zip(results, expected, strict=True)
    ]
    return torch.stack(errors).max().item()


def _sides(count: int, dtype: torch.dtype = torch.float32) -> list[Tensor]:
    return [normal_values(count, seed).to(dtype) for seed in (0, 1)]


def _hypot_of(x: Tensor, y: Tensor) -> Case:
    exact = torch.hypot(x.double(), y.double())
    return Case(cannery.hypot, [x, y], [exact], [(x, y)], 2 * torch.finfo(x.dtype).eps)


def hypot(count: int, dtype: torch.dtype = torch.float32) -> Case:
    return _hypot_of(*_sides(count, dtype))


def broadcast_hypot(row: int, count: int) -> Case:
    return _hypot_of(normal_values(count, 0).view(-1, row), normal_values(row, 1))


def permuted_hypot(shape: Sequence[int], order: Sequence[int]) -> Case:
    return _hypot_of(*(side.view(*shape).permute(*order) for side in _sides(math.prod(shape))))


def hypot_grad(count: int) -> Case:
    x, y = _sides(count)
    grad = normal_values(count, 2)
    scale = grad / torch.hypot(x.double(), y.double())
    return Case(
        torch.ops.cannery.hypot_grad, [x, y, grad], [x * scale, y * scale], [(x, grad), (y, grad)], 1e-6
    )


def pair(name: str, combine: Callable[[Tensor, Tensor], Tensor], count: int) -> Case:
    a, b = _sides(count)
    return Case(getattr(cannery, name), [a, b], [combine(a, b)], [(a, b)])


def pair_arg(
    name: str, a_wins: Callable[[Tensor, Tensor], Tensor], index_type: torch.dtype, count: int
) -> Case:
    a, b = _sides(count)
    a_index, b_index = torch.arange(2 * count, dtype=index_type).chunk(2)
    wins = a_wins(a, b)
    expected = [torch.where(wins, a, b), torch.where(wins, a_index, b_index)]
    return Case(getattr(cannery, name), [a, a_index, b, b_index], expected, [(a, b), (a_index, b_index)])


def ragged_sum(long: int, short: int, count: int) -> Case:
    a, b = (side.view(-1, long) for side in _sides(count))
    b[:, short:] = 0
    return Case(cannery.pair_sum, [a, b[:, :short].contiguous()], [a + b], [(a, b)])


# name -> a function of the number of elements
CASES: dict[str, Callable[[int], Case]] = {
    "hypot": hypot,
    "hypot float16": partial(hypot, dtype=torch.float16),
    "hypot bfloat16": partial(hypot, dtype=torch.bfloat16),
    "hypot backward": hypot_grad,
    "pair_sum": partial(pair, "pair_sum", torch.add),
    "pair_prod": partial(pair, "pair_prod", torch.mul),
    "pair_max": partial(pair, "pair_max", torch.maximum),
    "pair_min": partial(pair, "pair_min", torch.minimum),
    "pair_argmax, int64 indices": partial(pair_arg, "pair_argmax", torch.ge, torch.int64),
    "pair_argmin, int32 indices": partial(pair_arg, "pair_argmin", torch.le, torch.int32),
    "pair_sum, rows of 100 and 77": partial(ragged_sum, 100, 77),
}

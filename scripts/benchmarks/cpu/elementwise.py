"""hypot and the pair reductions, beside torch.add on the same tensors."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.elementwise import CASES, Case, permuted_hypot, worst_error
from reference.workloads import ELEMENTS


def additions(case: Case) -> Contender:
    pairs = case.addends

    def error(sums: list[Tensor]) -> float:
        return worst_error(sums, [a.double() + b for a, b in pairs])

    return Contender("torch.add", lambda: [a + b for a, b in pairs], error, ELEMENTS)


def beside_add(name: str) -> Comparison:
    case = CASES[name](ELEMENTS)
    ours = Contender("cannery", case.run, case.error, ELEMENTS)
    return Comparison(ours, [additions(case)], "element", case.tolerance, 1 / 1.3)


def ten_times_longer(name: str) -> Comparison:
    """Beside ten short calls whose results are kept, so that both sides fault in as many fresh pages."""
    case = CASES[name](ELEMENTS)
    longer = case._replace(arguments=[argument.repeat(10) for argument in case.arguments])

    def error(parts: Sequence[Tensor]) -> float:
        return torch.tensor([case.error(part) for part in parts]).max().item()

    ours = Contender("cannery", lambda: longer.run().chunk(10), error, 10 * ELEMENTS)
    shorter = Contender("ten calls of 1e7", lambda: [case.run() for _ in range(10)], error, 10 * ELEMENTS)
    return Comparison(ours, [shorter], "element", case.tolerance, 1 / 1.3)


def beside_contiguous(shape: Sequence[int], order: Sequence[int]) -> Comparison:
    permuted, contiguous = permuted_hypot(shape, order), CASES["hypot"](ELEMENTS)
    ours = Contender("cannery", permuted.run, permuted.error, ELEMENTS)
    neighbour = Contender("cannery, contiguous", contiguous.run, contiguous.error, ELEMENTS)
    return Comparison(ours, [neighbour], "element", permuted.tolerance, 1 / 2)


ROWS = {
    **{name: partial(beside_add, name) for name in CASES},
    **{f"{name}, 1e8 elements": partial(ten_times_longer, name) for name in ("hypot", "pair_max")},
    "hypot, channels-last": partial(beside_contiguous, (ELEMENTS // 10**6, 125, 125, 64), (0, 3, 1, 2)),
    "hypot, transposed": partial(beside_contiguous, (ELEMENTS // 2500, 2500), (1, 0)),
}

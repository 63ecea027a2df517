"""Turns the samples of a spec into arguments, and compares the results of two backends."""

import contextlib
import importlib
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import numpy as np
import torch

from cannery._runtime.cpu import has_cpu_path
from cannery._runtime.simulate import simulate
from cannery._spec.spec import RandomTensor, Spec, TypeRow


def torch_op(spec: Spec) -> Any:
    importlib.import_module(f"{spec.package}._ops.{spec.name}")
    return attrgetter(f"{spec.full_name}.{spec.torch_overload}")(torch.ops)


def reference_place(spec: Spec) -> contextlib.AbstractContextManager[Any]:
    """Where right answers come from: the CPU backend, or the simulator for an operator with no CPU path."""
    return contextlib.nullcontext() if has_cpu_path(spec) else simulate(spec.chips[0])


def draw(recipe: RandomTensor, dtype: torch.dtype, generator: torch.Generator) -> torch.Tensor:
    """Half of a bool tensor is true. Bounds for each column repeat if the shape has more columns."""
    unit = torch.rand(recipe.shape, generator=generator)
    if dtype == torch.bool:
        return unit < 0.5
    low, high = (
        torch.tensor(np.resize(bound, recipe.shape[-1:]), dtype=torch.float32)
        for bound in (recipe.low, recipe.high)
    )
    if not (low <= high).all():
        raise RuntimeError(f"low must not be above high, got {recipe.low} and {recipe.high}")
    values = low + (high - low) * unit
    return values.to(dtype) if dtype.is_floating_point else values.to(torch.int64).to(dtype)


def sample_arguments(spec: Spec, row: TypeRow) -> Iterator[list[Any]]:
    """Each sample as the operator's arguments, on the CPU, with the element types of `row`."""
    generator = torch.Generator().manual_seed(0)

    def make(name: str, value: Any) -> Any:
        return draw(value, getattr(torch, row[name]), generator) if isinstance(value, RandomTensor) else value

    for sample in spec.samples:
        yield [make(name, value) for name, value in sample.items()]


def assert_results_agree(spec: Spec, actual: Any, expected: Any) -> None:
    """Integers must be equal; floats within the spec's tolerance or, if it has one, a unit of their type."""
    pairs = zip(actual, expected, strict=True) if isinstance(expected, tuple) else [(actual, expected)]
    for got, wanted in pairs:
        inexact = wanted.is_floating_point() and spec.tolerance > 0
        tolerance = max(spec.tolerance, torch.finfo(wanted.dtype).eps) if inexact else 0
        torch.testing.assert_close(got.cpu(), wanted, rtol=tolerance, atol=tolerance, equal_nan=True)

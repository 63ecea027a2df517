"""Gradients of the overlap calls: by central differences of the exact geometry, and as we find them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

import cannery
from reference.box_oracle import WIDE, as_solids, exact_overlap, widened

Gradients = tuple[np.ndarray, np.ndarray]  # of a and of b

STEP = 1e-7  # of a box's longer side, or of a radian


def pair_gradients(
    a: ArrayLike, b: ArrayLike, box_format: str, *, step: float = STEP, **options: Any
) -> np.ndarray:
    """For aligned boxes [n, K]: each pair's derivatives by the columns of a and of b, as [2, n, K].

    `options` are those of `exact_overlap`.
    """
    pairs = np.stack([widened(a), widened(b)])
    columns = pairs.shape[-1]
    steps = np.empty(pairs.shape, WIDE)
    steps[..., :-1] = step * as_solids(pairs, box_format).sides.max(-1).min(0)[:, None]
    steps[..., -1] = step * (60 if options.get("degrees") else 1)
    steps[~(steps > 0)] = step

    # [nudged box, nudged column, box, pair, column]
    nudges = np.eye(2 * columns).reshape(2, columns, 2, 1, columns) * steps
    moved = np.stack([pairs + nudges, pairs - nudges])
    above, below = exact_overlap(moved[:, :, :, 0], moved[:, :, :, 1], box_format, aligned=True, **options)
    return ((above - below).transpose(0, 2, 1) / (2 * steps)).astype(np.float64)


def exact_gradients(
    a: ArrayLike, b: ArrayLike, grad: ArrayLike, box_format: str, *, aligned: bool = False, **options: Any
) -> tuple[Gradients, Gradients]:
    """The gradients of a and b for the incoming `grad`; then, as their scale, the sums of absolute values."""
    a, b, grad = (widened(x) for x in (a, b, grad))
    near = (exact_overlap(a, b, box_format, aligned=aligned, **options) != 0) & (grad != 0)
    *batch, last = np.nonzero(near)
    of_a, of_b = ((*batch, last),) * 2 if aligned else (tuple(batch), (*batch[:-1], last))
    terms = pair_gradients(a[of_a], b[of_b], box_format, **options) * grad[near].astype(np.float64)[:, None]

    def summed(values: np.ndarray) -> Gradients:
        sums = np.zeros(a.shape), np.zeros(b.shape)
        np.add.at(sums[0], of_a, values[0])
        np.add.at(sums[1], of_b, values[1])
        return sums

    return summed(terms), summed(np.abs(terms))


def overlap(a: Tensor, b: Tensor, box_format: str, *, volume: bool = False, **options: Any) -> Tensor:
    """The overlap call that `exact_overlap` stands for with these options."""
    return (cannery.boxes_overlap_3d if volume else cannery.boxes_overlap_bev)(a, b, box_format, **options)


def found_gradients(
    backend: Callable[..., Any], a: Tensor, b: Tensor, grad: Tensor, box_format: str, **options: Any
) -> tuple[Tensor, ...]:
    """The gradients of a and b from autograd. `grad` reaches the operator with the strides that it has."""

    def differentiate(a: Tensor, b: Tensor, grad: Tensor) -> tuple[Tensor, ...]:
        a, b = a.requires_grad_(), b.requires_grad_()
        return torch.autograd.grad(overlap(a, b, box_format, **options), (a, b), grad)

    return backend(differentiate, a.detach(), b.detach(), grad)


def aligned_gradients(
    backend: Callable[..., Any], a: Tensor, b: Tensor, box_format: str, **options: Any
) -> np.ndarray:
    """What `pair_gradients` should equal, from autograd."""
    ones = torch.ones(len(a), dtype=a.dtype)
    return np.stack(found_gradients(backend, a, b, ones, box_format, aligned=True, **options))

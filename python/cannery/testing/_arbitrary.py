"""A spec's samples with other sizes, values, layouts and attributes."""

import dataclasses
import math
import random
from typing import Any

import torch

from cannery._runtime.samples import draw
from cannery._spec.spec import Attribute, RandomTensor, Spec, TypeRow

_SIZES = (0, 1, 2, 3, 5, 7, 8, 31, 64, 65, 130, 257)
ODD_VALUES: dict[type, tuple[Any, ...]] = {
    int: (-(2**63), -1, 0, 1, 2, 1000, 2**63 - 1),
    float: (math.nan, -math.inf, math.inf, -1.0, 0.0, 1e-45, 0.5, 3e38, 1e300),
    bool: (False, True),
}
_MAX_COLUMNS = 8  # Sizes up to this are often columns, so they stay.


def spoiled(tensor: torch.Tensor, share: float, generator: torch.Generator) -> torch.Tensor:
    """With that share of its elements replaced by arbitrary bits."""
    limit = 2 if tensor.dtype == torch.bool else 256
    octets = torch.randint(limit, (*tensor.shape, tensor.itemsize), dtype=torch.uint8, generator=generator)
    noise = octets.view(tensor.dtype).squeeze(-1)
    return torch.where(torch.rand(tensor.shape, generator=generator) < share, noise, tensor)


def arbitrary_arguments(
    spec: Spec, row: TypeRow, chance: random.Random, generator: torch.Generator
) -> list[Any]:
    sample, new_sizes = chance.choice(spec.samples), dict[int, int]()

    def tensor(recipe: RandomTensor, dtype: torch.dtype) -> torch.Tensor:
        shape = [
            new_sizes.setdefault(n, chance.choice(_SIZES)) if n > _MAX_COLUMNS else n for n in recipe.shape
        ]
        if chance.random() < 0.05:
            shape = chance.choices(_SIZES[:7], k=chance.randrange(4))
        values = draw(dataclasses.replace(recipe, shape=tuple(shape)), dtype, generator)
        return scattered(spoiled(values, chance.choice((0, 0.05, 1)), generator), chance)

    return [
        *(sample[x.name] and tensor(sample[x.name], getattr(torch, row[x.name])) for x in spec.inputs),
        *(
            _odd(a, sample[a.name], chance) if chance.random() < 0.2 else sample[a.name]
            for a in spec.attributes
        ),
    ]


def _odd(attribute: Attribute, usual: Any, chance: random.Random) -> Any:
    values = attribute.choices or ODD_VALUES[attribute.spelling.python]
    if not attribute.spelling.is_list:
        return chance.choice(values)
    return [chance.choice((item, *values)) for item in usual][: chance.randrange(9)]


def scattered(tensor: torch.Tensor, chance: random.Random) -> torch.Tensor:
    """A view of the same shape, with its axes in any order in memory, gaps, offsets and repeats."""
    order = chance.sample(range(tensor.dim()), tensor.dim()) if chance.random() < 0.5 else range(tensor.dim())
    strides, span = [0] * tensor.dim(), chance.choice((1, 1, 2))
    for axis in reversed(order):
        strides[axis], span = span, span * (tensor.shape[axis] + chance.choice((0, 0, 1, 3)))
    offset = chance.randrange(9)
    view = tensor.new_zeros(span + offset).as_strided(tensor.shape, strides, offset).copy_(tensor)
    if view.numel() and view.dim() and chance.random() < 0.15:
        return view.narrow(chance.randrange(view.dim()), 0, 1).expand(tensor.shape)
    return view

"""Histograms by means that share nothing with ours, and the values on which histograms go wrong."""

import random

import torch
from torch import Tensor


def torch_counts(x: Tensor, bins: int, low: float = 0, high: float = 0) -> Tensor:
    """torch.histc in float32, or float64 for float64. Right while no count passes 2^24."""
    return torch.histc(x if x.dtype == torch.float64 else x.float(), bins, low, high).int()


def exact_counts(x: Tensor, bins: int, low: int, high: int) -> Tensor:
    """In Python's unbounded integers."""
    inside = [value for value in x.flatten().tolist() if low <= value <= high]
    found = [min((value - low) * bins // (high - low), bins - 1) for value in inside]
    return torch.bincount(torch.tensor(found, dtype=torch.int64), minlength=bins).int()


def edge_numbers(bins: int, most: int) -> list[int]:
    """All edges, or the outer ones, those at powers of two (where float gaps change) and a seeded sample."""
    if bins < most:
        return list(range(bins + 1))
    powers = [2**k for k in range(bins.bit_length())]
    return [0, bins - 1, bins, *powers, *random.Random(bins).sample(range(bins), most)]


def float_edge_values(
    bins: int, low: float, high: float, dtype: torch.dtype = torch.float32, most: int = 2500
) -> Tensor:
    """Values at each edge and two floats either side of it."""
    shares = torch.tensor(edge_numbers(bins, most), dtype=torch.float64) / bins
    above = below = edges = (low * (1 - shares) + high * shares).to(dtype)
    values = [edges]
    for _ in range(2):
        above = above.nextafter(torch.full_like(edges, torch.inf))
        below = below.nextafter(torch.full_like(edges, -torch.inf))
        values += [above, below]
    return torch.cat(values)


def integer_edge_values(bins: int, low: int, high: int, dtype: torch.dtype, most: int = 500) -> Tensor:
    """The first integer of each bin, its neighbours, values inside bins and the ends of the type."""
    limits, chance = torch.iinfo(dtype), random.Random(0)
    firsts = [low - (-edge * (high - low) // bins) for edge in edge_numbers(bins, most)]
    values = [first + step for first in firsts for step in (-1, 0, 1)]
    values += [chance.randint(low, high) for _ in range(most)]
    values += [limits.min, limits.min + 1, -1, 0, limits.max - 1, limits.max]
    return torch.tensor([value for value in values if limits.min <= value <= limits.max], dtype=dtype)

"""Arbitrary bit patterns, shapes and strides give a right answer or a clear error, on every backend."""

import dataclasses
import math
import random
import re

import numpy as np
import pytest
import torch

import cannery
from cannery._runtime.cpu import has_cpu_path
from cannery._runtime.samples import draw, torch_op
from cannery._runtime.specs import specs
from cannery._spec.spec import RandomTensor
from reference.box_oracle import exact_overlap, greedy_nms, iou_tolerance
from reference.float_samples import any_bits
from reference.histc_oracle import exact_counts, torch_counts

pytestmark = pytest.mark.backends("cpu", "ascend910b", "ascend950")

SIZES = (0, 1, 2, 3, 5, 7, 8, 31, 64, 65, 130, 257)
ODD_VALUES = {
    "int": (-(2**63), -1, 0, 1, 2, 1000, 2**63 - 1),
    "float": (math.nan, -math.inf, math.inf, -1.0, 0.0, 1e-45, 0.5, 3e38, 1e300),
    "bool": (False, True),
}


def spoiled(tensor, share, generator):
    """With that share of its elements replaced by arbitrary bits."""
    noise = any_bits(tensor.shape, tensor.dtype if tensor.itemsize > 1 else torch.int16, generator)
    return torch.where(torch.rand(tensor.shape, generator=generator) < share, noise.to(tensor.dtype), tensor)


def scattered(tensor, chance):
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


def arbitrary_arguments(spec, row, chance, generator):
    """A sample, with other sizes, values, layouts and attributes. Small sizes are often columns, and stay."""
    sample, arguments = chance.choice(spec.samples), []
    new_sizes = {}
    for tensor in spec.inputs:
        recipe = sample[tensor.name]
        if not isinstance(recipe, RandomTensor):
            arguments.append(None)
            continue
        shape = [
            new_sizes.setdefault(size, chance.choice(SIZES)) if size > 7 else size for size in recipe.shape
        ]
        if chance.random() < 0.05:
            shape = chance.choices(SIZES[:7], k=chance.randrange(4))
        values = draw(dataclasses.replace(recipe, shape=shape), getattr(torch, row[tensor.name]), generator)
        arguments.append(scattered(spoiled(values, chance.choice((0, 0.05, 1)), generator), chance))
    for attribute in spec.attributes:
        odd_values = attribute.choices or ODD_VALUES[attribute.spelling.python.__name__]
        if attribute.spelling.is_list:
            odd = [chance.choice((value, *odd_values)) for value in sample[attribute.name]][
                : chance.randrange(9)
            ]
        else:
            odd = chance.choice(odd_values)
        arguments.append(odd if chance.random() < 0.2 else sample[attribute.name])
    return arguments


@pytest.mark.parametrize("spec", specs().values(), ids=lambda spec: spec.name)
def test_every_operator_refuses_or_answers_as_for_plain_copies(backend, spec):
    if not (has_cpu_path(spec) if backend.is_cpu else backend.chip in spec.chips):
        pytest.skip(f"{spec.name} does not run on {backend.name}")
    chance, generator = random.Random(spec.name), torch.Generator().manual_seed(0)
    # Each further row would be one more kernel to compile.
    rows = spec.cpu_rows if backend.is_cpu else [spec.npu_rows[0], spec.npu_rows[-1]]
    answers = 0
    for _ in range(300 if backend.is_cpu else 25):
        arguments = arbitrary_arguments(spec, chance.choice(rows), chance, generator)
        try:
            result = backend(torch_op(spec), *arguments)
        except ValueError as error:
            assert re.search(r"\b(must|needs?|may|takes)\b", str(error)), "a refusal says what is allowed"
            continue
        copies = [value.contiguous() if isinstance(value, torch.Tensor) else value for value in arguments]
        torch.testing.assert_close(result, backend(torch_op(spec), *copies), rtol=0, atol=0, equal_nan=True)
        answers += 1
    assert answers >= 5


def wild_boxes(count, generator):
    boxes = torch.rand(count, 5, generator=generator) * torch.tensor([20, 20, 4, 4, 6]) + 0.5
    return spoiled(boxes, 0.15, generator)


def within_the_promise(boxes):
    sides = boxes[:, 2:4].abs()
    return boxes.isfinite().all(1) & ((sides >= 1e-9) & (sides <= 1e9)).all(1) & (boxes[:, 4].abs() <= 1e3)


@pytest.mark.parametrize("seed", range(3))
def test_box_calls_on_arbitrary_bits(backend, seed):
    generator = torch.Generator().manual_seed(seed)
    a, b, scores = (
        wild_boxes(150, generator),
        wild_boxes(90, generator),
        any_bits(150, torch.float32, generator),
    )
    iou = backend(cannery.boxes_iou_bev, a, b, "xywhr")
    rows, columns = within_the_promise(a), within_the_promise(b)
    errors = iou[rows][:, columns].numpy() - exact_overlap(a[rows], b[columns], "xywhr", mode="iou")
    assert np.all(np.abs(errors) <= iou_tolerance(a[rows], b[columns], "xywhr"))
    assert iou[~a.isfinite().all(1)].isnan().all()
    assert not ((iou < 0) | (iou > 1)).any()

    matches = backend(cannery.match_boxes, a, b, "xywhr")
    torch.testing.assert_close(matches, (*iou.max(1), *iou.max(0)), rtol=0, atol=0, equal_nan=True)

    scores = scores.nan_to_num(0)
    kept = greedy_nms(backend(cannery.boxes_iou_bev, a, a, "xywhr").numpy(), scores, 0.1)
    assert backend(cannery.nms_rotated, a, scores, 0.1, "xywhr").tolist() == kept


@pytest.mark.parametrize("seed", range(3))
def test_histc_on_arbitrary_bits(backend, seed):
    generator, bins = torch.Generator().manual_seed(seed), 7 * 20**seed
    floats, integers = (any_bits(5000, dtype, generator) for dtype in (torch.float32, torch.int64))
    low, high = sorted(floats[floats.abs() < 1e30][:2].tolist())
    assert torch.equal(backend(cannery.histc, floats, bins, low, high), torch_counts(floats, bins, low, high))
    low, high = sorted(integers[:2].tolist())
    assert torch.equal(
        backend(cannery.histc, integers, bins, low, high), exact_counts(integers, bins, low, high)
    )

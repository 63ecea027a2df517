"""Tiling alone, on sizes and options that are too many or too large to run."""

import itertools

import pytest
import torch

from cannery._package import CANNERY
from cannery._runtime.samples import torch_op
from cannery._runtime.simulate import plan_operator

# Batches, and the shapes of both sides. Several fill the largest block, whichever way the cores share them.
SIZES = [
    (1, 45_000, 40),
    (1, 2**22, 40),
    (1, 40, 2**22),
    (1, 2**22, 248),
    (1, 2**22, 2**22),
    (50_000, 440, 2),
    (4800, 900, 50),
    (2**33, 2, 2),
]
# The formats that take the most UB, with their columns and whether they measure volumes.
WIDEST = [("xyzxyzr", 7, True), ("xyxyxyxy", 8, False), ("xyxy", 4, False)]


def meta(*shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="meta")


def plan(name, soc, *arguments):
    spec = CANNERY.specs[name]
    outputs = torch_op(spec)(*arguments)
    return plan_operator(spec, soc, arguments, [outputs] if torch.is_tensor(outputs) else outputs)


def box_calls(batches, rows, columns, box_format, width, volume):
    a, b = meta(batches, rows, width), meta(batches, columns, width)
    a_labels, b_labels = (meta(batches, count, dtype=torch.int64) for count in (rows, columns))
    angles, quadrilaterals = (True, False), width == 8
    options = (*angles, volume, "center")
    yield "match_boxes", a, b, a_labels, b_labels, box_format, "iou", *options
    yield "nms_rotated", a, a_labels, None, 0.5, box_format, -1, *angles
    yield "overlapping_pairs", a[0], b[0], meta(99, dtype=torch.uint8), box_format, "iou", 0.0, *options
    yield "boxes_overlap", a, b, box_format, "iou" if quadrilaterals else "giou", False, *options
    if not quadrilaterals:
        yield "boxes_overlap_grad", a, b, meta(batches, rows, columns), box_format, "giou", False, *options
        for name in ("points_in_boxes", "locate_points"):
            yield name, meta(batches, rows, 8), b, box_format, 0.0, *angles, "center"


@pytest.mark.parametrize("soc", ["ascend910b", "ascend950", "ascend310p"])
def test_the_widest_shapes_fit_ub_at_any_size(soc):
    for sizes, shapes in itertools.product(SIZES, WIDEST):
        for name, *arguments in box_calls(*sizes, *shapes):
            if soc in CANNERY.specs[name].chips:
                assert plan(name, soc, *arguments).blocks >= 1, (name, sizes, shapes)


def test_more_voxels_than_the_kernel_can_count_are_refused():
    members, starts = (meta(count, dtype=torch.int32) for count in (5, 2**32))
    with pytest.raises(ValueError, match=r"starts may have at most 2\^30 entries"):
        plan("voxelize", "ascend910b", meta(5, 4), None, members, starts, 5, 2**32)

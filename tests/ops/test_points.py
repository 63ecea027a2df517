"""points_in_boxes and locate_points: their values."""

import math

import numpy as np
import pytest
import shapely
import torch

import cannery
from reference import workloads
from reference.box_families import FAMILIES, FORMATS, extreme_boxes, family_pairs, in_format
from reference.point_oracle import excess, wrong_locations, wrong_pairs
from support.real_labels import needs_real_labels

EVERY_CHIP = pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")


def check(backend, points, boxes, box_format, **options):
    """Runs both calls against the oracle, and returns the matrix."""
    inside = backend(cannery.points_in_boxes, points, boxes, box_format, **options)
    index = backend(cannery.locate_points, points, boxes, box_format, **options)
    precision = np.longdouble if points.dtype == torch.float64 else np.float64
    exact = excess(points, boxes, box_format, precision=precision, **options)
    assert (inside.dtype, inside.shape) == (torch.bool, exact.shape)
    assert int(inside.view(torch.uint8).max()) <= 1
    assert wrong_pairs(inside, exact, points.dtype) == 0
    assert torch.equal(index, torch.where(inside.any(-1), inside.byte().argmax(-1), -1))
    return inside


def cloud(*shape, side, columns=3):
    points = side * torch.rand(*shape, columns)
    points[..., 2:3] = 3 * torch.rand(*shape, 1) - 2.3
    return points


def solid_cars(count, side):
    return workloads.with_heights(workloads.cars(count, side))


def on_outlines(boxes, count):
    """For each `xywhr` box, points on its corners and sides, and a little off them."""
    x, y, width, height, angle = boxes.double()[:, None].unbind(-1)
    local = (3 * torch.rand(2, len(boxes), count, dtype=torch.float64) - 1.5).clamp(-0.5, 0.5)
    local *= 1 + torch.tensor([0, 0, 1e-5, -1e-5, 1e-3])[torch.arange(count) % 5].double()
    turned = torch.complex(local[0] * width, local[1] * height) * torch.exp(1j * angle)
    return torch.stack([x + turned.real, y + turned.imag], -1)


@EVERY_CHIP
@pytest.mark.parametrize("box_format", FORMATS)
def test_the_outlines_of_the_hard_families(backend, box_format):
    boxes = torch.cat([family_pairs(name, 4, dtype=torch.float64)[1] for name in FAMILIES])
    flat = on_outlines(boxes, 10).flatten(0, 1)
    points = torch.cat([flat, torch.rand(len(flat), 1) - 0.5], 1)
    for dtype in (torch.float32, torch.float64)[: 1 + backend.is_cpu]:
        inside = check(
            backend, points.to(dtype), in_format(boxes.numpy(), box_format, dtype=dtype), box_format
        )
        assert inside.any()


@pytest.mark.parametrize(
    "options",
    [{"clockwise": False}, {"degrees": True}, {"z_origin": "bottom"}, {"margin": 0.4}, {"margin": -0.8}],
    ids=str,
)
def test_options(backend, options):
    points, boxes = cloud(300, side=10), solid_cars(20, 10)
    inside = check(backend, points, boxes, "xyzwhdr", **options)
    assert not torch.equal(inside, cannery.points_in_boxes(points, boxes))


def test_the_oracle_agrees_with_shapely():
    points, boxes = cloud(500, side=10)[:, :2].double(), workloads.cars(20, 10).double()
    polygons = [
        shapely.affinity.rotate(
            shapely.box(x - w / 2, y - h / 2, x + w / 2, y + h / 2), angle, use_radians=True
        )
        for x, y, w, h, angle in boxes.tolist()
    ]
    covered = shapely.covers(np.array(polygons), shapely.points(points.numpy())[:, None])
    assert torch.equal(excess(points, boxes, "xywhr") <= 0, torch.from_numpy(covered))


@EVERY_CHIP
def test_upright_faces_are_exact(backend):
    faces = torch.tensor([[3.0, 2, 3], [-1, 2, 3], [1, 2.5, 3], [1, 1.5, 3], [1, 2, 6], [1, 2, 0.5]])
    box = torch.tensor([[1, 2, 3.25, 4, 1, 5.5, 0]])
    beyond = faces + 2.0**-21 * (faces - box[:, :3]).sign() * torch.eye(3).repeat_interleave(2, 0)
    on_bottom = box - torch.tensor([0, 0, 2.75, 0, 0, 0, 0])
    for boxes, z_origin in ((box, "center"), (on_bottom, "bottom")):
        index = backend(cannery.locate_points, torch.cat([faces, beyond]), boxes, z_origin=z_origin)
        assert index.tolist() == [0] * 6 + [-1] * 6


def test_the_corners_of_a_corner_format_are_inside(backend):
    corners = torch.randn(200, 2, 3) * torch.logspace(-3, 6, 200)[:, None, None] + 10 * torch.randn(200, 1, 3)
    boxes = torch.cat([corners.flatten(1), torch.zeros(200, 1)], 1)
    assert backend(cannery.points_in_boxes, corners, boxes[:, None], "xyzxyzr").all()


@EVERY_CHIP
@pytest.mark.parametrize("column", range(7))
def test_what_is_not_finite_holds_and_lies_in_nothing(backend, column):
    boxes = torch.tensor([0, 0, 0, 4, 2, 2, 0.3]).repeat(4, 1)
    boxes[:3, column] = torch.tensor([math.nan, math.inf, -math.inf])
    points = torch.zeros(5, 4)
    points[:3, column % 3] = boxes[:3, column]
    points[3, 3] = math.nan  # This column is ignored.
    assert backend(cannery.locate_points, points, boxes).tolist() == [-1, -1, -1, 3, 3]
    assert backend(cannery.points_in_boxes, points, boxes).nonzero().tolist() == [[3, 3], [4, 3]]


@EVERY_CHIP
def test_extreme_values_give_one_answer_on_both_calls(backend):
    boxes = extreme_boxes(200, 5)
    points = torch.cat([boxes[:, :2], extreme_boxes(2000, 5, seed=1)[:, :2]])
    inside = backend(cannery.points_in_boxes, points, boxes, "xywhr")
    index = backend(cannery.locate_points, points, boxes, "xywhr")
    assert inside.any()
    assert torch.equal(index, torch.where(inside.any(-1), inside.byte().argmax(-1), -1))


# Around a register, a repeat, a grid, a block of points, a block of boxes, and the cut among cores.
SIZES = [
    (1, 1, 1),
    (1, 7, 17),
    (1, 63, 64),
    (1, 65, 65),
    (1, 257, 31),
    (1, 1025, 3),
    (1, 3, 257),
    (1, 70, 1025),
    (1, 9, 2100),
    (2, 1100, 129),
    (50, 5, 3),
    (40, 3, 2),
    (1, 2049, 1),
    (3, 130, 33),
]


@EVERY_CHIP
@pytest.mark.parametrize(("batches", "points", "boxes"), SIZES)
def test_sizes(backend, batches, points, boxes):
    side = 2 * math.sqrt(boxes)
    cars = solid_cars(batches * boxes, side).view(batches, boxes, 7)
    at = cloud(batches, points, side=side, columns=3 + points % 3)
    at[:, 0, :3], at[:, -1, :3] = cars[:, 0, :3], cars[:, -1, :3]
    at[:, points // 2] = 0  # Where the boxes that fill up a repeat lie.
    check(backend, at, cars, "xyzwhdr")


def padded(boxes):
    boxes[1::3], boxes[2::7] = 0, math.nan
    return boxes


def with_outliers(boxes):
    boxes[0, :2], boxes[5, 3:5], boxes[-1, 3:5] = 1e9, 30, 1e6
    return boxes


def with_giants(boxes):
    boxes[3::10, 3:5] = 500
    return boxes


# Enough points for the CPU's tree and the NPU's cells, and scenes on which these give up.
SCENES = {
    "sparse": lambda: (solid_cars(40, 100), 100),
    "two blocks": lambda: (solid_cars(1100, 200), 200),
    "crowded": lambda: (solid_cars(70, 3), 12),
    "padded": lambda: (padded(solid_cars(130, 60)), 60),
    "outliers": lambda: (with_outliers(solid_cars(130, 60)), 60),
    "giants": lambda: (with_giants(solid_cars(300, 300)), 300),
    "all padding": lambda: (torch.zeros(70, 7), 1),
}


@EVERY_CHIP
@pytest.mark.parametrize("scene", SCENES)
def test_locating_many_points(backend, scene):
    boxes, side = SCENES[scene]()
    # On an NPU each batch stays on one core, so that a core has many points although they are few.
    batches = 1 if backend.is_cpu else 33
    points = cloud(2100, side=1.2 * side) - torch.tensor([0.1 * side, 0.1 * side, 0])
    points[7], points[8], points[9] = 0, math.nan, math.inf
    points = points.repeat(20 if backend.is_cpu else 1, 1)
    index = backend(cannery.locate_points, points.expand(batches, -1, -1), boxes)
    assert torch.equal(index.view(-1, 2100), index[:1, :2100].expand(index.numel() // 2100, -1))
    assert wrong_locations(index[0, :2100], excess(points[:2100], boxes, "xyzwhdr")) == 0
    if backend.is_cpu:
        inside = cannery.points_in_boxes(points, boxes)
        assert wrong_pairs(inside[:2100], excess(points[:2100], boxes, "xyzwhdr")) == 0


@EVERY_CHIP
@pytest.mark.parametrize("name", workloads.LABEL_FILES)
@needs_real_labels
def test_real_boxes(backend, name):
    path = workloads.LABEL_FOLDER / name
    boxes = torch.cat([frame for frame, _ in workloads.consecutive_frames(path)])[::7][:300]
    flat = on_outlines(boxes[:, [0, 1, 3, 4, 6]], 5).float()
    z = boxes[:, None, 2:3] + boxes[:, None, 5:6] * torch.tensor([-0.5, 0, 0.5, 0.3, 0.6])[:, None]
    assert (
        check(backend, torch.cat([flat, z], -1).flatten(0, 1), boxes, "xyzwhdr").any(0).float().mean() > 0.5
    )

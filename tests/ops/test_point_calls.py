"""points_in_boxes and locate_points: their arguments, threads and memory."""

import math

import numpy as np
import pytest
import torch

import cannery
from reference.point_oracle import excess, wrong_locations
from reference.point_workloads import city, cloud, lidar
from reference.workloads import cars
from support.resources import using_threads, with_peak_growth

each_call = pytest.mark.parametrize("call", [cannery.points_in_boxes, cannery.locate_points])
ONCE_EACH = pytest.mark.backends("cpu", "ascend910b")


@ONCE_EACH
@each_call
def test_further_columns_and_layouts_change_nothing(backend, call):
    points, boxes, _ = lidar(100, 9, 8)
    expected = backend(call, points, boxes)
    for columns in (5, 8, 9, 131):
        wide = torch.cat([points, torch.full((100, columns - 3), math.nan)], 1)
        assert torch.equal(backend(call, wide, boxes), expected)
    assert torch.equal(backend(call, points.T.contiguous().T, boxes.repeat(1, 2)[:, 7:]), expected)


@ONCE_EACH
@each_call
@pytest.mark.parametrize("dtype", [torch.float16, torch.int32])
def test_other_types_count_by_their_values(backend, call, dtype):
    points, boxes = cloud(100, 8).to(dtype), cars(9, 8)
    assert torch.equal(backend(call, points, boxes, "xywhr"), backend(call, points.float(), boxes, "xywhr"))


@ONCE_EACH
def test_upright_boxes_hold_the_pixels_on_their_edges(backend):
    pixels = torch.cartesian_prod(torch.arange(6), torch.arange(5))
    inside = backend(cannery.points_in_boxes, pixels, torch.tensor([[1, 2, 4, 3]]), "xyxy").view(6, 5)
    assert inside[1:5, 2:4].all()
    assert inside.sum() == 8


@ONCE_EACH
@each_call
def test_leading_sizes_broadcast(backend, call):
    points, boxes = cloud(60, 6).view(3, 20, 3), cars(10, 6).view(2, 1, 5, 5)
    result = backend(call, points, boxes, "cxcywhr")
    assert torch.equal(result[1, 2], backend(call, points[2], boxes[1, 0], "xywhr"))
    deep = call(points[0].view(*[1] * 7, 20, 3), boxes[0, 0], "xywhr")
    assert torch.equal(deep, call(points[0], boxes[0, 0], "xywhr")[(None,) * 7])


@pytest.mark.backends("cpu", "ascend910b", "ascend310p")
@pytest.mark.parametrize(("batches", "points", "boxes"), [(0, 3, 4), (2, 0, 4), (2, 70, 0), (1, 5000, 0)])
def test_empty_input(backend, batches, points, boxes):
    arguments = torch.zeros(batches, points, 3), torch.zeros(batches, boxes, 7)
    assert backend(cannery.points_in_boxes, *arguments).shape == (batches, points, boxes)
    assert torch.equal(backend(cannery.locate_points, *arguments), torch.full((batches, points), -1))


@each_call
@pytest.mark.parametrize("batches", [1, 40])
def test_any_number_of_threads_gives_the_same_result(call, batches):
    points, boxes, _ = lidar(80_000, 200, 50)
    results = []
    for threads in (1, 3):
        with using_threads(threads):
            results.append(call(points.view(batches, -1, 3), boxes.view(batches, -1, 7)))
    assert torch.equal(*results)


def test_locating_two_million_points_needs_little_beyond_the_result():
    points, boxes, box_format = city()
    index, growth = with_peak_growth(lambda: cannery.locate_points(points, boxes))
    assert growth < index.nbytes / 2**20 + 8
    assert wrong_locations(index[::2001], excess(points[::2001], boxes, box_format)) == 0


@pytest.mark.backends("ascend910b")
def test_ten_times_the_boxes_do_not_cost_ten_times_the_cycles(backend):
    if backend.soc is None:
        pytest.skip("only the simulator counts cycles")
    cycles = []
    for boxes in (50, 500):
        points, cars, _ = lidar(6000, boxes, 6 * math.sqrt(boxes))
        backend(cannery.locate_points, points.expand(48, -1, -1), cars)
        cycles.append(backend.run.cycles)
    assert cycles[1] < 3 * cycles[0]


@each_call
@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"points": torch.ones(4, 2)}, ValueError, "points must have at least 3 columns for xyzwhdr boxes"),
        (
            {"points": torch.ones(3)},
            ValueError,
            r"points must have shape \[..., points, columns\], got \[3\]",
        ),
        ({"points": np.ones((4, 3))}, TypeError, "points must be a torch.Tensor"),
        ({"boxes": torch.ones(2, 5)}, ValueError, "box_format must be given for boxes of 5 columns"),
        ({"boxes": torch.ones(2, 8), "box_format": "xyxyxyxy"}, ValueError, "box_format must be"),
        ({"boxes": torch.ones(2, 9), "box_format": "xyzwhdr"}, ValueError, r"pass boxes\[..., :7\]"),
        (
            {"boxes": torch.ones(3, 2, 7)},
            ValueError,
            "points and boxes must have leading sizes that broadcast",
        ),
        ({"margin": math.nan}, ValueError, "margin must be between"),
        ({"margin": None}, TypeError, "margin must be a number"),
        ({"z_origin": "top"}, ValueError, "z_origin must be one of"),
    ],
)
def test_bad_arguments_are_named(call, changes, error, message):
    with pytest.raises(error, match=message):
        call(**{"points": torch.ones(2, 4, 3), "boxes": torch.ones(2, 7)} | changes)


def test_more_boxes_than_a_chip_can_count_are_refused():
    boxes = torch.empty((1 << 22) + 1, 4)
    with cannery.simulate("ascend310p"), pytest.raises(ValueError, match="at most 4194304 rows on this chip"):
        cannery.locate_points(torch.zeros(1, 2), boxes, "xyxy")

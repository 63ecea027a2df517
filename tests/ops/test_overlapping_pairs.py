"""overlapping_pairs against exact clipping, and against the matrix of the same backend."""

import math

import numpy as np
import pytest
import shapely
import torch

import cannery
from cannery._ops import _plane_order
from reference import workloads
from reference.box_families import FORMATS, all_family_pairs, crowds_and_strays, extreme_boxes
from reference.box_oracle import exact_overlap, iou_tolerance
from reference.quad_families import as_rows, corners_of
from reference.workloads import cars, with_heights
from support.real_labels import needs_real_labels
from support.resources import using_threads, with_peak_growth

EVERY_CHIP = pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
ONCE_EACH = pytest.mark.backends("cpu", "ascend910b")


def as_matrix(pairs, a, b):
    a_index, b_index, values = pairs
    assert a_index.dtype == b_index.dtype == torch.int64
    assert ((a_index * len(b) + b_index).diff() > 0).all(), "the pairs rise, and none comes twice"
    assert ((a_index >= 0) & (b_index >= 0) & (values > 0)).all()
    return values.new_zeros(len(a), len(b)).index_put_((a_index, b_index), values)


def assert_like_matrix(backend, a, b, box_format="xywhr", threshold=0.0, volume=False, mode="iou", **options):
    """Returns the number of pairs."""
    measure = cannery.boxes_overlap_3d if volume else cannery.boxes_overlap_bev
    matrix = backend(measure, a, b, box_format, mode=mode, **options)
    options |= {"threshold": threshold, "volume": volume, "mode": mode}
    pairs = backend(cannery.overlapping_pairs, a, b, box_format, **options)
    assert torch.equal(as_matrix(pairs, a, b), torch.where(matrix > threshold, matrix, 0))
    return len(pairs[0])


def assert_exact(backend, a, b, box_format, **options):
    found = as_matrix(backend(cannery.overlapping_pairs, a, b, box_format, **options), a, b).numpy()
    exact = exact_overlap(a, b, box_format, mode="iou", **options)
    assert np.all(np.abs(found - exact) <= iou_tolerance(a, b, box_format))
    assert exact.max() > 0.5


@pytest.mark.backends("cpu", "ascend910b-perturbed", "ascend950", "ascend310p")
@pytest.mark.parametrize("box_format", FORMATS)
def test_the_hard_families(backend, box_format):
    a, b, _ = all_family_pairs(3, box_format)
    assert_exact(backend, a, b, box_format, volume=box_format == "xyzwhdr")


@EVERY_CHIP
@pytest.mark.parametrize("name", workloads.LABEL_FILES)
@needs_real_labels
def test_real_boxes(backend, name):
    path = workloads.LABEL_FOLDER / name
    a, b = (torch.cat(frames)[:200] for frames in zip(*workloads.consecutive_frames(path), strict=True))
    assert_exact(backend, a, b, "xyzwhdr", volume=True)


@EVERY_CHIP
@pytest.mark.parametrize("side", [3, 60])
def test_quadrilaterals_agree_with_shapely(backend, side):
    a, b = (
        as_rows(corners_of(cars(count, side, seed=count))) + 0.4 * torch.rand(count, 8) for count in (40, 150)
    )
    found = as_matrix(backend(cannery.overlapping_pairs, a, b, "xyxyxyxy", mode="overlap"), a, b)
    of_a, of_b = (shapely.polygons(each.double().view(-1, 4, 2).numpy()) for each in (a, b))
    exact = shapely.area(shapely.intersection(of_a[:, None], of_b))
    np.testing.assert_allclose(found, exact, rtol=0, atol=5e-5)
    assert not found[shapely.distance(of_a[:, None], of_b) > 1e-4].any()


@ONCE_EACH
@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0.3},
        {"mode": "iof", "threshold": 0.5, "clockwise": False},
        {"mode": "overlap", "threshold": 2, "degrees": True},
        {"volume": True, "z_origin": "bottom"},
        {"box_format": "xyzxyzr", "volume": True},
    ],
    ids=str,
)
def test_options(backend, options):
    a, b = with_heights(cars(70, 12)), with_heights(cars(50, 12, seed=1), seed=5)
    assert assert_like_matrix(backend, a, b, **{"box_format": "xyzwhdr"} | options) > 20


@ONCE_EACH
def test_upright_boxes_and_a_value_equal_to_the_threshold(backend):
    a, b = torch.tensor([[0, 0, 4, 2]]), torch.tensor([[4, 0, 8, 2], [0, 0, 2, 2], [0, 0, 3, 2]])
    for threshold, expected in ((0, [1, 2]), (0.5, [2]), (math.inf, [])):
        _, b_index, values = backend(cannery.overlapping_pairs, a, b, "xyxy", threshold=threshold)
        assert (b_index.tolist(), values.dtype) == (expected, torch.float32)


# Around a repeat, a block, a band, the columns that are skipped by chunks, and the cut among cores.
SIZES = [(1, 1), (3, 65), (65, 3), (47, 249), (49, 769), (897, 40), (1, 4097), (5, 5121), (300, 513)]


@EVERY_CHIP
@pytest.mark.parametrize("crowded", [False, True])
@pytest.mark.parametrize(("rows", "columns"), SIZES)
def test_sizes(backend, rows, columns, crowded):
    side = 4 if crowded else 3 * math.sqrt(max(rows, columns))
    a, b = cars(rows, side), cars(columns, side, seed=1)
    b[0], b[-1] = a[0], a[-1]
    assert assert_like_matrix(backend, a, b) > 0


@EVERY_CHIP
def test_crowds_among_strays(backend):
    """Some bands and some cores have far more pairs than the others."""
    a, b = cars(2500, 400), cars(300, 400, seed=1)
    a[1000:1060, :2] /= 200
    b[40:240, :2] /= 200
    assert assert_like_matrix(backend, a, b) > 10_000
    assert assert_like_matrix(backend, crowds_and_strays(200), crowds_and_strays(300, seed=1)) > 0


@EVERY_CHIP
def test_long_lists_in_spatial_order(backend):
    """b has two pages of chunks. Boxes that are not finite are in no pair, and hide no other."""
    anchors, truths = workloads.anchors()
    anchors[5::1000, 2], anchors[300:600], truths[1] = math.nan, 0, math.inf
    truths[2, 0] = 65.5
    assert assert_like_matrix(backend, truths[:9], anchors) > 2000


@ONCE_EACH
def test_long_lists_in_no_order(backend, monkeypatch):
    monkeypatch.setattr(_plane_order, "_MIN_PAIRS", 0)
    a, b = cars(4100, 200), cars(4200, 200, seed=1)
    a[::50], b[::70, 1], b[1::90], b[3, 2:4] = math.nan, math.inf, 0, 100
    found = as_matrix(backend(cannery.overlapping_pairs, a, b, "xywhr"), a, b)
    torch.testing.assert_close(found, cannery.boxes_iou_bev(a, b, "xywhr").nan_to_num(0), rtol=0, atol=4e-6)


@ONCE_EACH
def test_extreme_values(backend):
    assert assert_like_matrix(backend, extreme_boxes(150, 5), extreme_boxes(200, 5, seed=1)) > 0


@EVERY_CHIP
@pytest.mark.parametrize(("rows", "columns"), [(0, 0), (0, 5000), (70, 0)])
def test_empty_lists(backend, rows, columns):
    pairs = backend(cannery.overlapping_pairs, cars(rows, 2), cars(columns, 2), "xywhr")
    assert [(each.shape, each.dtype) for each in pairs] == [((0,), torch.int64)] * 2 + [((0,), torch.float32)]


def test_any_number_of_threads_gives_the_same_bits():
    for a, b in ((cars(3000, 60), cars(2500, 60, seed=1)), (cars(900, 9).double(), cars(700, 9).double())):
        results = []
        for threads in (1, 3):
            with using_threads(threads):
                results.append(cannery.overlapping_pairs(a, b, "xywhr"))
        torch.testing.assert_close(*results, rtol=0, atol=0)
        assert results[0][2].dtype == a.dtype


def test_a_scene_of_a_million_boxes():
    boxes = cars(1_000_000, 3188)
    pairs, growth = with_peak_growth(lambda: cannery.overlapping_pairs(boxes, boxes, "xywhr"))
    assert growth < 4 * sum(each.nbytes for each in pairs) / 2**20
    some = pairs[0] % 100_003 == 0
    found = as_matrix((pairs[0][some] // 100_003, pairs[1][some], pairs[2][some]), boxes[::100_003], boxes)
    assert torch.equal(found, cannery.boxes_iou_bev(boxes[::100_003], boxes, "xywhr"))


def test_a_short_result_does_not_keep_the_room_of_a_long_one():
    boxes = cars(1000, 1000)
    for each in cannery.overlapping_pairs(boxes, boxes, "xywhr"):
        assert each.untyped_storage().nbytes() <= 2 * each.nbytes


def test_it_compiles_whole_with_dynamic_sizes():
    def weighted(a, b):
        a_index, b_index, values = cannery.overlapping_pairs(a, b, "xywhr", threshold=0.1)
        return a_index + b_index, 2 * values

    compiled = torch.compile(weighted, fullgraph=True, dynamic=True, backend="aot_eager")
    for a, b in ((cars(30, 9), cars(20, 9)), (cars(9, 9), cars(50, 9) + 99)):
        torch.testing.assert_close(compiled(a, b), weighted(a, b), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"threshold": -0.1}, ValueError, "threshold must be 0 or more, got -0.1"),
        ({"threshold": math.nan}, ValueError, "threshold must be 0 or more, got nan"),
        ({"threshold": "0"}, TypeError, "threshold must be a number, got str"),
        ({"mode": "giou"}, ValueError, "mode must be one of 'overlap', 'iou', 'iof', got 'giou'"),
        ({"volume": True}, ValueError, "box_format must be xyzxyzr or xyzwhdr for 3-D overlap, got xywhr"),
        ({"b": torch.ones(2, 3, 5)}, ValueError, r"b must have shape \[boxes, columns\], got \[2, 3, 5\]"),
        ({"b": torch.ones(3, 4)}, ValueError, "b must have 5 columns for xywhr"),
        ({"a": np.ones((3, 5))}, TypeError, "a must be a torch.Tensor"),
    ],
)
def test_bad_arguments_are_named(changes, error, message):
    with pytest.raises(error, match=message):
        cannery.overlapping_pairs(**{"a": cars(3, 2), "b": cars(3, 2), "box_format": "xywhr"} | changes)


def test_more_boxes_than_a_chip_can_count_are_refused():
    boxes = torch.empty((1 << 22) + 1, 4)
    with cannery.simulate("ascend310p"), pytest.raises(ValueError, match="at most 4194304 boxes each"):
        cannery.overlapping_pairs(boxes[:1], boxes, "xyxy")

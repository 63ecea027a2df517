"""Sizes and densities that send the box kernels down each path and over each boundary."""

import math

import pytest
import torch

import cannery
from reference import workloads
from reference.box_families import FORMATS, in_format
from reference.box_gradients import found_gradients
from reference.box_oracle import exact_overlap, iou_tolerance

DENSE, SPARSE, EMPTY = 2, 100, 1e6  # The side of the square that the boxes lie in.
one_chip = pytest.mark.backends("ascend910b")
both_chips = pytest.mark.backends("ascend910b", "ascend950")


def cars(*shape, side, seed=0):
    return workloads.cars(math.prod(shape), side, seed).view(*shape, 5)


def two_sets(shape, side):
    *batches, rows, columns = shape
    return cars(*batches, rows, side=side), cars(*batches, columns, side=side, seed=1)


def assert_same_bits(got, expected):
    torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)
    assert not got.nan_to_num().signbit().any()


def checked_matrix(backend, a, b, box_format="xywhr", call=cannery.boxes_overlap_bev, mode="iou"):
    """The CPU backend vouches for every place, and the aligned kernel for the bits of some."""
    got = backend(call, a, b, box_format, mode=mode)
    torch.testing.assert_close(got, call(a, b, box_format, mode=mode), rtol=1e-5, atol=1e-5, equal_nan=True)
    places = torch.cat([got.nonzero()[:: got.count_nonzero() // 400 + 1], (got == 0).nonzero()[:100]]).T
    pairs = a[tuple(places[:-1])], b[(*places[:-2], places[-1])]
    assert_same_bits(got[tuple(places)], backend(call, *pairs, box_format, mode=mode, aligned=True))
    return got


def check_matches(backend, a, b, box_format="xywhr", mode="iou"):
    matrix = backend(cannery.boxes_overlap_bev, a, b, box_format, mode=mode)
    a_best, a_index, b_best, b_index = backend(cannery.match_boxes, a, b, box_format, mode=mode)
    for best, index, axis in ((a_best, a_index, -1), (b_best, b_index, -2)):
        assert_same_bits(best, matrix.max(axis).values)
        assert torch.equal(index, matrix.max(axis).indices)


SHAPES = [
    # Around a block of UB, a repeat, and the fewest columns and pairs of a grid.
    *[(9, columns) for columns in (1, 7, 8, 9, 27, 28, 44, 45, 63, 64, 65, 127, 129)],
    # Around the rows of a grid and the pairs of one core.
    *[(rows, 64) for rows in (1, 6, 7, 31, 32, 33, 35, 65)],
    # One side far longer than the other, around the lanes of a list and the boxes of a block.
    *[(1, 959), (1, 961), (2, 1025), (959, 1), (961, 1), (1025, 2), (700, 5), (3, 2100)],
    # More than one core along both axes, and batches that share a block or do not.
    *[
        (150, 200),
        (70, 1, 1),
        (600, 1, 1),
        (50, 3, 5),
        (2000, 5, 3),
        (7, 30, 30),
        (200, 20, 9),
        (2, 3, 41, 70),
    ],
]


@one_chip
@pytest.mark.parametrize("side", [DENSE, 40])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_sizes_around_the_boundaries(backend, shape, side):
    a, b = two_sets(shape, side)
    checked_matrix(backend, a, b)
    check_matches(backend, a, b)


# ascend310p stores whole blocks of 8 floats. These sizes would leave fewer for the last tile, block or core.
SHORT_ENDS = [
    (1, 1),
    (2, 3),
    (3, 3),
    (17, 1, 1),
    (600, 1, 1),
    (2001, 1, 3),
    (9, 65),
    (40, 37),
    (90, 131),
    (5, 773),
]
SHORT_ENDS += [(2, 1025), (1, 7683), (961, 1), (1025, 2), (7683, 1), (2, 3, 41, 70), (250, 1027)]


@pytest.mark.backends("ascend310p")
@pytest.mark.parametrize("side", [DENSE, 40])
@pytest.mark.parametrize("shape", SHORT_ENDS, ids=str)
def test_sizes_that_end_within_a_block(backend, shape, side):
    a, b = two_sets(shape, side)
    a[..., -1, :] = b[..., -1, :]  # The last pair is a hit.
    checked_matrix(backend, a, b)


@both_chips
@pytest.mark.parametrize("shape", [(49, 249, 257), (60_000, 3), (3, 60_000), (49, 1000, 9)], ids=str)
def test_several_blocks_on_each_core(backend, shape):
    a, b = two_sets(shape, 2 * SPARSE)
    checked_matrix(backend, a, b)
    check_matches(backend, a, b)


@one_chip
def test_blocks_of_one_core_change_between_sparse_dense_and_empty(backend):
    sides = [SPARSE, DENSE, DENSE, SPARSE, EMPTY, DENSE]
    a = torch.cat([cars(1, 900, side=side, seed=seed) for seed, side in enumerate(sides)], 1)
    a, b = a.expand(25, -1, -1), cars(25, 2, side=DENSE)
    checked_matrix(backend, a, b)
    check_matches(backend, a, b)


@both_chips
@pytest.mark.parametrize("crowd", [30, 60, 75])
def test_more_near_pairs_than_one_list_holds(backend, crowd):
    """The first two crowds fill one list and several; the last is too many to list."""
    a, b = two_sets((48, 200, 250), EMPTY)
    a[0, :crowd], b[0, -crowd:] = two_sets((crowd, crowd), DENSE)
    assert checked_matrix(backend, a, b).count_nonzero() > 0.9 * crowd**2
    check_matches(backend, a, b)


@one_chip
def test_near_pairs_in_too_many_words_to_list(backend):
    a, b = two_sets((48, 200, 250), EMPTY)
    a[0], b[0, ::16] = two_sets((200, 16), DENSE)
    checked_matrix(backend, a, b)


@pytest.mark.backends("ascend910b-perturbed", "ascend950")
@pytest.mark.parametrize("box_format", FORMATS)
@pytest.mark.parametrize(("shape", "side"), [((70, 70), DENSE), ((70, 70), 60), ((300, 5), DENSE)], ids=str)
def test_every_layout_on_every_path(backend, box_format, shape, side):
    a, b = (in_format(boxes, box_format, seed) for seed, boxes in enumerate(two_sets(shape, side)))
    volume = "z" in box_format
    call = cannery.boxes_overlap_3d if volume else cannery.boxes_overlap_bev
    exact = exact_overlap(a, b, box_format, mode="iou", volume=volume)
    error = abs(checked_matrix(backend, a, b, box_format, call).numpy() - exact)
    assert (error <= iou_tolerance(a, b, box_format)).all()
    checked_matrix(backend, a, b, box_format, call, "iof")
    check_matches(backend, a, b, box_format, "overlap")


@both_chips
@pytest.mark.parametrize(
    ("shape", "side"), [((100, 130), DENSE), ((100, 130), SPARSE), ((200, 5), DENSE)], ids=str
)
def test_boxes_that_are_not_finite_reach_every_pair_of_theirs(backend, shape, side):
    a, b = two_sets(shape, side)
    a[-1, 0], a[70, 4], b[3, 2] = -math.nan, math.inf, math.nan
    expected = torch.zeros(shape, dtype=torch.bool)
    expected[[70, -1]] = expected[:, 3] = True
    assert torch.equal(checked_matrix(backend, a, b).isnan(), expected)
    check_matches(backend, a, b)


PADDED_SHAPES = [(300, 100), (70, 330), (1100, 13), (3, 1100), (2, 130, 67)]


def padded(shape, filler):
    """Each list ends in padding, and has some more here and there."""
    a, b = two_sets(shape, 60)
    for boxes in (a, b):
        boxes[..., 2 * boxes.shape[-2] // 3 :, :] = boxes[..., 5::29, :] = filler
    return a, b


@pytest.mark.backends("ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize("shape", PADDED_SHAPES, ids=str)
def test_lists_padded_with_nan_and_with_zeros(backend, shape):
    (nan_a, nan_b), (zero_a, zero_b) = padded(shape, math.nan), padded(shape, 0)
    for a, b in [(nan_a, nan_b), (nan_a, zero_b), (zero_a, nan_b), (zero_a, zero_b)]:
        expected = a[..., :, None, 0].isnan() | b[..., None, :, 0].isnan()
        assert torch.equal(checked_matrix(backend, a, b).isnan(), expected)


@both_chips
@pytest.mark.parametrize("shape", PADDED_SHAPES, ids=str)
def test_padding_of_nan_spoils_only_the_gradients_that_use_it(backend, shape):
    a, b = padded(shape, math.nan)
    is_padding = cannery.boxes_iou_bev(a, b, "xywhr").isnan()
    grad = torch.randn(is_padding.shape).masked_fill(is_padding, 0)
    grad[..., 0, -1] = grad[..., -1, 1] = 1
    found = found_gradients(backend, a, b, grad, "xywhr", mode="iou")
    clean = found_gradients(backend, *padded(shape, 0), grad, "xywhr", mode="iou")
    for got, expected, axis in zip(found, clean, (-1, -2), strict=True):
        expected[(is_padding & (grad != 0)).any(axis)] = math.nan
        torch.testing.assert_close(got, expected, rtol=0, atol=1e-5, equal_nan=True)


@pytest.mark.parametrize("filler", [0, math.nan])
def test_padding_costs_at_most_twice_as_much_as_boxes(filler):
    def cycles(a, b):
        with cannery.simulate("ascend910b") as run:
            cannery.boxes_iou_bev(a.requires_grad_(), b, "xywhr").nansum().backward()
        return torch.tensor([launch.cycles for launch in run.launches])

    assert (cycles(*padded((700, 700), filler)) <= 2 * cycles(*two_sets((700, 700), 60))).all()


def anchors(count):
    """In spatial order, and each one twice, so that matches tie."""
    place = torch.arange(count) // 2
    return torch.stack(
        [place // 200 * 2.0, place % 200 * 2.0, *torch.tensor([[3.9], [1.6], [0]]).expand(3, count)], 1
    )


@both_chips
@pytest.mark.parametrize("box_format", ["xywhr", "xyzxyzr"])
@pytest.mark.parametrize(("batches", "count", "cars_count"), [(1, 700, 3), (1, 5001, 130), (25, 1900, 20)])
def test_matching_boxes_in_spatial_order(backend, batches, count, cars_count, box_format):
    few = cars(cars_count, side=400) * torch.tensor([0.02, 1, 1, 1, 1])
    few[-1] = few[0]
    a, b = (in_format(boxes, box_format).expand(batches, -1, -1) for boxes in (anchors(count), few))
    check_matches(backend, a, b, box_format, "iof")
    check_matches(backend, b, a, box_format, "iof")


@one_chip
@pytest.mark.parametrize("spoiled", [0, 1])
def test_boxes_that_are_not_finite_among_boxes_in_spatial_order(backend, spoiled):
    a, b = anchors(900), cars(20, side=400)
    (a, b)[spoiled][-3, 1] = math.nan
    check_matches(backend, a, b)
    check_matches(backend, b, a)


@one_chip
@pytest.mark.parametrize("side", [DENSE, SPARSE])
@pytest.mark.parametrize("shape", [(7, 3), (60, 1), (1, 60)], ids=str)
def test_ties_between_tiles_blocks_and_cores_go_to_the_lowest_index(backend, shape, side):
    boxes = cars(37, side=side)
    check_matches(backend, boxes.repeat(shape[0], 1), boxes.repeat(shape[1], 1))


@pytest.mark.backends("ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize("count", [1, 63, 64, 65, 257, 48 * 256 + 1, 60_000])
def test_aligned_sizes(backend, count):
    a, b = two_sets((count, count), DENSE)
    got = backend(cannery.boxes_iou_bev, a, b, "xywhr", aligned=True)
    torch.testing.assert_close(got, cannery.boxes_iou_bev(a, b, "xywhr", aligned=True), rtol=0, atol=1e-5)


@pytest.mark.backends("cpu", "ascend910b-perturbed")
@pytest.mark.parametrize("box_format", FORMATS)
def test_culling_changes_no_result_over_the_whole_range_of_floats(backend, box_format):
    generator = torch.Generator().manual_seed(0)
    shape = (2, 60, len(box_format))
    exponents = torch.rand(shape, generator=generator) * 83.5 - 45
    a, b = 10**exponents * torch.randint(-1, 2, shape, generator=generator)
    call = cannery.boxes_iou_3d if "z" in box_format else cannery.boxes_iou_bev
    pairs = a.repeat_interleave(len(b), 0), b.repeat(len(a), 1)
    unculled = backend(call, *pairs, box_format, aligned=True).view(len(a), len(b))
    assert not ((unculled < 0) | (unculled > 1)).any()

    # Far and tiny boxes make the block sparse enough to be culled.
    apart = in_format(cars(900, side=1) * 1e-3 + torch.tensor([1e4, 1e4, 0, 0, 0]), box_format)
    assert_same_bits(backend(call, a, torch.cat([b, apart]), box_format)[:, : len(b)], unculled)

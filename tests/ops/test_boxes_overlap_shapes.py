"""The overlap calls on every size, layout and type of input."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import cannery
from reference.box_families import FORMATS, crowds_and_strays, extreme_boxes
from reference.box_oracle import exact_overlap
from reference.workloads import cars
from support.resources import using_threads, with_peak_growth

pytestmark = pytest.mark.backends("cpu", "ascend910b")

# Around registers, words, repeats, cores and tiles.
EDGES = [1, 2, 2049] + [size + step for size in (8, 16, 48, 64, 128, 256, 512, 1024) for step in (-1, 0, 1)]
KINDS = 211  # Long lists repeat so many boxes, so that one small exact matrix checks them all.


@pytest.fixture(scope="module")
def pool():
    a, b = crowds_and_strays(KINDS), crowds_and_strays(KINDS, seed=1)
    return a, b, torch.tensor(exact_overlap(a, b, "xywhr", mode="iof"), dtype=torch.float32)


def assert_picks_right(backend, pool, a_shape, b_shape, aligned=False):
    """IoF tells a from b."""
    a, b, exact = pool
    rows, columns = (
        torch.arange(torch.Size(shape).numel()).view(shape) % KINDS for shape in (a_shape, b_shape)
    )
    found = backend(cannery.boxes_overlap_bev, a[rows], b[columns], "xywhr", mode="iof", aligned=aligned)
    expected = exact[rows, columns] if aligned else exact[rows[..., None], columns[..., None, :]]
    torch.testing.assert_close(found, expected, rtol=0, atol=8e-6)


@pytest.mark.parametrize("size", EDGES)
def test_sizes_around_every_boundary(backend, pool, size):
    for other in (1, 19):
        assert_picks_right(backend, pool, [size], [other])
        assert_picks_right(backend, pool, [other], [size])
    assert_picks_right(backend, pool, [size], [size], aligned=True)


@pytest.mark.parametrize(
    ("m", "n"), [(129, 127), (300, 127), (300, 128), (513, 1025), (9001, 40), (40, 9001)]
)
def test_many_tiles(backend, pool, m, n):
    assert_picks_right(backend, pool, [m], [n])


def test_many_aligned_tiles(backend, pool):
    assert_picks_right(backend, pool, [100_003], [100_003], aligned=True)


@pytest.mark.parametrize(
    ("batch", "m", "n"),
    [([1], 5, 3), ([100], 3, 2), ([2, 3], 130, 9), ([3], 70, 1030), ([2, 1, 1, 2, 1, 2], 4, 4)],
)
def test_batches(backend, pool, batch, m, n):
    assert_picks_right(backend, pool, [*batch, m], [*batch, n])
    assert_picks_right(backend, pool, [*batch, m], [*batch, m], aligned=True)


@pytest.mark.parametrize(
    ("a_shape", "b_shape"), [([0], [4]), ([4], [0]), ([0], [0]), ([0, 3], [0, 4]), ([2, 0], [2, 4])]
)
def test_empty_lists(backend, pool, a_shape, b_shape):
    assert_picks_right(backend, pool, a_shape, b_shape)
    if a_shape == b_shape:
        assert_picks_right(backend, pool, a_shape, b_shape, aligned=True)


def test_views_give_the_same_bits(backend):
    table = torch.cat([crowds_and_strays(80, box_format="xyzwhdr"), torch.ones(80, 2)], 1)
    boxes = table[:, :7].contiguous()
    for view in (table[:, :7], boxes[3:], boxes[::2], boxes.T.contiguous().T, boxes[5].expand(9, 7)):
        expected = backend(cannery.boxes_iou_3d, view.clone(memory_format=torch.contiguous_format), boxes)
        assert torch.equal(backend(cannery.boxes_iou_3d, view, boxes), expected)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.int64, torch.int16, torch.uint8])
def test_other_types_give_float32(backend, dtype):
    computed = torch.float64 if dtype == torch.int64 and backend.is_cpu else torch.float32
    a, b = cars(20, 4).abs().to(dtype), cars(30, 4, seed=1)
    for other in (b, b.abs().to(dtype)):
        expected = backend(cannery.boxes_iou_bev, a.to(computed), other.to(computed), "xywhr").float()
        torch.testing.assert_close(
            backend(cannery.boxes_iou_bev, a, other, "xywhr"), expected, rtol=0, atol=0
        )


def test_float64_on_either_side_promotes():
    a, b = cars(20, 4), cars(30, 4, seed=1)
    expected = cannery.boxes_iou_bev(a.double(), b.double(), "xywhr")
    for pair in ((a.double(), b), (a, b.double())):
        torch.testing.assert_close(cannery.boxes_iou_bev(*pair, "xywhr"), expected, rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("box_format", FORMATS)
def test_cpu_gives_the_same_bits_on_every_path(box_format, dtype):
    """Aligned pairs are never culled; a tall matrix is swept by columns."""
    ordinary = crowds_and_strays(300, box_format=box_format)
    boxes = torch.cat([ordinary, extreme_boxes(100, ordinary.shape[1])]).to(dtype)
    call = cannery.boxes_overlap_3d if "z" in box_format else cannery.boxes_overlap_bev
    for b in (boxes, boxes[::5]):
        every_pair = torch.broadcast_tensors(boxes[:, None], b[None])
        expected = call(*every_pair, box_format, mode="iof", aligned=True)
        assert torch.equal(call(boxes, b, box_format, mode="iof"), expected)


@pytest.mark.parametrize(("m", "n"), [(700, 1100), (9000, 50), (50, 9000), (100_000, None)])
def test_cpu_gives_the_same_bits_on_any_number_of_threads(m, n):
    a, b = crowds_and_strays(m), crowds_and_strays(n or m, seed=1)
    results = []
    for threads in (1, 2, 7):
        with using_threads(threads):
            results.append(cannery.boxes_iou_bev(a, b, "xywhr", aligned=n is None))
    assert all(torch.equal(results[0], other) for other in results[1:])


def iou_sum(seed):
    return cannery.boxes_iou_bev(cars(600, 20, seed), cars(600, 20), "xywhr").numpy().sum()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_calls_from_threads_and_forked_workers():
    with using_threads(2):
        expected = list(map(iou_sum, range(4)))
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(iou_sum, range(4))) == expected
        with multiprocessing.get_context("fork").Pool(2) as workers:
            assert workers.map_async(iou_sum, range(4)).get(timeout=60) == expected


def test_memory_beyond_the_result_is_small():
    a, b = cars(4096, 30), cars(4096, 30, seed=1)
    iou, growth = with_peak_growth(lambda: cannery.boxes_iou_bev(a, b, "xywhr"))
    assert growth - iou.nbytes / 2**20 < 8

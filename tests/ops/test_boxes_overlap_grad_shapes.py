"""The sums of the gradient for every size, density and layout of input."""

import math

import numpy as np
import pytest
import torch

import cannery
from cannery.testing._backend import Backend
from reference.box_families import crowds_and_strays, in_format
from reference.box_gradients import found_gradients, pair_gradients
from reference.box_oracle import exact_overlap
from reference.workloads import cars
from support.resources import using_threads, with_peak_growth

pytestmark = pytest.mark.backends("cpu", "ascend910b")

# Long lists repeat a few boxes, so that one small exact table checks them all.
CROWD, STRAYS = 29, 100
KINDS = {
    "crowd": lambda index: index % CROWD,
    "strays": lambda index: CROWD + index % STRAYS,
    "mixed": lambda index: torch.where(index // 150 % 2 == 0, index % CROWD, CROWD + index % STRAYS),
}
EDGES = [1, 2, 7, 8, 9, 15, 17, 27, 28, 63, 64, 65, 127, 129, 249, 511, 1023, 1025]


@pytest.fixture(scope="module")
def pool():
    """Boxes of a and of b, and the exact gradients of each pair. IoF tells a from b."""
    a, b = (crowds_and_strays(100 + STRAYS, seed)[100 - CROWD :] for seed in (0, 1))
    rows, columns = np.nonzero(exact_overlap(a, b, "xywhr"))
    exact = np.zeros((2, len(a), len(b), 5))
    exact[:, rows, columns] = pair_gradients(a[rows], b[columns], "xywhr", mode="iof")
    return a, b, torch.tensor(exact, dtype=torch.float32)


def random(*shape):
    return torch.rand(shape, generator=torch.Generator().manual_seed(0)) - 0.3


def assert_sums_right(backend, pool, batch, m, n=None, kinds="mixed", grad=None):
    """Without `n` the pairs are aligned."""
    a, b, exact = pool
    rows, columns = (
        KINDS[kinds](torch.arange(torch.Size([*batch, size]).numel()).view(*batch, size))
        for size in (m, m if n is None else n)
    )
    if grad is None:
        grad = random(*batch, m) if n is None else random(*batch, m, n)
    found = found_gradients(backend, a[rows], b[columns], grad, "xywhr", mode="iof", aligned=n is None)
    terms = exact[:, rows, columns] if n is None else exact[:, rows[..., None], columns[..., None, :]]
    for gradient, own_terms, axis in zip(found, terms * grad[..., None], (-2, -3), strict=True):
        sums = own_terms if n is None else own_terms.sum(axis)
        scale = own_terms.abs() if n is None else own_terms.abs().sum(axis)
        assert gradient.shape == sums.shape
        assert torch.all((gradient - sums).abs() <= 2e-5 + 2e-5 * scale)


@pytest.mark.parametrize("size", EDGES)
def test_sizes_around_every_boundary(backend, pool, size):
    for other, kinds in [(1, "crowd"), (19, "crowd"), (33, "strays")]:
        assert_sums_right(backend, pool, [], size, other, kinds)
        assert_sums_right(backend, pool, [], other, size, kinds)
    assert_sums_right(backend, pool, [], size, kinds="crowd")


@pytest.mark.backends("cpu", "ascend910b", "ascend950")
@pytest.mark.parametrize(("m", "n"), [(300, 127), (513, 1025), (9001, 40), (40, 9001)])
def test_many_regions(backend, pool, m, n):
    assert_sums_right(backend, pool, [], m, n)


@pytest.mark.parametrize(("m", "n"), [(300, 330), (1100, 9), (5, 1100)])
def test_cores_that_take_several_blocks(backend, pool, m, n):
    assert_sums_right(backend, pool, [48], m, n, "strays")  # A batch for each core.


@pytest.mark.backends("cpu", "ascend910b", "ascend950")
def test_many_aligned_tiles(backend, pool):
    assert_sums_right(backend, pool, [], 70_003, kinds="crowd")


@pytest.mark.parametrize(
    ("batch", "m", "n"),
    [
        ([1], 5, 3),
        ([700], 3, 2),
        ([300], 1, 1),
        ([90], 20, 16),
        ([9], 3, 130),
        ([2, 3], 130, 9),
        ([2, 1, 1, 2, 1, 2], 4, 4),
    ],
)
def test_batches(backend, pool, batch, m, n):
    assert_sums_right(backend, pool, batch, m, n, "crowd")
    assert_sums_right(backend, pool, batch, m, kinds="crowd")


VIEWS = {
    "of_a_sum": lambda shape: random(1).expand(shape),
    "of_row_sums": lambda shape: random(*shape[:-1], 1).expand(shape),
    "of_column_sums": lambda shape: random(*shape[:-2], 1, shape[-1]).expand(shape),
    "of_batch_sums": lambda shape: random(*shape[1:]).expand(shape),
    "sliced": lambda shape: random(*(size + 3 for size in shape))[tuple(slice(2, -1) for _ in shape)],
    "transposed": lambda shape: random(*shape[::-1]).permute(*reversed(range(len(shape)))),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    ("batch", "m", "n", "kinds"),
    [
        ([2], 37, 70, "crowd"),
        ([], 300, 20, "mixed"),
        ([2], 90, 150, "strays"),
        ([3, 2, 2], 4, 5, "crowd"),
        ([], 9, 1, "crowd"),
        ([3], 70, None, "crowd"),
    ],
)
def test_views_of_the_incoming_gradient(backend, pool, view, batch, m, n, kinds):
    assert_sums_right(backend, pool, batch, m, n, kinds, VIEWS[view]([*batch, m] + ([n] if n else [])))


@pytest.mark.parametrize("view", VIEWS)
def test_the_operator_itself_takes_views_for_aligned_pairs(backend, view):
    a, b = (cars(3 * 300, 2, seed).view(3, 300, 5) for seed in (0, 1))
    grad = VIEWS[view]([3, 300])
    expected = found_gradients(backend, a, b, grad, "xywhr", mode="iou", aligned=True)
    attributes = "xywhr", "iou", True, True, False, False, "center"
    found = backend(torch.ops.cannery.boxes_overlap_grad, a, b, grad, *attributes)
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("batch", "m", "n"), [([], 0, 4), ([], 700, 0), ([], 0, 0), ([0], 3, 4), ([2], 0, 4), ([2], 0, None)]
)
def test_empty_lists_give_zeros(backend, pool, batch, m, n):
    assert_sums_right(backend, pool, batch, m, n)


@pytest.mark.backends("cpu")
@pytest.mark.parametrize(
    ("m", "n", "side"), [(700, 900, 3), (9000, 40, 20), (40, 9000, 20), (2100, 2100, 60), (70_000, None, 3)]
)
def test_any_number_of_threads_gives_the_same_bits(backend, m, n, side):
    a, b = cars(m, side, 0), cars(n or m, side, 1)
    grad = random(m, n) if n else random(m)
    results = []
    for threads in (1, 2, 7):
        with using_threads(threads):
            results.append(found_gradients(backend, a, b, grad, "xywhr", mode="iou", aligned=not n))
    torch.testing.assert_close(results[1:], results[:1] * 2, rtol=0, atol=0)


def test_the_gradient_of_a_sum_takes_no_matrix():
    a, b = (cars(6000, 300, seed).requires_grad_() for seed in (0, 1))
    total = cannery.boxes_iou_bev(a, b, "xywhr").sum()
    cannery.boxes_iou_bev(a[:2], b[:2], "xywhr").sum().backward()  # Autograd's first use takes memory too.
    _, growth = with_peak_growth(total.backward)
    assert growth < 30  # The matrix has 137 MiB.
    assert a.grad.any()


@pytest.mark.backends("ascend910b", "ascend950")
@pytest.mark.parametrize(
    ("batch", "m", "n", "side"),
    [([], 1900, 60, 30), ([], 200, 330, 3), ([], 2500, 7, 3), ([400], 30, 3, 3), ([], 20_000, None, 3)],
)
def test_the_layout_that_takes_most_ub_agrees_with_the_cpu(backend, batch, m, n, side):
    a, b = (
        in_format(cars(math.prod(batch) * size, side, seed), "xyzxyzr", seed).view(*batch, size, 7)
        for seed, size in enumerate([m, n or m])
    )
    arguments = a, b, random(*batch, m, n) if n else random(m), "xyzxyzr"
    options = {"mode": "iou", "volume": True, "aligned": not n}
    expected = found_gradients(Backend("cpu"), *arguments, **options)
    torch.testing.assert_close(
        found_gradients(backend, *arguments, **options), expected, rtol=1e-4, atol=1e-4
    )

"""The element-wise loop and the copies under it, driven through hypot."""

import random

import pytest
import torch

import cannery
from support.resources import using_threads

pytestmark = pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")


def assert_like_torch(backend, x, y):
    expected = torch.hypot(x.double(), y.double()).to(x.dtype)
    torch.testing.assert_close(
        backend(cannery.hypot, x, y), expected, rtol=2 * torch.finfo(x.dtype).eps, atol=0
    )


def values(*shape, dtype=torch.float32):
    return (1 + torch.rand(shape, generator=torch.Generator().manual_seed(sum(shape)))).to(dtype)


def narrow_type(backend):
    return torch.float16 if backend.chip == "ascend310p" else torch.bfloat16


def test_lengths_around_blocks_tiles_and_cores(backend):
    for length in [1, 7, 8, 9, 15, 17, 127, 129, 2047, 2048, 2049, 2055, 4097, 48 * 2048 + 1, 400_003]:
        for dtype in (torch.float32, narrow_type(backend)):
            pool = values(length + 3, dtype=dtype)
            assert_like_torch(backend, pool[:length], pool[3:])


VIEWS = {
    "scalar": lambda make: (make(5000), make()),
    "two scalars": lambda make: (make().expand(9, 70), make(1).expand(9, 70)),
    "row": lambda make: (make(300, 67), make(67)),
    "column": lambda make: (make(300, 1), make(300, 64)),
    "outer product": lambda make: (make(41, 1), make(130)),
    "cropped": lambda make: (make(70, 100)[:, 3:80], make(140, 77)[::2]),
    "cropped to whole blocks": lambda make: (make(70, 128)[:, 16:80], make(70, 64)),
    "rows longer than a tile": lambda make: (make(3, 9000)[:, 1:8194], make(3, 1)),
    "overlapping rows": lambda make: (make(200).unfold(0, 65, 3), make(46, 65)),
    "five axes": lambda make: (make(2, 1, 4, 1, 65), make(7, 1, 3, 65)),
    "permuted": lambda make: (make(3, 9, 2, 64).permute(1, 0, 2, 3), make(2, 3, 9, 64).permute(2, 1, 0, 3)),
    "short rows": lambda make: (make(500, 3), make(3)),
    "columns of points": lambda make: make(1000, 2).unbind(1),
    "nine axes": lambda make: (make(2, 1, 2, 1, 2, 1, 2, 1, 64), make(2, 1, 2, 1, 2, 1, 2, 1)),
    "no axes": lambda make: (make(), make()),
    "empty": lambda make: (make(0, 70), make(70)),
}


@pytest.mark.parametrize("name", VIEWS)
def test_views(backend, name):
    for dtype in (torch.float32, narrow_type(backend)):
        assert_like_torch(backend, *VIEWS[name](lambda *shape, dtype=dtype: values(*shape, dtype=dtype)))


def random_view(rng, shape):
    """Each axis is cropped, stepped over or broadcast at random."""
    kept = [1 if rng.random() < 0.3 else size for size in shape]
    steps = [rng.choice([1, 1, 2]) for _ in shape[:-1]] + [1]
    starts = [rng.choice([0, 0, 1, 5]) if axis >= len(shape) - 2 else 0 for axis in range(len(shape))]
    pool = values(*(start + size * step for start, size, step in zip(starts, kept, steps, strict=True)))
    return pool[tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))]


def test_random_views(backend):
    rng = random.Random(0)
    for _ in range(30):
        shape = [rng.randint(1, 4) for _ in range(rng.randint(0, 4))] + [rng.choice([64, 65, 100, 257])]
        assert_like_torch(backend, random_view(rng, shape), random_view(rng, shape))


@pytest.mark.backends("cpu", "ascend910b")
def test_a_broadcast_input_is_not_copied(backend):
    if backend.name == "npu":
        pytest.skip("that depends on the version of CANN; see tests/npu/on_npu/test_views.py")
    x, y = values(100, 64), values(64)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        backend(cannery.hypot, x, y)
    assert "aten::clone" not in {event.name for event in profile.events()}


@pytest.mark.backends("cpu")
def test_any_thread_count_gives_the_same_bits(backend):
    x, y = values(9001, 100)[:, :77], values(9001, 1)
    with using_threads(3):
        several = backend(cannery.hypot, x, y)
        assert_like_torch(backend, x, y)
    with using_threads(1):
        assert torch.equal(several, backend(cannery.hypot, x, y))


@pytest.mark.backends("ascend310p")
def test_rows_that_end_anywhere_in_a_block(backend):
    for dtype in (torch.float32, torch.float16):
        for length in range(65, 80):
            for rows in (2, 19, 700):
                assert_like_torch(backend, values(rows, length, dtype=dtype), values(length, dtype=dtype))


@pytest.mark.backends("ascend310p")
def test_a_broadcast_row_of_65_floats_costs_at_most_twice_one_of_64(backend):
    cycles = {}
    for length in (64, 65):
        assert_like_torch(backend, values(16_000, length), values(length))
        cycles[length] = backend.run.cycles
    assert cycles[65] <= 2 * cycles[64]

import math
import random

import pytest
import torch

import cannery
from reference.float_samples import any_bits, bits_of

FLOATS = (torch.float32, torch.float16, torch.bfloat16, torch.float64)
VALUE_TYPES = (*FLOATS, torch.int32, torch.int16, torch.int64)
INDEX_TYPES = (torch.int64, torch.int32, torch.int16)
MERGES = {name: getattr(cannery, f"pair_{name}") for name in ("sum", "prod", "max", "min")}
ARG_MERGES = {"max": cannery.pair_argmax, "min": cannery.pair_argmin}

exact_places = pytest.mark.backends("cpu", "ascend910b")  # no merge divides or takes a root
every_chip = pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")


def skip_absent(backend, dtype):
    if dtype in (torch.float64, torch.int64) and not backend.is_cpu:
        pytest.skip("the type is refused there")


def reference(name, a, b, a_index=None, b_index=None):
    """torch's own reduction over the stacked overlap, written into a copy of the longer input."""
    overlap = tuple(slice(min(sizes)) for sizes in zip(a.shape, b.shape, strict=True))
    a_is_longer = a.shape >= b.shape
    values, stacked = (a if a_is_longer else b).clone(), torch.stack([a[overlap], b[overlap]])
    if name in ("sum", "prod"):
        values[overlap] = stacked[0] + stacked[1] if name == "sum" else stacked[0] * stacked[1]
        return values
    winner = getattr(stacked, f"arg{name}")(0, keepdim=True)
    values[overlap] = stacked.gather(0, winner)[0]
    if a_index is None:
        return values
    indices = (a_index if a_is_longer else b_index).clone()
    indices[overlap] = torch.stack([a_index[overlap], b_index[overlap]]).gather(0, winner)[0]
    return values, indices


def assert_same(got, expected):
    """Zeros have the same sign, and NaN meets NaN."""
    torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)
    assert torch.equal(bits_of(got)[got == 0], bits_of(expected)[got == 0])


def assert_merges(backend, name, a, b, index_type=None):
    if index_type is None:
        return assert_same(backend(MERGES[name], a, b), reference(name, a, b))
    generator = torch.Generator().manual_seed(1)
    a_index, b_index = (any_bits(side.shape, index_type, generator) for side in (a, b))
    got = backend(ARG_MERGES[name], a, a_index, b, b_index)
    for result, expected in zip(got, reference(name, a, b, a_index, b_index), strict=True):
        assert_same(result, expected)


def awkward_values(dtype):
    """Every pair of special values, any bit patterns, and neighbours that a float cannot tell apart."""
    if dtype.is_floating_point:
        info = torch.finfo(dtype)
        special = [
            math.nan,
            -math.nan,
            math.inf,
            -math.inf,
            0.0,
            -0.0,
            1,
            -1,
            info.max,
            info.smallest_normal / 2,
        ]
    else:
        info = torch.iinfo(dtype)
        special = [info.min, info.min + 1, -1, 0, 1, info.max - 1, info.max]
    pairs = torch.cartesian_prod(*[torch.tensor(special, dtype=dtype)] * 2)
    first, second = any_bits((2, 2000), dtype, torch.Generator().manual_seed(0))
    neighbours = (bits_of(first) ^ 1).view(dtype)
    return torch.cat([pairs[:, 0], first, first]), torch.cat([pairs[:, 1], second, neighbours])


@exact_places
@pytest.mark.parametrize("dtype", VALUE_TYPES, ids=str)
def test_values_of_every_kind(backend, dtype):
    skip_absent(backend, dtype)
    a, b = awkward_values(dtype)
    for name in MERGES:
        assert_merges(backend, name, a, b[:-100])


@exact_places
@pytest.mark.parametrize("index_type", INDEX_TYPES, ids=str)
@pytest.mark.parametrize("dtype", VALUE_TYPES, ids=str)
def test_indices_of_every_width_follow_their_values(backend, dtype, index_type):
    skip_absent(backend, dtype)
    a, b = awkward_values(dtype)
    assert_merges(backend, "max", a[:-100], b, index_type)
    assert_merges(backend, "min", a[:4000].view(-1, 5), b[:2400].view(-1, 3), index_type)


# The longer shape, the axis, and the shorter length.
RAGGED = [
    ((1,), 0, 1),
    ((1,), 0, 0),
    ((5,), 0, 2),
    ((2051,), 0, 2049),
    ((9000,), 0, 16),
    ((9000,), 0, 0),
    ((1025, 2), 1, 1),
    ((3000, 3), 1, 2),
    ((40, 1), 1, 0),
    ((40, 7, 3), 1, 0),
    ((40, 7, 3), 0, 39),
    ((40, 7, 3), 1, 4),
    ((9, 1001), 1, 1000),
    ((5, 1500), 1, 1),
    ((3, 7001), 1, 2500),
    ((2, 1, 2, 3, 1, 2, 2, 3), 3, 1),
    ((2, 0, 3), 2, 1),
]


def ragged_pair(shape, axis, length, dtype, seed=0):
    """Few distinct values, so that ties are common."""
    generator = torch.Generator().manual_seed(seed)
    long, other = torch.randint(-3, 4, (2, *shape), generator=generator).to(dtype)
    return long, other.narrow(axis, 0, length)


@every_chip
@pytest.mark.parametrize(("shape", "axis", "length"), RAGGED, ids=str)
def test_a_short_side_on_either_input(backend, shape, axis, length):
    for dtype, index_type in [(torch.float32, torch.int64), (torch.int16, torch.int16)]:
        long, short = ragged_pair(shape, axis, length, dtype)
        assert_merges(backend, "sum", long, short)
        assert_merges(backend, "prod", short, long)
        assert_merges(backend, "max", long, short, index_type)
        assert_merges(backend, "min", short, long, index_type)


@every_chip
def test_random_shapes(backend):
    rng = random.Random(0)
    for seed in range(20):
        shape = [rng.choice([1, 2, 3, 7, 16, 33]) for _ in range(rng.randint(1, 3))] + [rng.randint(1, 9)]
        axis = rng.randrange(len(shape))
        pair = list(ragged_pair(shape, axis, rng.randint(0, shape[axis]), torch.float32, seed))
        rng.shuffle(pair)
        assert_merges(backend, rng.choice(list(MERGES)), *pair)
        assert_merges(backend, rng.choice(list(ARG_MERGES)), *pair, torch.int64)


@pytest.mark.backends("ascend310p")
def test_no_core_is_left_a_piece_too_small_to_store(backend):
    """Under 32 bytes it would go through the data cache, whose lines the neighbouring core also writes."""
    shapes = [(4, 2048 * tiles + 1) for tiles in range(1, 8)] + [(rows, 3) for rows in range(683, 9000, 682)]
    for shape in shapes:
        assert_merges(backend, "max", *ragged_pair(shape, 1, 2, torch.float32), torch.int64)


@pytest.mark.backends("cpu", "ascend310p")
@pytest.mark.parametrize(("shape", "length"), [((100_000, 3), 1), ((4, 70_001), 35_000)])
def test_many_tiles_a_core(backend, shape, length):
    long, short = ragged_pair(shape, 1, length, torch.float32)
    assert_merges(backend, "sum", short, long)
    assert_merges(backend, "max", short, long, torch.int64)


@exact_places
def test_an_unpaired_worst_value_keeps_its_own_index(backend):
    a, b = torch.full((3, 1), -math.inf), torch.full((3, 2), -math.inf)
    _, indices = backend(cannery.pair_argmax, a, torch.full((3, 1), 7), b, torch.full((3, 2), 9))
    assert indices.tolist() == [[7, 9]] * 3


def merge_tree(merge, shards):
    while len(shards) > 1:
        shards = [
            merge(*shards[i : i + 2]) if i + 1 < len(shards) else shards[i] for i in range(0, len(shards), 2)
        ]
    return shards[0]


@exact_places
@pytest.mark.parametrize("name", MERGES)
@pytest.mark.parametrize("axis", [0, 1])
def test_a_tree_over_ragged_shards_equals_torch(backend, name, axis):
    """Sums and products of these values are exact in any order."""
    generator = torch.Generator().manual_seed(2)
    x = torch.tensor([-2, -1, -0.5, 0.5, 1, 2])[torch.randint(6, (37, 41), generator=generator)]
    x[torch.rand(x.shape, generator=generator) < 0.02] = math.nan
    merged = merge_tree(
        lambda a, b: backend(MERGES[name], a, b), x.split([8, 3, 8, 1, 7, x.shape[axis] - 27], axis)
    )
    reduce = getattr(torch, {"max": "amax", "min": "amin"}.get(name, name))
    assert_same(reduce(merged, axis), reduce(x, axis))


@exact_places
@pytest.mark.parametrize("name", ARG_MERGES)
def test_a_tree_finds_the_first_occurrence(backend, name):
    generator = torch.Generator().manual_seed(3)
    x = torch.randint(3, (37, 200), generator=generator).float()
    x[torch.rand(x.shape, generator=generator) < 0.03] = math.nan
    rows = torch.arange(37)[:, None].expand(x.shape)

    def merge(a, b):
        return backend(ARG_MERGES[name], *a, *b)

    # Shards of 8 rows, and a short one, merge into one; its rows then hold interleaved parts of the axis.
    values, indices = merge_tree(merge, list(zip(x.split(8), rows.split(8), strict=True)))
    for row in range(8):
        expected = getattr(x[row::8], name)(0)
        assert_same(values[row], expected.values)
        assert torch.equal(indices[row], row + 8 * expected.indices)
    values, indices = merge_tree(merge, list(zip(x, rows, strict=True)))
    assert_same(values, getattr(x, name)(0).values)
    assert torch.equal(indices, getattr(x, name)(0).indices)


def merged_values(name, a, b):
    if name in MERGES:
        return MERGES[name](a, b)
    indices = [torch.zeros_like(side, dtype=torch.int64) for side in (a, b)]
    return ARG_MERGES[name.removeprefix("arg")](a, indices[0], b, indices[1])[0]


@exact_places
@pytest.mark.parametrize("name", [*MERGES, "argmax", "argmin"])
@pytest.mark.parametrize("length", [0, 3, 5])
def test_gradients_agree_with_float64(backend, name, length):
    long, short = ragged_pair((6, 5, 4), 1, length, torch.float32)
    if name not in ("sum", "prod"):
        long[0], short[:2, :, 0] = math.nan, math.nan
        long[2], long[3], short[2, :, 0], short[3, :, 0] = -math.inf, math.inf, -math.inf, math.inf
    grad = torch.rand(long.shape, generator=torch.Generator().manual_seed(4))
    for pair in [(long, short), (short, long)]:
        narrow, wide = (
            [side.to(t, copy=True).requires_grad_() for side in pair] for t in (torch.float32, torch.float64)
        )
        got = torch.autograd.grad(backend(merged_values, name, *narrow), narrow, grad)
        expected = torch.autograd.grad(reference(name.removeprefix("arg"), *wide), wide, grad.double())
        torch.testing.assert_close(got, [side.float() for side in expected])


def test_all_six_compile_whole_with_their_gradients():
    def loss(a, b):
        return sum(merged_values(name, a, b).square().sum() for name in [*MERGES, "argmax", "argmin"])

    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    pair = torch.rand(4, 3, requires_grad=True), torch.rand(4, 5, requires_grad=True)
    torch.testing.assert_close(*(torch.autograd.grad(call(*pair), pair) for call in (compiled, loss)))


ONES, INDEX = torch.ones(2, 3), torch.zeros(2, 3, dtype=torch.int64)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((ONES, [1.0]), TypeError, "b must be a torch.Tensor, got list"),
        ((ONES, ONES.half()), TypeError, "b must be float32 .* when a is float32, got float16"),
        ((ONES.bool(), ONES.bool()), TypeError, "a must be .* got bool"),
        ((ONES, ONES[0]), ValueError, r"one rank, from 1 to 8, got shapes \[2, 3\] and \[3\]"),
        ((ONES[0, 0], ONES[0, 0]), ValueError, "from 1 to 8"),
        ((torch.ones([1] * 9),) * 2, ValueError, "from 1 to 8"),
        ((ONES, ONES.T), ValueError, r"one axis only, got shapes \[2, 3\] and \[3, 2\]"),
        ((ONES, None, ONES, INDEX), TypeError, "a_index must be a torch.Tensor"),
        ((ONES, ONES, ONES, ONES), TypeError, "a_index must be int64 or int32 or int16"),
        ((ONES, INDEX, ONES, INDEX.int()), TypeError, "b_index must be int64 .* got int32"),
        (
            (ONES, INDEX[:1], ONES, INDEX),
            ValueError,
            r"a_index must have the shape of a, \[2, 3\], got \[1, 3\]",
        ),
        ((ONES, INDEX, ONES[:1], INDEX), ValueError, "b_index must have the shape of b"),
    ],
)
def test_bad_arguments_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        (cannery.pair_max if len(arguments) == 2 else cannery.pair_argmax)(*arguments)

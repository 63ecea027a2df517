"""The rule of histc: which bin each value goes to."""

import json
import math
import random
from pathlib import Path

import pytest
import torch

import cannery
from reference.histc_oracle import exact_counts, float_edge_values, integer_edge_values, torch_counts

CASES = json.loads((Path(__file__).parents[1] / "cases" / "histc.json").read_text())["cases"]
FLOAT32_MAX = torch.finfo(torch.float32).max
INTEGER_TYPES = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]

exactness_backends = pytest.mark.backends("cpu", "ascend910b", "ascend910b-perturbed", "ascend310p")
type_backends = pytest.mark.backends("cpu", "ascend910b", "ascend310p")


def assert_counts(actual, expected):
    torch.testing.assert_close(actual, torch.as_tensor(expected, dtype=torch.int32), rtol=0, atol=0)


@pytest.mark.backends("cpu", "ascend910b")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["fault"])
def test_cases_that_went_wrong_elsewhere(backend, case):
    x = torch.tensor([float(value) for value in case["values"]]).to(getattr(torch, case["dtype"]))
    arguments = x.repeat(case.get("repeat", 1)), case["bins"], case["min"], case["max"]
    if case["nonzero_counts"] == "error":
        with pytest.raises(ValueError, match=r"not finite|greater than max"):
            backend(cannery.histc, *arguments)
    else:
        counts = backend(cannery.histc, *arguments).tolist()
        assert {str(i): count for i, count in enumerate(counts) if count} == case["nonzero_counts"]


@exactness_backends
@pytest.mark.parametrize(
    ("bins", "low", "high"),
    [
        (1, -1, 1),
        (37, 0.1, 0.7),
        (100, -4, 4),
        (151, 0, 151),
        (77, 1e6 + 0.1, 1e6 + 10.3),
        (255, -3e-20, 7e-21),
        (100, -7e30, 1e31),
        (2048, -3.3, 1000),
        (4096, 0, 1.9999999),
        (4097, 1e-3, 7.77),
        (100_000, -4, 4.1),
    ],
)
def test_float32_equals_torch_at_and_beside_every_edge(backend, bins, low, high):
    x = float_edge_values(bins, low, high, most=bins + 1 if bins < 5000 or backend.is_cpu else 2500)
    assert_counts(backend(cannery.histc, x, bins, low, high), torch_counts(x, bins, low, high))


@pytest.mark.parametrize("bins", [2**21, 2**21 + 1, 2**24])
def test_float32_equals_torch_where_bins_are_a_few_floats_wide(backend, bins):
    x = float_edge_values(bins, 0.0, 1.7654321, most=600)
    assert_counts(backend(cannery.histc, x, bins, 0, 1.7654321), torch_counts(x, bins, 0, 1.7654321))


def test_float32_equals_torch_for_random_ranges(backend):
    chance = random.Random(5)
    for _ in range(40):
        bins, width = round(2 ** chance.uniform(0, 19)), 10 ** chance.uniform(-25, 25)
        low = width * chance.choice([0, chance.uniform(-1, 0), chance.uniform(-50, 50)])
        x = float_edge_values(bins, low, low + width, most=150)
        assert_counts(
            backend(cannery.histc, x, bins, low, low + width), torch_counts(x, bins, low, low + width)
        )


@pytest.mark.parametrize(
    ("bins", "low", "high"), [(100, -4, 4), (2048, 0.1, 0.1 + 1e-10), (7, -1e300, 1e301)]
)
def test_float64_equals_torch_on_the_cpu(bins, low, high):
    x = float_edge_values(bins, low, high, torch.float64)
    assert_counts(cannery.histc(x, bins, low, high), torch_counts(x, bins, low, high))
    assert_counts(cannery.histc(x, bins), torch_counts(x, bins))


@pytest.mark.backends("cpu", "ascend910b")
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize(("low", "high"), [(-3.3, 4.1), (-1e-4, 1e-4), (-70000, 70000)])
def test_every_half_is_widened_first(backend, dtype, low, high):
    x = torch.arange(-(2**15), 2**15, dtype=torch.int16).view(dtype)
    assert_counts(backend(cannery.histc, x, 200, low, high), torch_counts(x, 200, low, high))


@exactness_backends
def test_nan_infinity_and_values_outside_are_skipped(backend):
    x = torch.tensor([math.nan, -math.nan, math.inf, -math.inf, -1e-45, 3e38, 2.0000002, -0.0, 2.0]).repeat(
        99
    )
    assert_counts(backend(cannery.histc, x, 3, 0, 2), [99, 0, 99])


@exactness_backends
@pytest.mark.parametrize(("low", "high"), [(-FLOAT32_MAX, FLOAT32_MAX), (0, 3e38), (-1e37, 1e-30)])
def test_a_formula_that_overflows_counts_as_if_scaled_down(backend, low, high):
    x, scale = float_edge_values(100, low, high), 2.0**-20
    expected = torch_counts(x[x >= low] * scale, 100, low * scale, high * scale)
    assert_counts(backend(cannery.histc, x, 100, low, high), expected)


def test_float64_survives_overflow():
    x = torch.tensor([-1.7e308, -1e307, 1e308, 1.7e308], dtype=torch.float64)
    assert_counts(cannery.histc(x, 4), [1, 1, 0, 2])


def test_subnormal_ranges_equal_torch(backend):
    x, tiny = torch.arange(-9, 1010) * 2.0**-149, 2.0**-149
    assert_counts(
        backend(cannery.histc, x, 37, -3 * tiny, 996 * tiny), torch_counts(x, 37, -3 * tiny, 996 * tiny)
    )


@type_backends
@pytest.mark.parametrize("dtype", INTEGER_TYPES)
def test_integers_equal_exact_arithmetic(backend, dtype):
    least, most = torch.iinfo(dtype).min, torch.iinfo(dtype).max
    ranges = [(least, most), (least, least + 100), (most - 77, most), (-5, 1000), (-(2**31), 2**31)]
    ranges += [(-(2**40), 2**33 + 5), (-(2**63), 2**63 - 1), (2**31, 2**31 + 9), (0, 2**24 // 255)]
    for low, high in ranges:
        for bins in (7, 255, 3001):
            x = integer_edge_values(bins, low, high, dtype, most=260)
            assert_counts(backend(cannery.histc, x, bins, low, high), exact_counts(x, bins, low, high))


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_integers_equal_exact_arithmetic_for_random_ranges(backend, dtype):
    chance, limits = random.Random(6), torch.iinfo(dtype)
    for bins in [2**18, 2**18 + 1, 2**24 - 1, *(round(2 ** chance.uniform(0, 18)) for _ in range(20))]:
        width = min(round(2 ** chance.uniform(limits.bits / 2, limits.bits + 2)), limits.max - limits.min)
        low = chance.randint(limits.min, limits.max - width)
        x = integer_edge_values(bins, low, low + width, dtype, most=150)
        assert_counts(
            backend(cannery.histc, x, bins, low, low + width), exact_counts(x, bins, low, low + width)
        )


@type_backends
@pytest.mark.parametrize("dtype", INTEGER_TYPES)
def test_integers_with_a_fractional_bound_follow_the_float32_rule(backend, dtype):
    high = torch.iinfo(dtype).max * 3 // 4
    x = integer_edge_values(50, -1, high, dtype)
    assert_counts(backend(cannery.histc, x, 50, -0.5, high), torch_counts(x, 50, -0.5, high))


def test_whole_floats_as_bounds_are_whole_numbers(backend):
    x = integer_edge_values(9, 2**30, 2**30 + 100, torch.int32)
    assert_counts(
        backend(cannery.histc, x, 9, 2.0**30, 2.0**30 + 100), exact_counts(x, 9, 2**30, 2**30 + 100)
    )


@type_backends
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, *INTEGER_TYPES])
def test_equal_bounds_mean_the_range_of_the_data(backend, dtype):
    for size in (3, 70, 4099, 9001):
        x = torch.randint(5, 100, (size,), generator=torch.Generator().manual_seed(size)).to(dtype)
        x[-1], x[size // 2] = 1, 120
        assert_counts(backend(cannery.histc, x, 17, 7, 7), exact_counts(x.long(), 17, 1, 120))


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_the_range_of_integers_is_exact(backend, dtype):
    low, high = torch.iinfo(dtype).min, torch.iinfo(dtype).max
    x = integer_edge_values(1000, low, high, dtype, most=1200)
    assert_counts(backend(cannery.histc, x, 1000), exact_counts(x, 1000, low, high))


@type_backends
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("place", [0, 5000, -1])
def test_a_data_range_that_is_not_finite_is_refused(backend, bad, place):
    x = torch.linspace(0, 1, 9003)
    x[place] = bad
    with pytest.raises(ValueError, match="x holds NaN or infinity"):
        backend(cannery.histc, x)


@pytest.mark.parametrize(
    "value", [0, 3, 1e-30, 2**24 - 1, 2**24, -(2**24), 2**25, 1e10, FLOAT32_MAX, -FLOAT32_MAX]
)
def test_a_float_range_of_zero_width_grows_as_in_torch(backend, value):
    if abs(value) >= 2**24 and torch.__version__ < "2.13":
        pytest.skip("an older torch, the oracle here, cannot widen the range of so large a value")
    x = torch.full((5,), float(value))
    assert_counts(backend(cannery.histc, x, 5), torch_counts(x, 5))


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_an_integer_range_of_zero_width_grows_past_the_type(backend, dtype):
    for value in (torch.iinfo(dtype).min, 0, torch.iinfo(dtype).max):
        assert_counts(backend(cannery.histc, torch.full((3,), value, dtype=dtype), 4), [0, 0, 3, 0])


def test_bounds_that_float32_cannot_tell_apart_do_not_mean_the_data(backend):
    assert_counts(backend(cannery.histc, torch.tensor([0.0, 1.0, 50.0]), 4, 1, 1 + 1e-12), [1, 0, 1, 0])


@type_backends
@pytest.mark.parametrize("bound_type", [torch.float32, torch.float16, torch.uint8, torch.int64])
@pytest.mark.parametrize("dtype", [torch.float32, torch.int32])
def test_tensor_bounds_act_like_numbers(backend, dtype, bound_type):
    x = torch.arange(-20, 300).to(dtype)
    low, high = torch.tensor(3, dtype=bound_type), torch.tensor([[250]], dtype=bound_type)
    for bounds in [(low, high), (low, 250), (3.0, high)]:
        assert_counts(backend(cannery.histc, x, 11, *bounds), exact_counts(x.long(), 11, 3, 250))


def test_tensor_bounds_choose_the_rule_for_integers(backend):
    low, high = 2**60 + 1, 2**60 + 1000
    x = integer_edge_values(9, low, high, torch.int64)
    assert_counts(
        backend(cannery.histc, x, 9, torch.tensor(low), torch.tensor(high)), exact_counts(x, 9, low, high)
    )
    x = integer_edge_values(9, 0, 2**30, torch.int32)
    whole, fractional = exact_counts(x, 9, 0, 2**30), torch_counts(x, 9, -0.5, 2**30)
    assert not torch.equal(whole, torch_counts(x, 9, 0, 2**30))
    assert_counts(backend(cannery.histc, x, 9, 0, torch.tensor(2.0**30)), whole)
    assert_counts(backend(cannery.histc, x, 9, torch.tensor(-0.5), 2**30), fractional)


def test_float64_tensor_bounds_keep_their_precision_on_the_cpu():
    low, high = torch.tensor([2.0**40, 2.0**40 + 8], dtype=torch.float64)
    for dtype in (torch.float64, torch.int64):
        assert_counts(cannery.histc((2**40 + torch.arange(8)).to(dtype), 4, low, high), [2, 2, 2, 2])


@type_backends
@pytest.mark.parametrize("dtype", [torch.float32, torch.int32])
@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(5, 1, 0), (5.5, 1.0, 0), (math.nan, 9.0, 0), (0.0, math.inf, 0), (-math.inf, math.inf, 0), (2, 2, 1)],
)
def test_tensor_bounds_are_used_as_they_are(backend, dtype, low, high, expected):
    counts = backend(cannery.histc, torch.arange(9000).to(dtype), 3, torch.tensor(low), torch.tensor(high))
    assert_counts(counts, [expected] * 3)


@type_backends
@pytest.mark.parametrize("bounds", [(0, 0), (0, 1)])
def test_empty_input_gives_zeros(backend, bounds):
    assert_counts(backend(cannery.histc, torch.empty(4, 0), 3, *bounds), [0, 0, 0])


def test_any_shape_and_layout_counts_alike(backend):
    x = torch.randn(2**10, generator=torch.Generator().manual_seed(0))
    views = [
        x[7],
        x[1:],
        x[::3],
        x.view(32, 32).t(),
        x[:50].expand(9, 50),
        x.view([2] * 10),
        x.clone().requires_grad_(),
    ]
    for view in views:
        counts = backend(cannery.histc, view, 10, -2, 2)
        assert_counts(counts, torch_counts(view.detach(), 10, -2, 2))
        assert not counts.requires_grad

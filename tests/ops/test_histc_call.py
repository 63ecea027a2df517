"""histc as a Python call: its arguments, threads, meta tensors and torch.compile."""

import math

import numpy as np
import pytest
import torch

import cannery
from reference.histc_oracle import torch_counts
from support.resources import using_threads

X = torch.randn(1000, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([1.0],), TypeError, "x must be a torch.Tensor, got list"),
        ((X > 0,), TypeError, "x must be float32 or .* got bool"),
        ((X.cfloat(),), TypeError, "x must be float32 or .* got complex64"),
        ((X, 10.0), TypeError, "bins must be an int, got float"),
        ((X, True), TypeError, "bins must be an int, got bool"),
        ((X, 0), ValueError, r"bins must be from 1 to 2\^24, got 0"),
        ((X, 2**24 + 1), ValueError, "bins must be .* got 16777217"),
        ((X, 10**30), ValueError, "bins must be from"),
        ((X, 5, "0", 1), TypeError, "min must be a real number .* got str"),
        ((X, 5, 0, None), TypeError, "max must be a real number .* got NoneType"),
        ((X, 5, 2, 1), ValueError, "min must not be greater than max, got 2 and 1"),
        ((X, 5, math.nan, 1), ValueError, "min must be finite in float32, got nan"),
        ((X, 5, math.inf, math.inf), ValueError, "min must be finite"),
        ((X, 5, 0, 1e39), ValueError, "max must be finite in float32"),
        ((X.double(), 5, 0, 10**400), ValueError, "max must be finite in float64"),
        ((X.long(), 5, 0, 2**63), ValueError, "max must lie in the range of int64"),
        ((X, 5, X[:2], 1), ValueError, r"min must have one element, got shape \[2\]"),
        ((X, 5, 0, torch.tensor(1j)), TypeError, "max must hold .* got torch.complex64"),
        (
            (X, 5, 0, torch.ones(1, device="meta")),
            ValueError,
            "max must be on the device of x, cpu, got meta",
        ),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        cannery.histc(*arguments)
    with cannery.simulate() as run, pytest.raises(error, match=message):
        cannery.histc(*arguments)
    assert not run.launches


@pytest.mark.parametrize("shape", [(2**31,), (2**20, 2**30), (2**5,) * 10])
def test_too_many_elements_are_refused_before_any_copy(shape):
    with pytest.raises(ValueError, match=r"fewer than 2\^31 elements"):
        cannery.histc(torch.zeros(()).expand(shape))


def test_float64_is_refused_on_a_chip():
    with cannery.simulate(), pytest.raises(TypeError, match="on ascend910b, got float64"):
        cannery.histc(X.double())


def test_defaults_keywords_and_numpy_numbers():
    assert torch.equal(cannery.histc(X), torch_counts(X, 100))
    counts = cannery.histc(x=X, bins=np.int64(7), min=np.float32(-1.5), max=np.int8(2))
    assert torch.equal(counts, torch_counts(X, 7, -1.5, 2))


@pytest.mark.parametrize("bins", [5, 3000, 50_000])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.int32])
def test_any_number_of_threads_gives_the_same_counts(dtype, bins):
    x = torch.randint(0, 2000, (700_001,), generator=torch.Generator().manual_seed(1))
    x[1000:9000] = 17  # constant stretches are counted at once
    x[-1] = 2048
    expected = torch.bincount((x * bins // 2048).clamp(max=bins - 1), minlength=bins).int()
    for count in (1, 2, 5):
        with using_threads(count):
            assert torch.equal(cannery.histc(x.to(dtype), bins), expected)


@pytest.mark.parametrize("bounds", [(0, 0), (0, 1), (torch.zeros(1, device="meta"), 1)])
def test_meta_tensors(bounds):
    counts = cannery.histc(X.to("meta"), 7, *bounds)
    assert (counts.shape, counts.dtype, counts.is_meta) == ((7,), torch.int32, True)


@pytest.mark.parametrize("dynamic", [False, True])
def test_compiles_whole(dynamic):
    def histograms(x, bins, high):
        whole = (x * 10).int()
        return [
            cannery.histc(x, bins),
            cannery.histc(x, bins, -1, high),
            cannery.histc(x, bins, x.min(), high),
            cannery.histc(whole, bins),
            cannery.histc(whole, bins, -9, high),
        ]

    torch._dynamo.reset()
    compiled = torch.compile(histograms, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    for arguments in [(X, 10, 2.5), (X[:77] * 3, 13, 3.0)]:
        torch.testing.assert_close(compiled(*arguments), histograms(*arguments), rtol=0, atol=0)
    with pytest.raises(ValueError, match="NaN or infinity"):
        compiled(X[:77] / 0, 13, 3.0)


def test_the_check_of_the_data_range_passes_opcheck():
    assert cannery.histc
    results = torch.library.opcheck(
        torch.ops.cannery._histc_of_finite.default, (X.clone().requires_grad_(), 9)
    )
    assert set(results.values()) == {"SUCCESS"}

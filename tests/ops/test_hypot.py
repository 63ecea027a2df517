import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
import torch

import cannery
from reference.float_samples import any_finite, extended, ulp_errors

CASES = json.loads((Path(__file__).parents[1] / "cases" / "hypot.json").read_text())["cases"]
ULP_BOUNDS = {torch.float32: 2, torch.float16: 1, torch.bfloat16: 1, torch.float64: 2}
# Half an ulp for each rounding, one more for an inexact root and quotient; doubled where a binade ends.
GRADIENT_ULP_BOUNDS = {torch.float32: 8, torch.float16: 1, torch.bfloat16: 1, torch.float64: 4}

each_type = pytest.mark.parametrize("dtype", ULP_BOUNDS, ids=str)
everywhere = pytest.mark.backends(
    "cpu", "ascend910b", "ascend910b-perturbed", "ascend950-perturbed", "ascend310p-perturbed"
)


def skip_absent(backend, dtype):
    lacks_bfloat16 = backend.chip == "ascend310p"
    if (dtype == torch.float64 and not backend.is_cpu) or (dtype == torch.bfloat16 and lacks_bfloat16):
        pytest.skip("the type is refused there")


def whole_range(dtype, count=20_000):
    """Unrelated sizes, like sizes (where rounding is worst), and the ends of the range against each other."""
    generator, info = torch.Generator().manual_seed(0), torch.finfo(dtype)
    x, unrelated = any_finite(count, dtype, generator), any_finite(count, dtype, generator)
    alike = (x.double() * torch.rand(count, generator=generator, dtype=torch.float64)).to(dtype)
    tiniest = info.smallest_normal * info.eps
    ends = [0, tiniest, 3 * tiniest, info.smallest_normal, 1, info.max**0.5, info.max / 2, info.max]
    ends = torch.cartesian_prod(*[torch.tensor(ends, dtype=dtype)] * 2)
    return torch.cat([x, x, alike, ends[:, 0]]), torch.cat([unrelated, alike, x, -ends[:, 1]])


def gradients(backend, x, y, grad=None):
    x, y = x.detach().requires_grad_(), y.detach().requires_grad_()
    out = backend(cannery.hypot, x, y)
    return torch.autograd.grad(out, (x, y), torch.ones_like(out) if grad is None else grad)


@everywhere
@each_type
def test_holds_its_bound_over_the_whole_range(backend, dtype):
    skip_absent(backend, dtype)
    x, y = whole_range(dtype)
    errors = ulp_errors(backend(cannery.hypot, x, y), np.hypot(extended(x), extended(y)))
    assert errors.max() <= ULP_BOUNDS[dtype]


@everywhere
@each_type
def test_gradient_holds_over_the_whole_range(backend, dtype):
    skip_absent(backend, dtype)
    x, y = whole_range(dtype)
    grad = (torch.rand(len(x), generator=torch.Generator().manual_seed(1)) * 2 - 1).to(dtype)
    length = np.hypot(extended(x), extended(y))
    for got, side in zip(gradients(backend, x, y, grad), (x, y), strict=True):
        direction = extended(side) / np.where(length == 0, 1, length)
        errors = ulp_errors(got, direction * extended(grad))
        if backend.chip == "ascend950":  # its division flushes subnormals
            flushed = (np.abs(direction) < 16 * torch.finfo(torch.float32).smallest_normal) & (
                got == 0
            ).numpy()
            errors = errors[~flushed]
        assert errors.max() <= GRADIENT_ULP_BOUNDS[dtype]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["fault"])
def test_reported_faults(backend, case):
    dtype = getattr(torch, case["dtype"])
    skip_absent(backend, dtype)
    x, y, expected = (torch.tensor([float(case[key])], dtype=dtype) for key in ("x", "y", "hypot"))
    eps = torch.finfo(dtype).eps
    torch.testing.assert_close(backend(cannery.hypot, x, y), expected, rtol=eps, atol=0)
    if case["gradient"] is not None:
        got, exact = torch.cat(gradients(backend, x, y)), torch.tensor(case["gradient"], dtype=dtype)
        flushed = torch.finfo(torch.float32).smallest_normal if backend.chip == "ascend950" else 0
        torch.testing.assert_close(got, exact, rtol=4 * eps, atol=flushed)


@pytest.mark.backends("cpu", "ascend910b", "ascend910b-perturbed", "ascend950")
@each_type
def test_special_values(backend, dtype):
    skip_absent(backend, dtype)
    largest = torch.finfo(dtype).max
    pairs = [
        *itertools.product(
            [math.inf, -math.inf, math.nan, -math.nan, 0.0, -0.0], [math.inf, math.nan, 0.0, -1, largest]
        ),
        (largest, largest),
    ]
    x, y = torch.tensor(pairs, dtype=dtype).T
    expected = torch.tensor([math.hypot(*pair) for pair in pairs], dtype=torch.float64).to(dtype)
    for got in (backend(cannery.hypot, x, y), backend(cannery.hypot, y, x)):
        torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)
        assert not got[got == 0].signbit().any()


@pytest.mark.backends("cpu", "ascend910b", "ascend950")
@each_type
def test_nans_of_any_payload(backend, dtype):
    skip_absent(backend, dtype)
    bits = {2: torch.int16, 4: torch.int32, 8: torch.int64}[dtype.itemsize]
    infinity = torch.tensor([math.inf], dtype=dtype)
    payloads = 1 << torch.arange(round(-math.log2(torch.finfo(dtype).eps)), dtype=bits)
    nans = (infinity.view(bits) | payloads).view(dtype)
    nans = torch.cat([nans, -nans])
    assert backend(cannery.hypot, nans[:, None], nans).isnan().all()
    assert backend(cannery.hypot, nans, -infinity).isposinf().all()


def test_pythagorean_triples_are_exact(backend):
    m, n = torch.cartesian_prod(torch.arange(1.0, 40), torch.arange(1.0, 40)).T
    assert torch.equal(backend(cannery.hypot, m * m - n * n, 2 * m * n), m * m + n * n)


def test_gradients_of_broadcast_inputs_are_summed(backend):
    generator = torch.Generator().manual_seed(2)
    x, y, grad = (torch.randn(shape, generator=generator) for shape in [(5, 1, 70), (3, 1), (5, 3, 70)])
    wide = [tensor.double().requires_grad_() for tensor in (x, y)]
    expected = torch.autograd.grad(torch.hypot(*wide), wide, grad.double())
    for got, wanted in zip(gradients(backend, x, y, grad), expected, strict=True):
        torch.testing.assert_close(got, wanted.float())


def test_first_and_second_derivatives_match_differences():
    x, y = torch.randn(2, 3, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(3))
    inputs = x.requires_grad_(), y[0].requires_grad_()
    assert torch.autograd.gradcheck(cannery.hypot, inputs)
    assert torch.autograd.gradgradcheck(cannery.hypot, inputs)


def test_backward_is_one_simulated_launch():
    x = torch.ones(100, requires_grad=True)
    with cannery.simulate() as run:
        out = cannery.hypot(x, x)
    out.sum().backward()
    assert [launch.entry for launch in run.launches] == ["cannery_hypot", "cannery_hypot_grad"]


def test_promotes_as_torch_does():
    kinds = [*ULP_BOUNDS, torch.int64, torch.uint8, torch.bool]
    tensors = [torch.ones(shape, dtype=dtype) for dtype in kinds for shape in [(), (2,)]]
    for x, y in itertools.product(tensors, repeat=2):
        if x.is_floating_point() or y.is_floating_point():
            torch.testing.assert_close(cannery.hypot(x, y), torch.hypot(x, y))


def test_a_cpu_scalar_goes_with_any_device():
    assert cannery.hypot(torch.ones(3, device="meta"), torch.tensor(2.0)).is_meta


def test_compiles_whole_with_its_gradient():
    def loss(x, y):
        return cannery.hypot(x, y).sum()

    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    x, y = torch.rand(3, 70, requires_grad=True), torch.rand(70, dtype=torch.float16, requires_grad=True)
    got, expected = (torch.autograd.grad(call(x, y), (x, y)) for call in (compiled, loss))
    torch.testing.assert_close(got, expected)


@pytest.mark.parametrize(
    ("x", "y", "error", "message"),
    [
        (torch.ones(3), 2.0, TypeError, "y must be a torch.Tensor, got float"),
        (torch.ones(3), torch.ones(2, 4), ValueError, r"broadcast together, got shapes \[3\] and \[2, 4\]"),
        (torch.arange(3), torch.arange(3), TypeError, "x must be float32 or .* got int64"),
        (torch.arange(3), torch.arange(3).int(), TypeError, "floating-point tensor, got int64 and int32"),
        (torch.ones(3), torch.tensor(1j), TypeError, "must be real.* complex64"),
        (torch.ones(3), torch.ones(3, device="meta"), ValueError, "on one device"),
    ],
)
def test_bad_arguments_are_refused(x, y, error, message):
    with pytest.raises(error, match=message):
        cannery.hypot(x, y)


@pytest.mark.parametrize(("soc", "dtype"), [("ascend910b", "float64"), ("ascend310p", "bfloat16")])
def test_a_type_that_the_chip_lacks_is_refused(soc, dtype):
    x = torch.ones(3, dtype=getattr(torch, dtype))
    with cannery.simulate(soc), pytest.raises(TypeError, match=f"on {soc}, got {dtype}"):
        cannery.hypot(x, x)

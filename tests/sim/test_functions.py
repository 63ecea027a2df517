"""The rows of the function table against torch in float64."""

import numpy as np
import pytest
import torch
from torch.nn.functional import gelu, silu

from cannery.sim import KernelError
from support.sim_snippets import Snippets

on_910, on_950 = Snippets("functions"), Snippets("functions", "ascend950")
COUNT = 333
ANY, UNIT, POSITIVE = (-6, 6), (-0.95, 0.95), (1.1, 9)

# The call, the range of its sources, and its oracle. `t` is a temporary buffer that forces several pieces.
FUNCTIONS = {
    "Floor(d, a, n)": (ANY, lambda a, b: a.floor()),
    "Ceil(d, a, t, n)": (ANY, lambda a, b: a.ceil()),
    "Round(d, a, n)": (ANY, lambda a, b: a.round()),
    "Trunc(d, a, n)": (ANY, lambda a, b: a.trunc()),
    "Frac(d, a, t, n)": (ANY, lambda a, b: a.frac()),
    "Fmod(d, a, b, n)": (POSITIVE, torch.fmod),
    "ClampMin(d, a, t, T(1), n)": (ANY, lambda a, b: a.clamp(min=1)),
    "ClampMax(d, a, T(1), n)": (ANY, lambda a, b: a.clamp(max=1)),
    "Duplicate(d, T(2), n); PipeBarrier<PIPE_V>(); Axpy(d, a, T(3), t, n)": (ANY, lambda a, b: 3 * a + 2),
    "Exp<T, 10>(d, a, t, n)": (ANY, lambda a, b: a.exp()),
    "Log(d, a, n)": (POSITIVE, lambda a, b: a.log()),
    "Log2(d, a, t, n)": (POSITIVE, lambda a, b: a.log2()),
    "Log10(d, a, n)": (POSITIVE, lambda a, b: a.log10()),
    "Power(d, a, b, t, n)": ((0.5, 4), torch.pow),
    "Power(d, a, T(3), n)": (ANY, lambda a, b: a**3),
    "Power(d, T(2), b, n)": (ANY, lambda a, b: 2**b),
    "Tan(d, a, n)": (UNIT, lambda a, b: a.tan()),
    "Asin(d, a, n)": (UNIT, lambda a, b: a.asin()),
    "Acos(d, a, t, n)": (UNIT, lambda a, b: a.acos()),
    "Sinh(d, a, t, n)": (ANY, lambda a, b: a.sinh()),
    "Cosh(d, a, n)": (ANY, lambda a, b: a.cosh()),
    "Tanh(d, a, t, n)": ((-20, 20), lambda a, b: a.tanh()),
    "Asinh(d, a, n)": (ANY, lambda a, b: a.asinh()),
    "Acosh(d, a, n)": (POSITIVE, lambda a, b: a.acosh()),
    "Atanh(d, a, n)": (UNIT, lambda a, b: a.atanh()),
    "Erf(d, a, t, n)": (ANY, lambda a, b: a.erf()),
    "Erfc(d, a, n)": (ANY, lambda a, b: a.erfc()),
    "Lgamma(d, a, n)": (POSITIVE, lambda a, b: a.lgamma()),
    "Sigmoid(d, a, t, n)": (ANY, lambda a, b: a.sigmoid()),
    "Silu(d, a, n)": (ANY, lambda a, b: silu(a)),
    "Swish(d, a, n, T(1.5f))": (ANY, lambda a, b: a * (1.5 * a).sigmoid()),
    "Gelu<T, true>(d, a, t, n)": (ANY, lambda a, b: gelu(a, approximate="tanh")),
    "FasterGelu<T, true>(d, a, n)": (ANY, lambda a, b: a * (1.702 * a).sigmoid()),
    "SwiGLU(d, a, b, 1.0f, t, n)": (ANY, lambda a, b: a * silu(b)),
    "GeGLU(d, a, b, n)": (ANY, lambda a, b: a * gelu(b, approximate="tanh")),
    "ReGlu(d, a, b, t, n)": (ANY, lambda a, b: a * b.relu()),
}
# One body serves both types, which keeps the kernel small.
SETTING = f"TBuf<> spare; bench.pipe.InitBuffer(spare, 1024); auto t = spare.Get<uint8_t>(); int n = {COUNT};"
CHOICE = "".join(f"if (choice == {number}) {{ {code}; }}" for number, code in enumerate(FUNCTIONS))
ALL = f"{SETTING} int choice = gm_d.GetValue(0); {CHOICE}"


def sources(bounds, dtype):
    return np.random.default_rng(0).uniform(*bounds, (2, 1024)).astype(dtype)


@pytest.mark.parametrize("code", FUNCTIONS)
@pytest.mark.parametrize(
    ("call", "dtype", "tolerance"),
    [(on_910.add(ALL), np.float32, 2e-6), (on_910.add(ALL, "half"), np.float16, 4e-3)],
)
def test_the_value_and_nothing_beyond_it(call, dtype, tolerance, code):
    bounds, oracle = FUNCTIONS[code]
    a, b = sources(bounds, dtype)
    before = np.full(1024, list(FUNCTIONS).index(code), dtype)
    result = call(a, b, before)[:1024]
    expected = oracle(torch.tensor(a).double(), torch.tensor(b).double())
    np.testing.assert_allclose(result[:COUNT], expected[:COUNT], rtol=tolerance, atol=tolerance)
    np.testing.assert_array_equal(result[COUNT:], before[COUNT:])


ROUGH = {
    "FasterGeluV2(d, a, 1024)": (1e-3, 3e-2),
    "Gelu<T, false, true>(d, a, 1024)": (1e-3, 3e-2),
    "Gelu(a, a, 1024); PipeBarrier<PIPE_V>(); DataCopy(d, a, 1024)": (1e-5, 1e-3),
}


@pytest.mark.parametrize(("call", "errors"), [(on_910.add(code), errors) for code, errors in ROUGH.items()])
def test_how_far_each_gelu_is_from_the_exact_one(call, errors):
    a, _ = sources(ANY, np.float32)
    assert errors[0] < np.abs(call(a) - gelu(torch.tensor(a).double()).numpy()).max() < errors[1]


TANH = on_910.add("Tanh(d, a, 8)")
PRECISE_TANH = on_950.add(
    "static constexpr TanhConfig kPrecise = {TanhAlgo::SUBSECTION_COMPENSATION};"
    "Tanh<T, false, kPrecise>(d, a, 8)"
)


def test_tanh_loses_small_inputs_as_on_the_device_unless_the_950_is_asked_for_precision():
    tiny = np.float32([1e-9])
    assert (TANH(tiny)[0], PRECISE_TANH(tiny)[0]) == (0, tiny[0])


A, B = np.random.default_rng(1).integers(-5, 6, (2, 128))
SPECIAL = np.resize([1, np.inf, np.nan, -2.5, 0.5], 128)
TRUTHS = "As<bool>(d)"

EXACT = [
    (on_910, "Xor(d, a, b, 128)", "int16_t", A, A ^ B),
    (on_910, "Power(d, a, 5, 128)", "int32_t", A * 99, (A * 99).astype(np.int32) ** 5),
    (on_950, "Rint(d, a, 128)", "float", A / 2, np.rint(A / 2)),
    (on_950, "Hypot(d, a, b, 128)", "float", A, np.hypot(A, B).astype(np.float32)),
    (on_950, "Fma(d, a, b, a, 128)", "float", A, A * B + A),
    (on_950, "Clamp(d, a, T(-6), b, 128)", "int64_t", A, np.minimum(A, B)),
    (on_950, "Where(d, a, T(7), As<bool>(b), 128)", "int8_t", A, np.where(B, A, 7)),
    (on_950, f"IsFinite({TRUTHS}, a, 128)", "float", SPECIAL, np.isfinite(SPECIAL)),
    (on_950, f"IsInf({TRUTHS}, a, 128)", "float", SPECIAL, np.isinf(SPECIAL)),
    (on_950, f"IsNan({TRUTHS}, a, 128)", "float", SPECIAL, np.isnan(SPECIAL)),
    (on_950, f"LogicalNot({TRUTHS}, a, 128)", "float", A, np.logical_not(A)),
    (on_950, f"LogicalAnd({TRUTHS}, a, b, 128)", "float", A, np.logical_and(A, B)),
    (on_950, f"LogicalOr({TRUTHS}, a, b, 128)", "float", A, np.logical_or(A, B)),
    (on_950, f"LogicalXor({TRUTHS}, a, b, 128)", "float", A, np.logical_xor(A, B)),
    (on_950, "BitwiseNot(d, a, 128)", "int32_t", A, ~A),
    (on_950, "BitwiseAnd(d, a, b, 128)", "int32_t", A, A & B),
    (on_950, "BitwiseOr(d, a, b, 128)", "int32_t", A, A | B),
    (on_950, "BitwiseXor(d, a, b, 128)", "int64_t", A, A ^ B),
    (
        on_910,
        "uint32_t to[] = {4, 32}, from[] = {4, 1}; Broadcast<T, 2, 1>(d, a, to, from)",
        "int8_t",
        A,
        A[:4].repeat(32),
    ),
]


@pytest.mark.parametrize(
    ("call", "element", "a", "expected"),
    [(chip.add(code, element), element, *rest) for chip, code, element, *rest in EXACT],
)
def test_exact_results(call, element, a, expected):
    dtype = np.float32 if element == "float" else element.removesuffix("_t")
    result = call(a.astype(dtype), B.astype(dtype), dtype=bool if expected.dtype == bool else dtype)
    np.testing.assert_array_equal(result[:128], expected)


UNUSED_TEMPORARIES = on_910.add("Log(d, a, As<uint8_t>(b)[1 << 20], 64)")


def test_temporaries_that_a_call_does_not_use_may_lie_anywhere():
    np.testing.assert_allclose(UNUSED_TEMPORARIES(np.full(64, np.e, np.float32))[:64], 1, rtol=1e-6)


BROKEN = {
    "Sigmoid(a, a, 64)": "operand-overlap",
    "Gelu(a[8], a, 64)": "operand-overlap",
    "Tanh(d, a, As<uint8_t>(d)[2048], 1024)": "operand-overlap",
    "Erf(d, a, As<uint8_t>(b)[3840], 64)": "ub-overflow",
    "TBuf<> rest; bench.pipe.InitBuffer(rest, 180 * 1024 - 128); Sigmoid(d, a, 64)": "ub-overflow",
    "Log(d, a[1], 64)": "alignment",
    "Asin(d, a, 64)": "unwritten-ub",
    "Sigmoid(b, a, As<uint8_t>(d), 8)": "unwritten-ub",
}


@pytest.mark.parametrize(("call", "rule"), [(on_910.add(code), rule) for code, rule in BROKEN.items()])
def test_a_broken_rule(call, rule):
    with pytest.raises(KernelError) as caught:
        call(sources(ANY, np.float32)[0])
    assert caught.value.rule == rule

"""Lane-by-lane calls against NumPy: values, masks and strides, and each chip's special cases."""

import numpy as np
import pytest
import torch

from support.sim_snippets import Snippets

on_910, on_950 = Snippets("arithmetic"), Snippets("arithmetic", "ascend950")
TYPES = {
    "float": np.float32,
    "half": np.float16,
    "int32_t": np.int32,
    "int16_t": np.int16,
    "uint16_t": np.uint16,
}
FLOATS, SIGNED = ("float", "half"), ("float", "half", "int32_t", "int16_t")

CALLS = [
    ("Add(d, a, b, 201)", SIGNED, lambda a, b, d: a + b),
    ("Sub(d, a, b, 201)", SIGNED, lambda a, b, d: a - b),
    ("Mul(d, a, b, 201)", SIGNED, lambda a, b, d: a * b),
    ("Max(d, a, b, 201)", SIGNED, lambda a, b, d: np.maximum(a, b)),
    ("Min(d, a, b, 201)", SIGNED, lambda a, b, d: np.minimum(a, b)),
    ("Div(d, a, b, 201)", FLOATS, lambda a, b, d: a / b),
    ("Adds(d, a, T(3), 201)", SIGNED, lambda a, b, d: a + 3),
    ("Muls(d, a, T(-3), 201)", SIGNED, lambda a, b, d: a * -3),
    ("Maxs(d, a, T(1), 201)", ("float", "int16_t"), lambda a, b, d: np.maximum(a, 1)),
    ("Mins(d, a, T(1), 201)", ("half", "int32_t"), lambda a, b, d: np.minimum(a, 1)),
    ("AddRelu(d, a, b, 201)", ("float", "int16_t"), lambda a, b, d: np.maximum(a + b, 0)),
    ("SubRelu(d, a, b, 201)", FLOATS, lambda a, b, d: np.maximum(a - b, 0)),
    ("Relu(d, a, 201)", ("float", "int32_t"), lambda a, b, d: np.maximum(a, 0)),
    ("Abs(d, a, 201)", FLOATS, lambda a, b, d: np.abs(a)),
    ("Sqrt(d, a, 201)", FLOATS, lambda a, b, d: np.sqrt(a)),
    ("Axpy(d, a, T(3), 201)", FLOATS, lambda a, b, d: a * 3 + d),
    ("MulAddDst(d, a, b, 201)", FLOATS, lambda a, b, d: a * b + d),
    ("FusedMulAdd(d, a, b, 201)", FLOATS, lambda a, b, d: a * d + b),
    ("MulAddRelu(d, a, b, 201)", FLOATS, lambda a, b, d: np.maximum(a * d + b, 0)),
    ("FusedMulAddRelu(d, a, b, 201)", ("float",), lambda a, b, d: np.maximum(a * d + b, 0)),
    ("LeakyRelu(d, a, T(0.25f), 201)", FLOATS, lambda a, b, d: np.where(a < 0, a / 4, a)),
    ("And(d, a, b, 201)", ("uint16_t",), lambda a, b, d: a & b),
    ("Or(d, a, b, 201)", ("uint16_t",), lambda a, b, d: a | b),
    ("Not(d, a, 201)", ("uint16_t",), lambda a, b, d: ~a),
    ("ShiftLeft(d, a, T(5), 201)", ("int32_t", "uint16_t"), lambda a, b, d: a << 5),
    ("ShiftRight(d, a, T(5), 201)", ("int32_t", "uint16_t"), lambda a, b, d: a >> 5),
    ("ShiftRight(d, a, T(16), 201)", ("int16_t",), lambda a, b, d: -(a < 0).astype(a.dtype)),
    ("Duplicate(d, T(7), 201)", ("half", "int32_t"), lambda a, b, d: np.full_like(a, 7)),
]


def any_bits(dtype, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (3, 4096), np.uint8).view(dtype)


def ordinary(seed=0):
    return np.random.default_rng(seed).uniform(0.5, 9, (3, 1024)).astype(np.float32)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("call", "dtype", "oracle"),
    [
        pytest.param(on_910.add(code, name), TYPES[name], oracle, id=f"{code}-{name}")
        for code, names, oracle in CALLS
        for name in names
    ],
)
def test_count_forms_on_arbitrary_bits(call, dtype, oracle):
    for a, b, d in (
        any_bits(dtype),
        (ordinary() - 4).astype(np.int32 if "int" in str(dtype) else dtype).astype(dtype),
    ):
        result = call(a, b, d)[: len(d)]
        np.testing.assert_array_equal(result[:201], oracle(a, b, d)[:201])
        assert result[201:].tobytes() == d[201:].tobytes()


def places(repeats, lanes, block_stride, repeat_stride):
    """The float that each active lane of each repeat addresses."""
    return [
        8 * (r * repeat_stride + lane // 8 * block_stride) + lane % 8
        for r in range(repeats)
        for lane in lanes
    ]


@pytest.mark.parametrize(
    ("call", "lanes"),
    [
        (on_910.add("Sub(d, a, b, 64, 3, {2, 0, 1, 17, 1, 9})"), range(64)),
        (on_910.add("Sub(d, a, b, 13, 3, {2, 0, 1, 17, 1, 9})"), range(13)),
        (
            on_910.add("uint64_t m[] = {0x8000000000010305, 0}; Sub(d, a, b, m, 3, {2, 0, 1, 17, 1, 9})"),
            [0, 2, 8, 9, 16, 63],
        ),
        (
            on_910.add(
                "SetVectorMask<T>(21); Sub<T, false>(d, a, b, MASK_PLACEHOLDER, 3, {2, 0, 1, 17, 1, 9})"
            ),
            range(21),
        ),
    ],
)
def test_masks_and_strides(call, lanes):
    a, b, d = ordinary()
    expected = d.copy()
    expected[places(3, lanes, 2, 17)] = a[places(3, lanes, 0, 1)] - b[places(3, lanes, 1, 9)]
    np.testing.assert_array_equal(call(a, b, d), expected)


COUNTER = "SetMaskCount(); SetVectorMask<T, MaskMode::COUNTER>({}); {}; SetMaskNorm()"
COUNTED = on_910.add(COUNTER.format(150, "Abs<T, false>(d, a, MASK_PLACEHOLDER, 1, {1, 2, 8, 16})"))


def test_counter_mode_counts_through_the_repeats():
    a, b, d = ordinary()
    np.testing.assert_array_equal(
        COUNTED(a, b, d), np.concatenate([a[places(3, range(64), 2, 16)][:150], d[150:]])
    )


IN_COUNTER_MODE = {
    "Add<T, false>(d, a, b, MASK_PLACEHOLDER, 1, {})": lambda a, b, d: a + b,
    "Axpy<T, T, false>(d, a, 2.0f, MASK_PLACEHOLDER, 1, {})": lambda a, b, d: 2 * a + d,
    "Muls<T, false>(d, a, 2.0f, 7)": lambda a, b, d: 2 * a,
    "Duplicate<T, false>(d, 2.0f, MASK_PLACEHOLDER, 1, 1, 8)": lambda a, b, d: 2 + 0 * a,
    "Cast<T, T, false>(d, a, RoundMode::CAST_FLOOR, MASK_PLACEHOLDER, 1, {})": lambda a, b, d: np.floor(a),
    # Before the 950, Select always sets the mask.
    """uint64_t count[] = {152, 0};
    Select<T, uint8_t, false>(d, As<uint8_t>(b), a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, count, 1, {})""": (
        lambda a, b, d: np.where(np.unpackbits(b.view(np.uint8), bitorder="little")[:152], a, b)
    ),
    "WholeReduceSum<T, false>(d, a, MASK_PLACEHOLDER, 1, 1, 1, 8)": (
        lambda a, b, d: np.add.reduceat(a, [0, 64, 128])
    ),
    "BlockReduceMax<T, false>(d, a, 1, MASK_PLACEHOLDER, 1, 1, 8)": lambda a, b, d: a.reshape(19, 8).max(1),
    "PairReduceSum<T, false>(d, a, 1, MASK_PLACEHOLDER, 1, 1, 8)": lambda a, b, d: a[::2] + a[1::2],
}


@pytest.mark.parametrize(
    ("call", "oracle"),
    [
        (chip.add(COUNTER.format(152, code)), oracle)
        for code, oracle in IN_COUNTER_MODE.items()
        for chip in (on_910, on_950)
    ],
)
def test_each_kind_of_call_takes_its_length_from_the_counter(call, oracle):
    pages = ordinary()
    result, expected = call(*pages), oracle(*pages[:, :152])
    np.testing.assert_allclose(result, np.concatenate([expected, pages[2, len(expected) :]]), rtol=1e-6)


COPY_COLUMN = COUNTER.format(112, "Copy<T, false>(d, a, MASK_PLACEHOLDER, 1, {1, 8, 8, 8})")
COPY_ROWS = COUNTER.format(70, "Copy<T, false>(d, a, MASK_PLACEHOLDER, 3, {1, 1, 9, 20})")


@pytest.mark.parametrize(
    ("column", "rows"), [(chip.add(COPY_COLUMN), chip.add(COPY_ROWS)) for chip in (on_910, on_950)]
)
def test_copy_alone_counts_the_lanes_of_each_repeat(column, rows):
    a, b, d = ordinary()
    np.testing.assert_array_equal(
        column(a, b, d), np.concatenate([a.reshape(16, 64)[:14, :8].ravel(), d[112:]])
    )
    expected = d.copy()
    expected[:216].reshape(3, 72)[:, :70] = a[:480].reshape(3, 160)[:, :70]
    np.testing.assert_array_equal(rows(a, b, d), expected)


LANES_AS_COUNT = "SetMaskCount(); Abs(d, a, 5, 1, {}); SetMaskNorm()"


@pytest.mark.parametrize(
    ("call", "count", "rules"),
    [(on_910.add(LANES_AS_COUNT), 0b11111, ["parameter"]), (on_950.add(LANES_AS_COUNT), 5, [])],
)
def test_before_the_950_a_number_of_lanes_becomes_bits_in_counter_mode_too(call, count, rules):
    launch, memory = call.launch(ordinary()[0], collect=True)
    assert np.count_nonzero(memory[2].view(np.float32)) == count
    assert [finding.rule for finding in launch.findings] == rules


@pytest.mark.parametrize(
    ("call", "dtype", "oracle"),
    [
        (on_950.add("Neg(d, a, 201)"), np.float32, lambda a, b: -a),
        (on_950.add("Neg(d, a, 201)", "int32_t"), np.int32, lambda a, b: -a),
        (on_950.add("Prelu(d, a, b, 201)"), np.float32, lambda a, b: np.where(a < 0, a * b, a)),
        (on_950.add("AbsSub(d, a, b, 201)"), np.float32, lambda a, b: abs(a - b)),
        (on_950.add("Subs(d, a, 3.0f, 201)"), np.float32, lambda a, b: a - 3),
        (on_950.add("Divs(d, 3.0f, a, 201)"), np.float32, lambda a, b: 3 / a),
        (on_950.add("Ands(d, a, T(22), 201)", "int16_t"), np.int16, lambda a, b: a & 22),
        (on_950.add("Ors(d, a, T(22), 201)", "int16_t"), np.int16, lambda a, b: a | 22),
        (on_950.add("Copy(d, a, 201)"), np.float32, lambda a, b: a),
        (
            on_910.add("ShiftRight(d, a, T(3), 128, 2, {}, true)", "int16_t"),
            np.int16,
            lambda a, b: np.floor(a / 8 + 0.5),
        ),
        (on_910.add("And(d, a, b, 101)", "uint8_t"), np.uint8, lambda a, b: a & b),
    ],
)
def test_the_rarer_forms(call, dtype, oracle):
    a, b, _ = (ordinary() * 20 - (0 if dtype == np.uint8 else 90)).astype(dtype)
    np.testing.assert_array_equal(call(a, b)[:201], oracle(a, b)[:201])


@pytest.mark.parametrize(
    ("call", "source", "target", "oracle"),
    [
        (
            on_910.add("AddReluCast(As<half>(d), a, b, 201)"),
            np.float32,
            np.float16,
            lambda a, b: (a + b).clip(0),
        ),
        (
            on_910.add("SubReluCast(As<int8_t>(d), a, b, 128, 2, {1, 1, 1, 4, 8, 8})", "int16_t"),
            np.int16,
            np.int8,
            lambda a, b: (a - b).clip(0, 127),
        ),
        (
            on_910.add("MulCast(As<uint8_t>(d), a, b, 201)", "half"),
            np.float16,
            np.uint8,
            lambda a, b: (a * b).round().clip(0, 255),
        ),
    ],
)
def test_calls_that_narrow_their_result(call, source, target, oracle):
    a, b, _ = (ordinary() ** 3 / 4 - 20).astype(source)
    np.testing.assert_array_equal(call(a, b, dtype=target)[:201], oracle(a, b)[:201].astype(target))


ACCUMULATE = on_910.add("Add(d, a, d, 64, 16, {1, 1, 1, 0, 8, 0})")


def test_repeats_may_accumulate_into_src1():
    a, b, d = ordinary().round()
    np.testing.assert_array_equal(ACCUMULATE(a, b, d)[:64], d[:64] + a.reshape(16, 64).sum(0))


EXTREMES = on_910.add("Max(d, a, b, 4); Min(d[8], a, b, 4)")


def test_max_and_min_propagate_nan_and_order_the_zeros():
    result = EXTREMES(np.float32([np.nan, 1, 0, -0.0]), np.float32([1, np.nan, -0.0, 0]))
    assert np.isnan(result[[0, 1, 8, 9]]).all()
    assert np.signbit(result[[2, 3, 10, 11]]).tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("call", "oracle", "least", "most"),
    [
        (on_910.add("Exp(d, a, 1024)"), np.exp, 0, 2e-7),
        (on_910.add("Ln(d, a, 1024)"), np.log, 0, 2e-7),
        (on_910.add("Reciprocal(d, a, 1024)"), np.reciprocal, 1e-4, 4e-3),
        (on_910.add("Rsqrt(d, a, 1024)"), lambda x: x**-0.5, 1e-4, 4e-3),
    ],
)
def test_relative_error_of_the_functions(call, oracle, least, most):
    a = ordinary()[0]
    assert least <= np.abs(call(a) / oracle(a.astype(float)) - 1).max() <= most


DIV, DIV_950, SQRT = (
    on_910.add("Div(d, a, b, 1024)"),
    on_950.add("Div(d, a, b, 1024)"),
    on_910.add("Sqrt(d, a, 1024)"),
)


@pytest.mark.parametrize(
    ("arithmetic", "steps"), [("perturbed", {-1, 1}), ("ulp_up", {1}), ("ulp_down", {-1})]
)
def test_div_and_sqrt_can_be_put_one_ulp_off(arithmetic, steps):
    a, b, _ = ordinary()
    for call, exact in ((DIV, a / b), (SQRT, np.sqrt(a))):
        assert set(call(a, b, arithmetic=arithmetic).view(np.int32) - exact.view(np.int32)) == steps
    special = DIV(np.float32([0, 1, 0]), np.float32([2, 0, 0]), arithmetic=arithmetic)[:3]
    np.testing.assert_array_equal(special, [0, np.inf, np.nan])


def test_only_the_950_flushes_subnormal_quotients():
    a, b = np.float32([1e-30]), np.float32([1e10])
    assert DIV(a, b)[0] == (a / b)[0] > 0
    assert DIV_950(a, b)[0] == 0


@pytest.mark.parametrize(
    ("call", "fused_when"),
    [(on_910.add("MulAddDst(d, a, b, 1)"), "perturbed"), (on_950.add("MulAddDst(d, a, b, 1)"), "nominal")],
)
@pytest.mark.parametrize("arithmetic", ["nominal", "perturbed"])
def test_multiply_add_is_fused_in_one_mode_and_split_in_the_other(call, fused_when, arithmetic):
    result = call(
        np.float32([1 + 2**-13]), np.float32([1 - 2**-13]), np.float32([-1]), arithmetic=arithmetic
    )[0]
    assert result == (-(2**-26) if arithmetic == fused_when else 0)


BRAIN_MUL = on_950.add("Mul(d, a, b, 1024)", "bfloat16_t")
WIDE_ADD = on_950.add("Add(d, a, b, 512)", "int64_t")


def test_the_950_computes_in_bfloat16_and_int64():
    a, b, _ = torch.from_numpy(ordinary()).bfloat16()
    result = BRAIN_MUL(a.view(torch.int16).numpy(), b.view(torch.int16).numpy())[:1024]
    np.testing.assert_array_equal(result, (a * b).view(torch.int16))
    a, b, _ = any_bits(np.int64)
    np.testing.assert_array_equal(WIDE_ADD(a, b), a + b)

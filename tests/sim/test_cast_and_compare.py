"""Cast against exact rational arithmetic, and Compare and Select against NumPy."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest
import torch

from support.sim_snippets import Snippets

on_910, on_950 = Snippets("cast_and_compare"), Snippets("cast_and_compare", "ascend950")
HALF = Fraction(1, 2)
TO_WHOLE = {
    "RINT": round,
    "FLOOR": math.floor,
    "CEIL": math.ceil,
    "TRUNC": math.trunc,
    "ROUND": lambda x: math.floor(x + HALF) if x > 0 else math.ceil(x - HALF),
    "ODD": lambda x: x if x == int(x) else math.floor(x) | 1,
}
NAMES = {np.float32: "float", np.float16: "half"} | {
    t: f"{t.__name__}_t" for t in (np.uint8, np.int16, np.int32, np.int64)
}


def cast(source, target, mode):
    call = on_910.add(f"Cast(As<{NAMES[target]}>(d), a, RoundMode::CAST_{mode}, 512)", NAMES[source])
    return pytest.param(call, source, target, mode, id=f"{NAMES[source]}-{NAMES[target]}-{mode}")


def exactly(value, source, target, mode):
    whole = TO_WHOLE["RINT" if mode == "NONE" else mode]
    if np.issubdtype(target, np.integer):
        return min(max(whole(value), np.iinfo(target).min), np.iinfo(target).max)
    if source == target or value == 0:
        return whole(value)
    exponent = max(int(abs(value) * 2**200).bit_length() - 201, np.finfo(target).minexp)
    ulp = Fraction(2) ** (exponent - np.finfo(target).nmant)
    return whole(value / ulp) * ulp


@pytest.mark.parametrize(
    ("call", "source", "target", "mode"),
    [
        *(cast(np.float32, np.float16, mode) for mode in TO_WHOLE),
        *(cast(np.float32, target, mode) for target in (np.int32, np.float32) for mode in list(TO_WHOLE)[:5]),
        *(cast(np.int64, np.float32, mode) for mode in ("RINT", "FLOOR", "ROUND")),
        cast(np.float32, np.int16, "CEIL"),
        cast(np.float16, np.uint8, "NONE"),
        cast(np.float16, np.float32, "NONE"),
        cast(np.int16, np.float16, "TRUNC"),
        cast(np.int32, np.int16, "NONE"),
        cast(np.int32, np.int64, "NONE"),
    ],
)
def test_cast_rounds_and_saturates(call, source, target, mode):
    random = np.random.default_rng(0)
    # Few significant bits make ties; the exponents reach half's subnormals.
    digits = random.integers(-(2**26), 2**26, 512) >> random.choice([0, 1, 13, 14, 22], 512)
    if np.issubdtype(source, np.integer):
        values = (digits << 30 if source == np.int64 else digits).astype(source)
    else:
        values = (digits * 2.0 ** random.integers(-28, 1, 512)).clip(-65000, 65000).astype(source)
    expected = [exactly(Fraction(value), source, target, mode) for value in values.tolist()]
    assert call(values, dtype=target)[:512].tolist() == expected


TO_INT = on_910.add("Cast(As<int32_t>(d), a, RoundMode::CAST_FLOOR, 8)")
TO_HALF = on_910.add("Cast(As<half>(d), a, RoundMode::CAST_NONE, 8)")
TO_BRAIN = on_910.add("Cast(As<bfloat16_t>(d), a, RoundMode::CAST_RINT, 1024)")
SCALAR = on_910.add(
    "As<int32_t>(d).SetValue(0, ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(a.GetValue(0)))"
)


def test_cast_of_special_values():
    values = np.float32([np.nan, np.inf, -np.inf, 3e9, 65519, 65520])
    assert TO_INT(values, dtype=np.int32)[:4].tolist() == [0, 2**31 - 1, -(2**31), 2**31 - 1]
    np.testing.assert_array_equal(
        TO_HALF(values, dtype=np.float16)[:6], [np.nan, np.inf, -np.inf, np.inf, 65504, np.inf]
    )
    assert SCALAR(np.float32([-2.5]), dtype=np.int32)[0] == -3


def test_cast_to_bfloat16():
    values = torch.randn(1024, generator=torch.Generator().manual_seed(0))
    np.testing.assert_array_equal(
        TO_BRAIN(values.numpy(), dtype=np.int16)[:1024], values.bfloat16().view(torch.int16)
    )


def small_numbers(dtype):
    return np.random.default_rng(0).choice([0, 1, 2, np.nan], (2, 256)).astype(dtype)


def unpacked(result):
    return np.unpackbits(result.view(np.uint8), bitorder="little")[:256].astype(bool)


@pytest.mark.parametrize(
    ("call", "dtype", "holds"),
    [
        *(
            (
                on_910.add(f"Compare(As<uint8_t>(d), a, b, CMPMODE::{mode}, 256)"),
                np.float32,
                getattr(operator, mode.lower()),
            )
            for mode in ("LT", "GT", "EQ", "LE", "GE")
        ),
        (
            on_910.add("Compare(As<uint8_t>(d), a, b, CMPMODE::NE, 256)"),
            np.float32,
            lambda a, b: (a < b) | (a > b),
        ),
        (on_950.add("Compare(As<uint8_t>(d), a, b, CMPMODE::NE, 256)"), np.float32, operator.ne),
        (
            on_910.add("CompareScalar(As<uint8_t>(d), a, T(1), CMPMODE::GE, 256)", "half"),
            np.float16,
            lambda a, b: a >= 1,
        ),
        (
            on_910.add("Compare(As<uint8_t>(d), a, b, CMPMODE::LT, 1, 4, {})"),
            np.float32,
            operator.lt,
        ),  # ignores its mask
    ],
)
def test_compare_with_nan_among_the_values(call, dtype, holds):
    a, b = small_numbers(dtype)
    np.testing.assert_array_equal(unpacked(call(a, b)), holds(a, b))


BITS = "auto bits = As<uint8_t>(b[512]); Compare(bits, a, b, CMPMODE::LT, 256);"


@pytest.mark.parametrize(
    ("call", "oracle"),
    [
        (
            on_910.add(BITS + "Select(d, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 201)"),
            lambda m, a, b: np.where(m, a, b)[:201],
        ),
        (
            on_950.add(BITS + "Select(d, bits, a, 5.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 256)"),
            lambda m, a, b: np.where(m, a, 5),
        ),
        (
            on_910.add(BITS + "Select(d, bits, a, b, SELMODE::VSEL_CMPMASK_SPR, 64, 4, {})"),
            lambda m, a, b: np.where(np.tile(m[:64], 4), a, b),
        ),
        (
            on_910.add(
                "Compare(a, b, CMPMODE::LT, 64, {}); Select<T, SELMODE::VSEL_CMPMASK_SPR>(d, a, b, 1, {})"
            ),
            lambda m, a, b: np.where(m, a, b)[:64],
        ),
        (
            on_910.add(BITS + "Duplicate(b, 5.0f, 8); SetCmpMask(b); Select(d, bits, a, 4, {})"),
            lambda m, a, b: np.where(m, a, 5),
        ),
        (
            on_910.add(
                BITS
                + """Duplicate(As<uint32_t>(b[768]), uint32_t(bits.GetPhyAddr()), 8); SetCmpMask(b[768]);
                Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, b, 4, {})"""
            ),
            lambda m, a, b: np.where(m, a, b),
        ),
    ],
)
def test_select(call, oracle):
    a, b = np.random.default_rng(0).normal(size=(2, 256)).astype(np.float32)
    expected = oracle(a < b, a, b)
    np.testing.assert_array_equal(call(a, b), np.pad(expected, (0, 1024 - len(expected))))

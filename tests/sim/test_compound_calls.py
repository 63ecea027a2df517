"""The basic calls that take several instructions, the special registers and AscendC's utilities."""

import numpy as np
import pytest

from cannery.sim import KernelError
from support.sim_snippets import Snippets

CHIPS = {soc: Snippets("compound", soc) for soc in ("ascend910b", "ascend950", "ascend310p")}
on_910, on_950, on_310 = CHIPS.values()
RANDOM = np.random.default_rng(0)
A = RANDOM.integers(-300, 300, 1024).astype(np.float32)  # with ties, and exact sums
INDICES = RANDOM.permutation(1024).astype(np.uint32)
UNTOUCHED = np.float32(99)

# The count, or 0 for the form with a mask, is the last element of b.
REDUCTIONS = """int32_t n = As<int32_t>(b).GetValue(1023);
    if (n) {
      ReduceSum(d, a, b, n); PipeBarrier<PIPE_ALL>(); ReduceMax(d[16], a, b, n, true);
      PipeBarrier<PIPE_ALL>(); ReduceMin(d[32], a, b, n);
    } else {
      ReduceSum(d, a, b, 50, 7, 16); PipeBarrier<PIPE_ALL>(); ReduceMax(d[16], a, b, 50, 7, 16, true);
      PipeBarrier<PIPE_ALL>(); ReduceMin(d[32], a, b, 50, 7, 16);
    }"""


@pytest.mark.parametrize(
    ("call", "dtype"),
    [
        *((chip.add(REDUCTIONS), np.float32) for chip in CHIPS.values()),
        (on_910.add(REDUCTIONS, "half"), np.float16),
    ],
)
def test_reductions_of_a_whole_tensor(call, dtype):
    size = 4096 // np.dtype(dtype).itemsize
    for seed, count in enumerate([0, 1, 63, 64, 65, 128, 129, 700, size - 1, size]):
        a = np.random.default_rng(seed).integers(-9, 10, size).astype(dtype)
        active = np.arange(count) if count else (np.arange(7)[:, None] * size // 8 + np.arange(50)).ravel()
        result = call(a, np.full(1024, count, np.int32), np.full(size, UNTOUCHED, dtype))
        expected = np.full(size, UNTOUCHED, dtype)
        expected[[0, 16, 32]] = a[active].sum(dtype=float), a[active].max(), a[active].min()
        expected.view(f"u{a.itemsize}")[17] = active[a[active].argmax()]
        assert result.tobytes() == expected.tobytes(), count


TWO_BLOCKS = on_910.add("ReduceMax(d, a, b[1008], 200, true)")


def test_the_index_of_a_maximum_takes_two_blocks_of_temporaries():
    result = TWO_BLOCKS(A)
    assert (result[0], result.view(np.int32)[1]) == (A[:200].max(), A[:200].argmax())


LONG_MAXIMUM = on_910.add("""TBuf<> big; bench.pipe.InitBuffer(big, 4 * 20000); auto x = big.Get<T>();
    Duplicate(x, 0.0f, 20000); PipeBarrier<PIPE_ALL>(); x.SetValue(As<int32_t>(a).GetValue(0), 1.0f);
    PipeBarrier<PIPE_ALL>(); ReduceMax(d, x, b, 20000, true)""")


@pytest.mark.parametrize("place", [0, 2047, 2048, 16319, 16320, 19967, 19999])
def test_the_index_of_a_maximum_is_traced_through_every_pass(place):
    assert LONG_MAXIMUM(np.int32([place]))[1] == place


SUM_IN_ORDER = [chip.add("ReduceSum(d, a, b, 256)") for chip in (on_910, on_310)]


def test_the_910_adds_repeats_in_turn_and_the_310p_in_a_tree():
    a = np.zeros(256, np.float32)
    a[::64] = 2**24, 0, 1, 1
    assert [call(a)[0] for call in SUM_IN_ORDER] == [2**24, 2**24 + 2]


FULL_SORT = """int32_t n = As<int32_t>(b).GetValue(1023); TBuf<> work; bench.pipe.InitBuffer(work, 8192);
    LocalTensor<T> scores, records = work.Get<T>(), spare = records[GetSortOffset<T>(512)];
    Concat(scores, a, spare, n); Sort<T, true>(records, scores, As<uint32_t>(b), spare, n);
    PipeBarrier<PIPE_V>(); Extract(d, As<uint32_t>(d)[512], records, n)"""


@pytest.mark.parametrize(
    ("call", "dtype"), [(on_910.add(FULL_SORT), np.float32), (on_950.add(FULL_SORT, "half"), np.float16)]
)
def test_a_full_sort_is_stable(call, dtype):
    for repeats in range(1, 17):
        count, scores = 32 * repeats, A.astype(dtype)
        result = call(scores, np.append(INDICES[:-1], np.uint32(repeats)))
        order = np.argsort(-scores[:count], kind="stable")
        np.testing.assert_array_equal(result[:count], scores[order])
        np.testing.assert_array_equal(result.view(np.uint32)[512:][:count], INDICES[order])


def joined(*parts):
    return np.concatenate([np.float32(part).reshape(-1) for part in parts])


def as_floats(values, dtype):
    return np.ascontiguousarray(values, dtype).reshape(-1).view(np.float32)


NIBBLES = (A[:128] / 20).astype(np.float16).round().clip(-8, 7).astype(np.int8)
TO_NIBBLES = """Muls(b, a, 0.05f, 128); PipeBarrier<PIPE_V>();
    Cast(As<half>(a), b, RoundMode::CAST_NONE, 128); PipeBarrier<PIPE_V>();
    Cast(As<int4b_t>({}), As<half>(a), RoundMode::CAST_RINT, 128); PipeBarrier<PIPE_V>();"""
RELOAD = "; PipeBarrier<PIPE_ALL>(); DataCopy(d, gm_b, 16)"

RESULTS = {
    "Arange(d, 2.0f, -0.5f, 5)": 2 - np.arange(5) / 2,
    "ArithProgression(d, 2.0f, 3.0f, 147)": 2 + np.arange(152) * 3,
    "CreateVecIndex(d, 1.0f, 10, 2, 2, 3)": joined(
        range(1, 9), [UNTOUCHED] * 8, 9, 10, [UNTOUCHED] * 6, range(65, 73), [UNTOUCHED] * 8, 73, 74
    ),
    "InitOutput(gm_b, 9, 4.0f); InitOutput(gm_b[9], 7, 4.0f)" + RELOAD: [4] * 16,
    "Fill(gm_b, 3, 4.0f)" + RELOAD: joined([4] * 3, INDICES[3:16].view(np.float32)),
    "ReduceSum(b, a, b, 100); d.SetValue(0, GetAccVal<T>())": [A[:100].sum()],
    """WholeReduceMax(b, a, 64, 5, 1, 1, 8); T value, index; GetReduceMaxMinCount(value, index);
    d.SetValue(0, value); d.SetValue(1, index)""": joined(
        A[:320].max(), as_floats(A[:320].argmax(), np.int32)
    ),
    "RepeatReduceSum(d, a, 2, 10, 0, 1, 1, 8)": [A[:10].sum(), A[64:74].sum()],
    "SetPadValue(5.0f); DataCopyPad(d, gm_a, {1, 12, 0, 0, 0}, {false, 0, 2, 0.0f})": joined(A[:3], [5] * 5),
    """Cast(As<int32_t>(b), a, RoundMode::CAST_RINT, 64); SetDeqScale(half(0.25f)); PipeBarrier<PIPE_V>();
    Cast(As<half>(d), As<int32_t>(b), RoundMode::CAST_NONE, 64)""": as_floats(A[:64] / 4, np.float16),
    TO_NIBBLES.format("d"): as_floats(NIBBLES[::2] & 15 | NIBBLES[1::2] << 4, np.int8),
    TO_NIBBLES.format("b") + "Cast(As<half>(d), As<int4b_t>(b), RoundMode::CAST_NONE, 128)": as_floats(
        NIBBLES, np.float16
    ),
    "Compare(a, a, CMPMODE::EQ, 64, {}); GetCmpMask(d)": as_floats([-1, -1, 0, 0], np.int32),
    """CompareScalar(As<uint16_t>(b), a, 0.0f, CMPMODE::GT, 64); PipeBarrier<PIPE_V>();
    Select(d, As<int8_t>(b), a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64)""": A[:64].clip(0),
    """LocalTensor<uint8_t> to[16], from[16];
    for (int i = 0; i < 16; ++i) to[i] = As<uint8_t>(d[8 * i]), from[i] = As<uint8_t>(a[8 * i]);
    TransDataTo5HD(to, from, {false, true, 1, 0, 0})""": np.hstack(
        [
            as_floats(A[:128].view(np.uint8).reshape(16, 32)[:, 16:].T, np.uint8).reshape(16, 4),
            np.full((16, 4), UNTOUCHED),
        ]
    ).ravel(),
    "AscendCUtils::SetMask<T>(5); Abs<T, false>(d, a, MASK_PLACEHOLDER, 1, {})": abs(A[:5]),
    """d.SetValue(0, NumericLimits<half>::Lowest()); d.SetValue(1, NumericLimits<int16_t>::Min());
    d.SetValue(2, NumericLimits<uint8_t>::Max());
    d.SetValue(3, GetScalarBitcodeValue<uint32_t, T>(F32_NEG_INF))""": [
        np.finfo(np.float16).min,
        -(2**15),
        255,
        -np.inf,
    ],
    """auto values = Std::make_tuple(3, 2.5f); int whole; float real; Std::tie(whole, real) = values;
    static_assert(Std::is_floating_point_v<half> && SupportType<T, half, float32_t>());
    d.SetValue(0, Std::max(whole, 1) + Std::get<1>(values) + real + Std::ceil_division(7, 2))""": [12],
}


@pytest.mark.parametrize(("call", "expected"), [(on_910.add(code), value) for code, value in RESULTS.items()])
def test_the_result_and_nothing_beyond_it(call, expected):
    padded = np.pad(np.float32(expected), (0, 1024 - len(expected)), constant_values=UNTOUCHED)
    np.testing.assert_array_equal(
        call(A, INDICES, np.full(1024, UNTOUCHED)).view(np.uint32), padded.view(np.uint32)
    )


BROKEN = {
    "ReduceMax(d, a, b[1016], 1024, true)": "ub-bounds",
    "ReduceSum(d, a[1], b, 100)": "alignment",
    "TBuf<> fresh; bench.pipe.InitBuffer(fresh, 256); ReduceMin(d, fresh.Get<T>(), b, 64)": "unwritten-ub",
    "d.SetValue(0, GetAccVal<T>())": "unwritten-ub",
    "Arange(d[1016], 0.0f, 1.0f, 9)": "ub-bounds",
    "InitOutput(gm_a, 8, 1.0f); InitOutput(gm_b, 8, 2.0f)": "pipe-hazard",
    "InitOutput(gm_d, 1025)": "gm-bounds",
    "Cast(As<half>(d), As<int32_t>(a), RoundMode::CAST_NONE, 8)": "parameter",
    "Cast(As<half>(d), As<int4b_t>(a), RoundMode::CAST_NONE, 7)": "parameter",
    "Copy(d, a, 8, 1, {1, 1, 4096, 8})": "parameter",
}


@pytest.mark.parametrize(("call", "rule"), [(on_910.add(code), rule) for code, rule in BROKEN.items()])
def test_a_broken_rule(call, rule):
    with pytest.raises(KernelError) as caught:
        call(A)
    assert caught.value.rule == rule

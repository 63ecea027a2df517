"""Copies, gathers, reductions and sorts against NumPy."""

import numpy as np
import pytest

from support.sim_snippets import Snippets

on_910, on_310 = Snippets("moves"), Snippets("moves", "ascend310p")
RANDOM = np.random.default_rng(0)
A = RANDOM.integers(-40, 40, 1024).astype(np.float32)  # with ties, and exact sums
ORDER = RANDOM.permutation(1024).astype(np.uint32)
BITS = np.unpackbits(ORDER.view(np.uint8), bitorder="little").astype(bool)
UNTOUCHED = np.float32(99)


def joined(*parts):
    return np.concatenate([np.float32(part).reshape(-1) for part in parts])


def records(scores, indices):
    """By falling score, and otherwise in the order given."""
    order = np.argsort(-scores, kind="stable")
    return np.stack([scores[order], indices[order].view(np.float32)], 1)


def rows(count, length, step):
    return np.stack([A[row * step : row * step + length] for row in range(count)])


KEEP = "uint64_t kept; {}; d.SetValue(kept, -1.0f)"
PATTERN = "GatherMask(d, a, As<uint32_t>(b), {}, kept)"
SORT = "Sort32(b[512], a, As<uint32_t>(b), 8); uint16_t n[] = {32, 32, 32, 32}; auto s = b[512];"
WHOLE = A[:192].reshape(3, 64)[:, :50]

CASES = {
    "DataCopy(d, gm_a[3], 16)": A[3:19],
    "DataCopy(d, gm_a, {2, 1, 2, 1})": joined(A[:8], [UNTOUCHED] * 8, A[24:32]),
    "DataCopy(d, a, {3, 2, 1, 0})": rows(3, 16, 24),
    "DataCopyPad(d, gm_a[1], {2, 12, 8, 0, 0}, {true, 1, 2, 7.0f})": joined(
        7, A[1:4], [7] * 5, A[6:9], [7] * 4
    ),
    "Brcb(d, a, 2, {1, 8})": np.repeat(A[:16], 8),
    "CreateVecIndex(d, 5.0f, 150)": np.arange(5, 155),
    KEEP.format("GatherMask(d, a, 2, false, 0, {1, 2, 8, 0}, kept)"): joined(A[1:128:2], -1),
    KEEP.format("GatherMask(d, a, 5, true, 30, {1, 2, 16, 0}, kept)"): joined(rows(2, 30, 128)[:, 2::4], -1),
    KEEP.format(PATTERN.format("true, 300, {1, 1, 0, 0}")): joined(A[:300][BITS[:300]], -1),
    KEEP.format(PATTERN.format("false, 0, {1, 2, 8, 1}")): joined(
        A[:64][BITS[:64]], A[64:128][BITS[256:320]], -1
    ),
    "WholeReduceSum(d, a, 50, 3, 1, 1, 8)": WHOLE.sum(1),
    "WholeReduceMax(d, a, 50, 3, 1, 1, 8)": np.stack(
        [WHOLE.max(1), WHOLE.argmax(1).astype(np.int32).view(np.float32)], 1
    ),
    "WholeReduceMin(d, a, 50, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_INDEX)": WHOLE.argmin(1)
    .astype(np.int32)
    .view(np.float32),
    "ReduceRepeat<ReduceType::MIN>(d[1], a, 50, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)": joined(
        UNTOUCHED, WHOLE.min(1)
    ),
    "BlockReduceMax(d, a, 2, 64, 1, 1, 8)": A[:128].reshape(16, 8).max(1),
    "BlockReduceSum(d, a, 1, 11, 1, 1, 8)": [A[:8].sum(), A[8:11].sum()],
    "PairReduceSum(d, a, 2, 64, 1, 1, 8)": A[:128].reshape(64, 2).sum(1),
    "Sort32(d, a, As<uint32_t>(b), 2)": joined(records(A[:32], ORDER[:32]), records(A[32:64], ORDER[32:64])),
    SORT + "MrgSort(d, {s, s[64], s[128], s[192]}, {n, false, 7, 1})": records(A[:96], ORDER[:96]),
    SORT + "MrgSort(d, {s, s[64], s[128], s[192]}, {n, false, 15, 2})": joined(
        records(A[:128], ORDER[:128]), records(A[128:256], ORDER[128:256])
    ),
    """LocalTensor<T> to[16], from[16]; for (int i = 0; i < 16; ++i) to[i] = d[8 * i], from[i] = a[8 * i];
    TransDataTo5HD(to, from, {})""": A[:128].reshape(16, 8).T,
    "d(1) = gm_a(2) + a(3) + gm_a.GetValue(4)": [UNTOUCHED, A[2:5].sum()],
    """d.SetValue(0, ScalarGetCountOfValue<1>(0xf1)); d.SetValue(1, ScalarGetSFFValue<1>(0x50));
    d.SetValue(2, ScalarGetSFFValue<1>(0)); d.SetValue(3, ScalarCountLeadingZero(0x10))""": [5, 4, -1, 59],
}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        *((on_910.add(code), expected) for code, expected in CASES.items()),
        (
            on_310.add(KEEP.format("GatherMask(d, a, 1, true, 150, {1, 1, 8, 0}, kept)")),
            joined(A[:150:2], -1),
        ),
        (on_310.add(KEEP.format(PATTERN.format("true, 150, {1, 1, 8, 1}"))), joined(A[:150][BITS[:150]], -1)),
    ],
    ids=lambda value: getattr(value, "code", "")[-60:],
)
def test_the_result_and_nothing_beyond_it(call, expected):
    expected = joined(expected)
    result = call(A, ORDER, np.full(1024, UNTOUCHED))
    assert (
        result.tobytes() == np.pad(expected, (0, 1024 - len(expected)), constant_values=UNTOUCHED).tobytes()
    )


GATHER = on_910.add("Gather(d, a, As<uint32_t>(b), 8, 300)")
GATHER_BLOCKS = on_910.add("Gatherb(d, a, b, 2, {1, 8})", "uint32_t")
SCATTER = on_310.add("Scatter(d, a, As<uint32_t>(b), 0, 1024)")
TRANSPOSE = on_910.add("Transpose(d, a)", "uint16_t")


def test_offsets_are_bytes():
    np.testing.assert_array_equal(GATHER(A, ORDER % 1000 * 4)[:300], A[ORDER[:300] % 1000 + 2])
    np.testing.assert_array_equal(
        GATHER_BLOCKS(A, ORDER // 8 * 32)[:128], A.reshape(-1, 8)[ORDER[:16] // 8].ravel()
    )
    np.testing.assert_array_equal(SCATTER(A, ORDER * 4)[ORDER], A)


def test_transpose():
    matrix = np.arange(256, dtype=np.uint16).reshape(16, 16)
    np.testing.assert_array_equal(TRANSPOSE(matrix)[:256], matrix.T.ravel())


STORE_ROWS = on_910.add("DataCopyPad(gm_b[1], a, {2, 12, 1, 4, 0})")
ATOMIC = on_910.add("""DataCopy(a, gm_a, 8); Sync<HardEvent::MTE2_MTE3>();
    SetAtomicAdd<T>(); DataCopy(gm_b, a, 8); SetAtomicNone()""")


def test_a_padded_store_writes_exact_bytes():
    stored = STORE_ROWS.launch(A, np.full(1024, UNTOUCHED))[1][1].view(np.float32)
    np.testing.assert_array_equal(
        stored[:10], joined(UNTOUCHED, A[:3], UNTOUCHED, A[16:19], UNTOUCHED, UNTOUCHED)
    )


def test_atomic_adds_of_all_blocks_meet_what_was_there():
    stored = ATOMIC.launch(A, np.ones(8, np.float32), blocks=100, tiling_key=1)[1][1].view(np.float32)
    np.testing.assert_array_equal(stored[:8], 100 * A[:8] + 1)

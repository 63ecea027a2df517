"""The high-level calls on matrices, and copies in several dimensions, against torch and NumPy."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn.functional import layer_norm, rms_norm

from cannery.sim import KernelError
from support.sim_snippets import KERNELS, Snippets

on_910, on_950 = Snippets("matrix"), Snippets("matrix", "ascend950")
RANDOM = np.random.default_rng(0)
A, B = RANDOM.uniform(-3, 3, (2, 1024)).astype(np.float16).astype(np.float32)
UNTOUCHED = 99

# The shape comes with the first page of GM's d. Results for each row go to s and m, at the end of d.
ROWS = """uint32_t rows = As<uint32_t>(d).GetValue(0), n = As<uint32_t>(d).GetValue(1);
    uint32_t pitch = AlignUp(n, 16), shape[] = {rows, n}; auto s = d[768], m = d[896];
    TBuf<> spare; bench.pipe.InitBuffer(spare, 4 * (3 * pitch + 80)); auto t = spare.Get<uint8_t>();
    SoftMaxShapeInfo info = {rows, pitch, rows, n}; PipeBarrier<PIPE_ALL>();"""
SHAPES = [(1, 1), (7, 10), (5, 64), (4, 125), (2, 335)]
RMS_TILING = "RmsNormTiling tiling; tiling.bLength = 1, tiling.sLength = rows, tiling.hLength = pitch;"
LAYER_TILING = RMS_TILING.replace("RmsNorm", "LayerNorm")
EPSILON = 0.125


def flash_update(x, old):
    """The old maximum and sum of each row are both `old`."""
    largest = torch.maximum(x.amax(1), old)
    result = (x - largest[:, None]).exp()
    return result, result.sum(1) + old * (old - largest).exp(), largest


# From the rows x of a and g of b, and b as weights w: the rows of d, then what s and m hold.
ON_ROWS = {
    "SoftMax(d, s, m, a, t, SoftMaxTiling(), info)": lambda x, g, w, old: (
        x.softmax(1),
        (x - x.amax(1, True)).exp().sum(1),
        x.amax(1),
    ),
    "SoftMax(d, a, SoftMaxTiling(), info)": lambda x, g, w, old: (x.softmax(1),),
    """SoftMax(d, s, m, a, SoftMaxTiling(), info); SimpleSoftMax(d, s, m, a, t, SoftMaxTiling(), info)""": (
        lambda x, g, w, old: (x.softmax(1),)
    ),
    "LogSoftMax(d, s, m, a, t, LogSoftMaxTiling(), info)": lambda x, g, w, old: (x.softmax(1).log10(),),
    "SoftmaxFlashV2<T, true>(d, s, m, a, b[512], b, b, t, SoftMaxTiling(), info)": (
        lambda x, g, w, old: flash_update(x, old)
    ),
    "SoftmaxGrad(d, b, a, t, SoftMaxTiling(), false, info)": lambda x, g, w, old: (
        (g - (g * x).sum(1, True)) * x,
    ),
    "SoftmaxGradFront(s, b, a, SoftMaxTiling(), info)": lambda x, g, w, old: (None, (g * x).sum(1)),
    RMS_TILING + "tiling.originalHLength = n; RmsNorm(d, a, b, t, T(0.125f), tiling)": lambda x, g, w, old: (
        rms_norm(x, w.shape, w, EPSILON),
    ),
}
ON_VALUES = {
    LAYER_TILING + "tiling.originalHLength = n; LayerNorm(d, s, m, a, b, b, t, T(0.125f), tiling)": (
        lambda x, g, w, old: (layer_norm(x, w.shape, w, w, EPSILON), x.mean(1), x.var(1, correction=0))
    ),
    "Sum(s, a, t, {rows, pitch, n}); Mean(m, a, {rows, pitch, n})": lambda x, g, w, old: (
        None,
        x.sum(1),
        x.mean(1),
    ),
    "CumSum(d, b, a, {rows, pitch})": lambda x, g, w, old: (x.cumsum(1),),
}


@pytest.mark.parametrize(
    ("call", "dtype", "oracle", "fills_blocks"),
    [
        pytest.param(on_910.add(ROWS + code, name), dtype, oracle, calls is ON_ROWS, id=f"{name}-{number}")
        for calls in (ON_ROWS, ON_VALUES)
        for number, (code, oracle) in enumerate(calls.items())
        for name, dtype in (("float", np.float32), ("half", np.float16))
    ],
)
def test_calls_on_rows(call, dtype, oracle, fills_blocks):
    per_block = 32 // np.dtype(dtype).itemsize
    tolerance = 1e-5 if dtype == np.float32 else 1e-2
    for rows, columns in SHAPES:
        pitch = -(-columns // 16) * 16
        old = B[::per_block][:rows]
        b = np.concatenate([old.repeat(per_block), B[rows * per_block :]])
        x, g = (torch.tensor(page[: rows * pitch]).double().view(rows, pitch)[:, :columns] for page in (A, b))
        matrix, *statistics = oracle(x, g, g[0], torch.tensor(old).double())
        result = call(A.astype(dtype), b.astype(dtype), np.uint32([rows, columns]))
        if matrix is not None:
            got = result[: rows * pitch].reshape(rows, pitch)[:, :columns]
            np.testing.assert_allclose(got, matrix, rtol=tolerance, atol=tolerance)
        for start, values in zip((768, 896), statistics, strict=False):
            values = values.numpy().repeat(per_block if fills_blocks else 1)
            np.testing.assert_allclose(
                result[start:][: len(values)], values, rtol=tolerance, atol=2 * tolerance
            )


X = A[:720].reshape(9, 80)
SHAPE = "uint32_t shape[] = {9, 77};"
MASK = B.view(np.uint8)[:864].reshape(9, 96)[:, :80]
WHOLE = A.view(np.int32)[:72].reshape(3, 24)
NORMALISED = layer_norm(torch.tensor(X), [80], torch.tensor(B[:80]), torch.tensor(B[:80]), EPSILON).numpy()
PAD = """PadTiling tiling; tiling.srcHeight = 8, tiling.srcWidth = {}, tiling.srcOriWidth = 13;
    Pad(d, a, {}, tiling)"""
LOOPS = """SetLoopModePara({2, 3, 40, 32, 400, 64}, DataCopyMVType::OUT_TO_UB);
    DataCopyPad<T, PaddingMode::Compact>(d, gm_a, {2, 12, 4, 0, 0}, {true, 0, 0, 7.0f});
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB)"""
TRANSPOSING = "NdDmaParams<T, 2> params = {{{80, 1}, {1, 12}, {9, 5}, {1, 0}, {2, 1}}, 7.0f};"


def quantised(scale, offset):
    in_half = X.astype(np.float16) * np.float16(scale) + np.float16(offset)
    return in_half.round().clip(-128, 127).astype(np.int8)


TOP = """TopK<T, {}, false, false, TopKMode::TOPK_{}>(d, As<int32_t>(d)[{}], a, As<int32_t>(b), {{}}, 8,
    TopkTiling(), {})"""
LARGEST = torch.tensor(A[:320]).view(2, 160).sort(stable=True, descending=True)
SMALLEST = torch.tensor(A[:96]).view(3, 32).sort(stable=True)


def top(values, indices):
    return np.concatenate([np.float32(values[:, :8]).view(np.int32), np.int32(indices[:, :8])])


RESULTS = [
    (on_910, TOP.format("false", "NORMAL", 16, "{2, 160, 160}"), top(*LARGEST)),
    (
        on_910,
        TOP.format("true", "NSMALL", 24, "{3, 32, 32}, false"),
        top(
            SMALLEST.values,
            np.take_along_axis(B[:96].view(np.int32).reshape(3, 32), SMALLEST.indices.numpy(), 1),
        ),
    ),
    (on_910, SHAPE + "ReduceSum<T, Pattern::Reduce::AR>(d, a, shape, true)", X[:, :77].sum(1)),
    (on_910, SHAPE + "ReduceMax<T, Pattern::Reduce::AR, true>(d, a, shape, true)", X[:, :77].max(1)),
    (
        on_910,
        SHAPE + "ReduceMin<T, Pattern::Reduce::RA>(d, a, As<uint8_t>(b), shape, true)",
        X[:, :77].min(0),
    ),
    (on_910, SHAPE + "ReduceMean<T, Pattern::Reduce::RA, true>(d, a, shape, true)", X[:, :77].mean(0)),
    (
        on_910,
        "static constexpr CumSumConfig kDown = {false, false, true}; CumSum<T, kDown>(b, d, a, {9, 80})",
        X.sum(0),
    ),
    (
        on_910,
        "LayerNorm<T, T>(d, b[256], b[512], a, b, b, 0.125f, {9, 80, 80}, LayerNormSeparateTiling())",
        NORMALISED,
    ),
    (
        on_910,
        "Abs(b, b, 16); PipeBarrier<PIPE_V>();"
        "Normalize<T, T, false, NLCFG_NOOPT>(d, b[512], a, b, a, b, b, 0.125f, {9, 80, 80})",
        (X - A[:9, None]) / np.sqrt(abs(B[:9, None]) + EPSILON),
    ),
    (
        on_910,
        "Duplicate(b, 0.0f, 16); PipeBarrier<PIPE_V>(); Duplicate(b, 2.0f, 8);"
        "AdjustSoftMaxRes(d, b, 0, 5.0f, {2, 8, 2, 8})",
        np.float32([UNTOUCHED] * 8 + [5] * 8),
    ),
    (
        on_910,
        "Select(d, a, 5.0f, As<uint8_t>(b), {}, SelectWithBytesMaskShapeInfo{9, 80, 96})",
        np.where(MASK, 5, X),
    ),
    (on_910, "DropOut(d, a, As<uint8_t>(b), 0.25f, {9, 80, 96})", np.where(MASK, 4 * X, 0)),
    (
        on_910,
        "DropOut(d, a, As<uint8_t>(b), 0.5f, {9, 80, 10})",
        np.unpackbits(B.view(np.uint8)[:90], bitorder="little") * 2 * X.ravel(),
    ),
    (
        on_910,
        PAD.format(13, "{1, 2, 7}"),
        np.pad(A[:104].reshape(8, 13), [(0, 0), (1, 2)], constant_values=7),
    ),
    (
        on_910,
        PAD.format(16, "{0, 3, 7}"),
        np.pad(A[:128].reshape(8, 16)[:, :13], [(0, 0), (0, 3)], constant_values=7),
    ),
    (
        on_910,
        "UnPadTiling tiling; tiling.srcHeight = 9, tiling.srcWidth = 80; UnPad(d, a, {0, 3}, tiling)",
        X[:, :77],
    ),
    (
        on_910,
        "Transpose(d, a, As<uint8_t>(b), {3, 3, 10, 8, TransposeType::TRANSPOSE_NCHW2NHWC})",
        X.reshape(3, 3, 80).transpose(0, 2, 1),
    ),
    (on_910, "AscendQuant(As<int8_t>(d), a, 50.0f, 3.0f, 720)", quantised(50, 3)),
    (on_910, "AscendQuant(As<int8_t>(d), a, b, 1.0f, 80, 720)", quantised(B[:80], 1)),
    (on_910, "AscendDequant(d, As<int32_t>(a), b, {3, 24, 24})", WHOLE.astype(np.float32) * B[:24]),
    (
        on_910,
        "auto q = As<int8_t>(a); q.SetSize(128);"
        "AscendAntiQuant<int8_t, half, false>(As<half>(d), q, half(2), half(0.5f), 2)",
        (A.view(np.int8)[:128].astype(np.float16) + 2) / 2,
    ),
    (
        on_910,
        """SliceInfo from[] = {{3, 39, 5, 2, 80}, {1, 7, 2, 1, 9}};
        SliceInfo to[] = {{0, 31, 0, 2, 32}, {0, 2, 0, 1, 3}};
        DataCopy(d, gm_a, to, from, 2)""",
        X[1::3][:, np.r_[3:19, 24:40]],
    ),
    (on_950, "Interleave(d, d[40], a, b, 40)", np.stack([A[:40], B[:40]], 1)),
    (on_950, "DeInterleave(d, d[40], a, a[40], 40)", A[:80].reshape(40, 2).T),
    (on_950, "DeInterleave(d, d[40], a, 80)", A[:80].reshape(40, 2).T),
    (
        on_950,
        LOOPS,
        np.float32([[*A[s : s + 3], *A[s + 4 : s + 7], 7, 7] for s in (0, 10, 100, 110, 200, 210)]),
    ),
    (
        on_950,
        TRANSPOSING + "DataCopy(d, gm_a, params)",
        np.pad(X[:, :5].T, [(0, 1), (1, 2)], constant_values=7),
    ),
    (
        on_950,
        TRANSPOSING
        + "static constexpr NdDmaConfig kNearest = {true}; DataCopy<T, 2, kNearest>(d, gm_a, params)",
        np.pad(X[:, :5].T, [(0, 1), (1, 2)], "edge"),
    ),
]


@pytest.mark.parametrize(("call", "expected"), [(chip.add(code), value) for chip, code, value in RESULTS])
def test_the_result_and_nothing_beyond_it(call, expected):
    before = np.full(1024, UNTOUCHED, np.float32)
    result = call(A, B, before, expected.dtype)
    tolerance = 1e-5 if expected.dtype.kind == "f" else 0
    np.testing.assert_allclose(result[: expected.size], expected.ravel(), rtol=tolerance, atol=tolerance)
    assert result[expected.size :].tobytes() == before.tobytes()[expected.nbytes :]


BROKEN = {
    "SoftMax(d, a, SoftMaxTiling(), {2, 12, 2, 12})": "alignment",
    "SoftMax(d, a, SoftMaxTiling())": "parameter",
    "SoftMax(d, a, As<uint8_t>(b)[3968], SoftMaxTiling(), {2, 128, 2, 128})": "ub-overflow",
    "SoftMax(d, a, As<uint8_t>(a), SoftMaxTiling(), {2, 128, 2, 128})": "operand-overlap",
    TOP.format("false", "NORMAL", 16, "{2, 40, 40}"): "parameter",
    "Sum(d, a, {17, 64, 64})": "ub-bounds",
    "Sum(a, a, {2, 64, 64})": "operand-overlap",
    "uint32_t shape[] = {2, 8}; ReduceSum<T, Pattern::Reduce::AR, true>(b, d, shape, true)": "unwritten-ub",
    PAD.format(13, "{2, 2, 0}"): "parameter",
    "SliceInfo axis[] = {{0, 20, 0, 1, 80}}; DataCopy(d, gm_a, axis, axis)": "parameter",
    "ResetLoopModePara(DataCopyMVType::OUT_TO_UB)": "parameter",
}


@pytest.mark.parametrize(("call", "rule"), [(on_910.add(code), rule) for code, rule in BROKEN.items()])
def test_a_broken_rule(call, rule):
    with pytest.raises(KernelError) as caught:
        call(A)
    assert caught.value.rule == rule


def test_the_calls_run_in_the_least_room_that_the_hosts_functions_name():
    command = [sys.executable, "-m", "cannery", "run", KERNELS / "softmax_program.asc"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    note, *numbers = done.stdout.splitlines()
    expected = rms_norm(torch.arange(12 * 96).sin().view(12, 96), [96], eps=0).softmax(1)
    assert note == "batches of 1 rows"
    np.testing.assert_allclose(np.float32(numbers), expected.ravel(), rtol=1e-5)

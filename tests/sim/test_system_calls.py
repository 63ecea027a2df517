"""Allocators, lists of tensors, the control register, and the ways in which cores wait for each other."""

import numpy as np
import pytest

from support.sim_snippets import Snippets

on_910, on_950 = Snippets("system"), Snippets("system", "ascend950")
A = np.arange(1024, dtype=np.int32)
PAGES = 3 * 4096


def put(*values):
    return "".join(f"d.SetValue({index}, {value});" for index, value in enumerate(values))


POOLS = """TBufPool<TPosition::VECCALC> outer, first, second; TBuf<> x, y, z;
    bench.pipe.InitBufPool(outer, 1024); outer.InitBuffer(x, 33); outer.InitBufPool(first, 256);
    outer.InitBufPool(second, 128, first); first.InitBuffer(y, 64); second.InitBuffer(z, 64);"""
# Two tensors of shapes 2 x 3 and 4 x 5, at a[10] and a[20].
LIST = """uint64_t words[] = {56, 2 | 2ul << 32, 2, 3, 2 | 1ul << 32, 4, 5, (uint64_t)gm_a.GetPhyAddr(10),
    (uint64_t)gm_a.GetPhyAddr(20)}, sizes[2];
    ListTensorDesc list(words); TensorDesc<T> second; second.SetShapeAddr(sizes); list.GetDesc(second, 1);"""
HALVES = "auto h = As<half>(b); Duplicate(h, half(60000), 16); {}; Add(h, h, h, 16);" + put(
    "As<uint16_t>(b)(0)"
)
LARGEST_HALF, INFINITE_HALF = np.float16([65504, np.inf]).view(np.uint16)

RESULTS = [
    (
        on_910,
        """LocalMemAllocator<> ub; ub.Alloc<half, 2048>();
        auto x = ub.Alloc<TPosition::VECIN, int4b_t>(64);"""
        + put("x.GetPhyAddr()", "x[32].GetSize()", "ub.GetCurAddr()"),
        [4096, 32, 4128],
    ),
    (
        on_910,
        POOLS + put(*(f"{name}.Get<T>().GetPhyAddr()" for name in "xyz")),
        [PAGES, PAGES + 64, PAGES + 64],
    ),
    (
        on_910,
        "LocalTensor<T> rest; PopStackBuffer<T, TPosition::LCM>(rest);"
        + put("rest.GetPhyAddr()", "rest.GetSize()"),
        [PAGES, (192 * 1024 - 128 - PAGES) // 4],
    ),
    (
        on_910,
        """TQue<TPosition::VECIN, 0> q; bench.pipe.InitBuffer(q, 2, 32); LocalTensor<T> x, y;
        q.AllocTensor(x); q.AllocTensor(y); DataCopy(x, gm_a, 8); q.EnQue(x); DataCopy(y, gm_a[8], 8);
        q.EnQue(y);
        q.DeQue(y); q.DeQue(x); Add(d, x, y, 8); q.FreeTensor(x); q.FreeTensor(y)""",
        A[:8] + A[8:16],
    ),
    (
        on_910,
        """TQue<TPosition::VECIN, 1> q; bench.pipe.InitBuffer(q, 1, 32); auto x = q.AllocTensor<T>();
        DataCopy(x, gm_a, 8); q.EnQue(x); TBufHandle handle = q.DeQue(); Adds(d, x, 3, 8);
        q.FreeBuffer(handle)""",
        A[:8] + 3,
    ),
    (
        on_910,
        """TBuf<> buffer; bench.pipe.InitBuffer(buffer, 32); auto x = buffer.AllocTensor<T>();
        Adds(x, a, 1, 8);
        buffer.EnQue(x); Adds(d, buffer.DeQue<T>(), 1, 8); buffer.FreeTensor(x)""",
        A[:8] + 2,
    ),
    (
        on_910,
        LIST
        + put("list.GetSize()", "*list.GetDataPtr<T>(0)", "second.GetShape(1)", "second.GetDataObj()(1)"),
        [2, 10, 5, 21],
    ),
    (
        on_910,
        "a.SetShapeInfo(ShapeInfo(ASCENDC_SHAPE(2, 3, 8)));"
        + put("GetShapeSize(a.GetShapeInfo())", "g_coreType == AIV"),
        [24, 1],
    ),
    (on_910, "a.SetSize(64); Duplicate(b, 5, 64); As<uint8_t>(d) = a == b", [1 << 5, 0]),
    (
        on_910,
        "auto* p = (__ubuf__ T*)a.GetPhyAddr(); reinterpret_cast<__ubuf__ T*>(d.GetPhyAddr())[1] = p[7]",
        [0, 7],
    ),
    (
        on_910,
        """DataCopy(b, gm_a, 8); set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
        set_mask_count(); set_vector_mask(0, 3); Adds<T, false>(d, b, 1, MASK_PLACEHOLDER, 1, {});
        set_mask_norm()""",
        [1, 2, 3, 0],
    ),
    (on_910, put("GetSysWorkSpacePtr() == (uint8_t*)gm_a.GetPhyAddr()"), [1]),
    (
        on_910,
        """auto* x = (__ubuf__ T*)d.GetPhyAddr(); DataCopyGM2UBImpl(x, gm_a.GetPhyAddr(8), {1, 1, 0, 0})""",
        A[8:16],
    ),
    (
        on_910,
        """__ubuf__ T *to[16], *from[16]; for (int i = 0; i < 16; ++i)
        to[i] = (__ubuf__ T*)d[8 * i].GetPhyAddr(), from[i] = (__ubuf__ T*)a[8 * i].GetPhyAddr();
        TransDataTo5HDImpl(to, from, {false, false, 1, 0, 0})""",
        A[:128].reshape(16, 8).T.ravel(),
    ),
    (on_950, "Duplicate(As<bool>(d), true, 5)", [0x01010101, 1]),
    (
        on_910,
        """using In = const LocalTensor<T>&; void (*add)(In, In, In, const int32_t&) = Add;
        void (*times)(In, In, const T&, uint64_t, uint8_t, const UnaryRepeatParams&) = Muls<T>;
        add(d, a, a, 8); times(d, d, 3, 4, 1, {})""",
        [0, 6, 12, 18, 8],
    ),
    (on_950, "Muls(d, a, int64_t{3}, 8)", 3 * A[:8]),
    (on_910, HALVES.format(""), [INFINITE_HALF]),
    (on_910, HALVES.format("SetSaturationFlag<SaturationMode::FLOAT>(true)"), [LARGEST_HALF]),
    (on_950, HALVES.format("ResetCtrlSpr<48, 48>()"), [LARGEST_HALF]),
    (on_950, "SetCtrlSpr<60, 60>(0);" + put("(GetCtrlSpr<60, 60>())", "(GetCtrlSpr<48, 48>())"), [0, 1]),
    (
        on_950,
        "T* x = gm_a.GetPhyAddr(5); auto* u = (uint32_t*)x;"
        + put(
            *(
                "AtomicAdd(x, -7)",
                "AtomicMax(x, -9)",
                "AtomicMax(x, 3)",
                "AtomicMin(x, 1)",
                "AtomicCas(u, 0u, 8u)",
            ),
            *("AtomicCas(u, 1u, 8u)", "AtomicExch(u, 4u)", "ReadGmByPassDCache(x)"),
        ),
        [5, -2, -2, 3, 1, 1, 8, 4],
    ),
]


@pytest.mark.parametrize(
    ("call", "expected"), [(chip.add(code, "int32_t"), value) for chip, code, value in RESULTS]
)
def test_results(call, expected):
    np.testing.assert_array_equal(call(A)[: len(expected)], expected)


# Each core appends its number to the digits in gm_d[0].
APPEND = """DataCopy(d, gm_d, 8); PipeBarrier<PIPE_ALL>(); d.SetValue(0, 10 * d.GetValue(0) + me + 1);
    PipeBarrier<PIPE_ALL>(); DataCopy(gm_d, d, 8);"""
HANDOVERS = {
    "if (me < 2) IBWait(gm_b, b, me + 1, 0);" + APPEND + "if (me > 0) IBSet(gm_b, b, me, 0)": 321,
    "InitDetermineComputeWorkspace(gm_b, b);"
    + 2 * f"WaitPreBlock(gm_b, b); {APPEND} NotifyNextBlock(gm_b, b);": 123123,
    f"""for (int turn = 2; turn >= 0; --turn) {{ if (me == turn) {{ {APPEND} }}
    CrossCoreSetFlag<0, PIPE_MTE3>(3); CrossCoreWaitFlag(3); }}""": 321,
    f"""while (ReadGmByPassDCache(gm_b.GetPhyAddr(0)) != 2 - me) {{}} {APPEND} Sync<HardEvent::MTE3_S>();
    WriteGmByPassDCache(gm_b.GetPhyAddr(0), 3 - me)""": 321,
    f"""auto flag = [&](int core) {{ DataCacheCleanAndInvalid<T, CacheLine::ENTIRE_DATA_CACHE>(gm_b);
    return gm_b.GetValue(16 * core); }};
    while (me > 0 && flag(me - 1) == 0) {{}} {APPEND} Sync<HardEvent::MTE3_S>();
    gm_b.SetValue(16 * me, 1); flag(me)""": 123,
}


@pytest.mark.parametrize(
    ("call", "digits"),
    [
        (on_910.add("const int me = GetBlockIdx();" + code, "int32_t"), digits)
        for code, digits in HANDOVERS.items()
    ],
)
def test_cores_hand_over_to_each_other(call, digits):
    assert call(A, blocks=3, tiling_key=1, timeout=60)[0] == digits


STORE = "Duplicate(d, 1, 8); PipeBarrier<PIPE_ALL>(); if (GetBlockIdx() == 1) DataCopy(gm_d, d, 8);"
LOAD = "if (GetBlockIdx() == 0) DataCopy(a, gm_d, 8)"
LOCKED = "Mutex::Lock<PIPE_{0}>({1}); {2}; Mutex::Unlock<PIPE_{0}>({1});"
RULES = [
    (on_910, "LocalMemAllocator<> ub; ub.Alloc<T>(48 * 1024); ub.Alloc<T>(1)", "ub-overflow"),
    (on_910, "LocalMemAllocator<> ub; Duplicate(ub.Alloc<T, 8>(), 0, 9)", "ub-bounds"),
    (on_910, POOLS + "first.InitBuffer(z, 193)", "ub-overflow"),
    (on_910, POOLS + "for (int i = 0; i < 4; ++i) outer.InitBuffer(x, 32)", "queue"),
    (on_910, LIST + "list.GetDataPtr<T>(2)", "scalar-fault"),
    (on_910, "pipe_barrier(PIPE_S)", "parameter"),
    (on_910, "IBWait(gm_b, b, 0, 0)", "deadlock"),
    (on_910, "WaitPreBlock(gm_b, b)", "sync-all"),
    (on_910, "if (GetBlockIdx()) CrossCoreSetFlag<0, PIPE_MTE3>(0); CrossCoreWaitFlag(0)", "deadlock"),
    (on_910, "while (ReadGmByPassDCache(gm_b.GetPhyAddr(0)) == 0) {}", "deadlock"),
    (on_910, STORE + "CrossCoreSetFlag<0, PIPE_MTE3>(0); CrossCoreWaitFlag(0);" + LOAD, None),
    (on_910, STORE + "CrossCoreSetFlag<0, PIPE_V>(0); CrossCoreWaitFlag(0);" + LOAD, "core-race"),
    (
        on_910,
        STORE + "T* flag = gm_b.GetPhyAddr(0); if (GetBlockIdx()) WriteGmByPassDCache(flag, 1);"
        "while (ReadGmByPassDCache(flag) == 0) {}" + LOAD,
        "core-race",
    ),
    (
        on_910,
        "KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIV_ONLY); KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);"
        "SyncAll()",
        "sync-all",
    ),
    (on_950, "AtomicAdd(gm_d.GetPhyAddr(0), 1)", None),
    (on_950, "SetCtrlSpr<59, 59>(1)", "parameter"),
    (on_950, LOCKED.format("MTE2", 0, "DataCopy(a, gm_a, 8)") + LOCKED.format("V", 0, "Abs(d, a, 8)"), None),
    (
        on_950,
        LOCKED.format("MTE2", 0, "DataCopy(a, gm_a, 8)") + LOCKED.format("V", 1, "Abs(d, a, 8)"),
        "pipe-hazard",
    ),
    (on_950, 2 * LOCKED.format("MTE2", 0, "DataCopy(a, gm_a, 8)"), "copy-hazard"),
    (on_950, "Mutex::Lock<PIPE_V>(AllocMutexID())", "flag-left-set"),
    (on_950, "Mutex::Unlock<PIPE_V>(0)", "deadlock"),
]


@pytest.mark.parametrize(("call", "rule"), [(chip.add(code, "int32_t"), rule) for chip, code, rule in RULES])
def test_rules(call, rule):
    findings = call.launch(A, blocks=2, tiling_key=1, timeout=60, collect=True)[0].findings
    assert [(finding.rule, finding.line) for finding in findings[:1]] == ([(rule, call.line)] if rule else [])

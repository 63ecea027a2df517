"""Each rule, with a kernel that breaks it and the same kernel mended.

In a kernel, [[x|y]] is x when broken and y when mended. UB starts out unwritten, and two cores run.
"""

import re

import numpy as np
import pytest

from cannery.sim import KernelError
from support.sim_snippets import Snippets

SOCS = {soc: Snippets("rules", soc) for soc in ("ascend910b", "ascend950", "ascend310p")}

FILL = "Duplicate(a, 1.0f, 1024); Duplicate(b, 0.0f, 1024);"
OWN = "auto out = gm_d[256 * GetBlockIdx()];"
STORE = OWN + "Sync<HardEvent::V_MTE3>(); DataCopy(out, d, 64);"
QUEUE = "TQue<TPosition::VECIN, 1> q; bench.pipe.InitBuffer(q, 2, 256); auto x = q.AllocTensor<T>();"
FIRST, SECOND = "if (GetBlockIdx() == 0)", "if (GetBlockIdx() == 1)"
FLUSH = "DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>(gm_d);"
SOFT_SYNC = "SyncAll(bench.Gm<int32_t>(1), As<int32_t>(b));"
BITS = "auto bits = As<uint8_t>(b);"
READY = FILL + "PipeBarrier<PIPE_ALL>();"

KERNELS = {
    "ub-overflow": [
        "TBuf<> big; bench.pipe.InitBuffer(big, 180 * 1024 + [[1|0]])",
        FILL
        + BITS
        + """TBuf<> big; bench.pipe.InitBuffer(big, 172 * 1024 + [[32|0]]);
            Select(d, bits, a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64)""",
    ],
    "ub-bounds": [
        "Duplicate(a, 0.0f, [[1025|1024]])",
        "Add(d, a, b, 64, 2, {1, 1, 1, 8, [[121|120]], 8})",
        "Duplicate(b[ [[-8|0]] ], 0.0f, 8)",
        "a.SetValue([[1024|1023]], 0.0f)",
        "auto grown = a; grown.SetSize(2048); Duplicate(grown, 0.0f, [[1025|1024]])",
        "a([[1 << 20|0]]) = 0.0f",
        "DataCopyPad(a[1016], gm_a, {1, 32, 0, 0, 0}, {true, [[1|0]], 0, 0.0f})",
        FILL + "Gather(d, a, As<uint32_t>(b), [[4096|4092]], 8)",
    ],
    "gm-bounds": [
        "DataCopy(a, gm_d[ [[1017|1016]] ], 8)",
        "gm_a.GetValue([[-1|0]])",
        "a.SetValue(0, gm_d.GetPhyAddr()[ [[1024|1023]] ])",
        "GlobalTensor<T> unset; DataCopy(a, [[unset|gm_a]], 8)",
    ],
    "alignment": [
        "Add(d, a[ [[4|8]] ], b, 64)",
        "DataCopy(a[ [[1|0]] ], gm_a, 8)",
        "WholeReduceMax(d[ [[1|2]] ], a, 64, 1, 1, 1, 8)",
        "Duplicate(As<int32_t>(b), [[2|4]], 8); Gather(d, a, As<uint32_t>(b), 0, 8)",
        """GlobalTensor<T> odd; odd.SetGlobalBuffer((T*)((uint8_t*)gm_a.GetPhyAddr() + [[2|4]]));
            DataCopy(a, odd, 8)""",
    ],
    "parameter": [
        "Add(d, a, b, 64, [[256|255]], {1, 1, 1, 0, 0, 0})",
        "Add(d, a, b, [[65|64]], 1, {})",
        "Add(d, a, b, [[-1|0]])",
        """SetMaskCount(); [[|SetVectorMask<T, MaskMode::COUNTER>(64);]]
            Add<T, false>(d, a, b, MASK_PLACEHOLDER, 1, {})""",
        "Compare(As<uint8_t>(d), As<int32_t>(a), As<int32_t>(b), CMPMODE::[[LT|EQ]], 64)",
        "Cast(As<int32_t>(d), a, RoundMode::CAST_[[NONE|RINT]], 64)",
        "Brcb(d, a, 1, {[[0|1]], 8})",
        "DataCopyPad(a, gm_a, {[[4096|1]], 4, 0, 0, 0}, {})",
        "DataCopyPad(a, gm_a, {1, [[6|8]], 0, 0, 0}, {})",
        "DataCopyPad(a, gm_a, {1, 4, 0, 0, 0}, {true, [[9|8]], 0, 0.0f})",
        """Duplicate(b, 0.0f, 8); Gather(d, a, As<uint32_t>(b), 0, 8); [[|ResetMask();]]
            Abs<T, false>(d, a, MASK_PLACEHOLDER, 1, {})""",
        """TBuf<> big; bench.pipe.InitBuffer(big, 1 << 17); auto x = big.Get<uint32_t>();
            Duplicate(x, 0u, 16384); Gather(x[16384], As<uint32_t>(a), x, 0, [[16384|16383]])""",
        ("ascend950", "Add(d, a, b, [[0|1]])"),
        ("ascend950", "Cast(d, As<int32_t>(a), RoundMode::CAST_[[NONE|RINT]], 64)"),
        ("ascend950", "Add(As<int64_t>(d), As<int64_t>(a), As<int64_t>(b), [[32, 1, {}|32]])"),
        ("ascend310p", "uint64_t kept; GatherMask(d, a, [[7|6]], false, 0, {1, 1, 8, 0}, kept)"),
    ],
    "partial-length": [
        "Compare(As<uint8_t>(d), a, b, CMPMODE::LT, [[96|128]])",
        "DataCopy(a, gm_a, [[12|16]])",
    ],
    "operand-overlap": [
        "Add(a[ [[8|0]] ], a, b, 64)",
        "Add(a[64], a[ [[0|128]] ], b, 128)",
        "Add(d, [[d, a|a, d]], 64, 2, {1, 1, 1, 0, 0, 0})",
        "Cast(a, As<half>([[a|b]]), RoundMode::CAST_NONE, 64)",
        "Brcb(a, [[a|b]], 1, {})",
        FILL + "Gather([[a|d]], a, As<uint32_t>(b), 0, 8)",
        "DataCopy(a[ [[8|16]] ], a, 16)",
        ("ascend310p", FILL + "Scatter(d, a, As<uint32_t>(b), 0, [[2|1]])"),
    ],
    "unwritten-ub": [
        "Duplicate(a, 1.0f, [[63|64]]); Muls(d, a, 0.0f, 64);" + STORE,
        "Duplicate(a, 1.0f, 5); Adds(d, a, 1.0f, 64); d.GetValue([[5|4]])",
        "DataCopyPad(a, gm_a, {1, 12, 0, 0, 0}, {[[false|true]], 0, 5, 0.0f}); a.GetValue(3)",
        BITS
        + """Duplicate(a, 1.0f, 5); CompareScalar(bits, a, 0.0f, CMPMODE::GT, 64); Duplicate(a, 2.0f, 64);
            Select(d, bits, a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64); d.GetValue([[5|4]])""",
        BITS
        + """Duplicate(b, 0.0f, 8); Select(d, bits, a, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, [[63|64]]);"""
        + STORE,
        """auto x = As<uint16_t>(a), y = As<uint16_t>(b); Duplicate(y, uint16_t([[1|0]]), 16);
            And(x, x, y, 16); x.GetValue(0)""",
        "Duplicate(a, 1.0f, 9); WholeReduceSum(d, a, [[10|9]], 1, 1, 1, 8); d.GetValue(0)",
        "Duplicate(b, 0.0f, 5); Gather(d, a, As<uint32_t>(b), 0, [[6|5]])",
        """Duplicate(b, 0.0f, 1); uint64_t kept;
            GatherMask(d, a, As<uint32_t>(b), true, [[33|32]], {1, 1, 0, 0}, kept)""",
        "Duplicate(a, 1.0f, [[31|32]]); Sort32(d, a, As<uint32_t>(b), 1); d.GetValue(0)",
        QUEUE
        + """x.SetValue(0, 1.0f); q.FreeTensor(x); auto y = q.AllocTensor<T>(); x = q.AllocTensor<T>();
            [[|x.SetValue(0, 1.0f);]] x.GetValue(0); q.FreeTensor(x); q.FreeTensor(y)""",
        STORE + "[[|GetUserWorkspace((GM_ADDR)gm_a.GetPhyAddr());]]",
        STORE
        + """PipeBarrier<PIPE_ALL>(); [[|Duplicate(d, 0.0f, 64); Sync<HardEvent::V_MTE3>();
            DataCopy(out, d, 64)]]""",
        STORE
        + """GetUserWorkspace((GM_ADDR)gm_a.GetPhyAddr()); Sync<HardEvent::MTE3_MTE2>();
            DataCopy(a, out, 72); a.GetValue([[63|64]])""",
    ],
    "pipe-hazard": [
        "DataCopy(a, gm_a, 64); [[|Sync<HardEvent::MTE2_V>();]] Abs(d, a, 64)",
        "Abs(d, a, 64); [[PipeBarrier<PIPE_V>()|Sync<HardEvent::V_MTE2>()]]; DataCopy(a, gm_a, 64)",
        OWN + "Duplicate(d, 1.0f, 64); Sync<HardEvent::[[MTE3_V|V_MTE3]]>(); DataCopy(out, d, 64)",
        "Duplicate(d, 1.0f, 64);" + STORE + "[[|Sync<HardEvent::MTE3_V>();]] Duplicate(d, 2.0f, 64)",
        "Duplicate(d, 1.0f, 64);" + STORE + "[[|Sync<HardEvent::MTE3_MTE2>();]] DataCopy(a, out, 8)",
        """[[SetFlag<HardEvent::MTE2_V>(0); DataCopy(a, gm_a, 64)|DataCopy(a, gm_a, 64);
            SetFlag<HardEvent::MTE2_V>(0)]];
            WaitFlag<HardEvent::MTE2_V>(0); Abs(d, a, 64)""",
        OWN
        + """DataCopy(d, gm_a, 64); [[|Sync<HardEvent::MTE2_V>();]] Sync<HardEvent::V_MTE3>();
            DataCopy(out, d, 64)""",
        "DataCopy(a, gm_a, 8); DataCopy(b, gm_a, 8); [[a|b]].GetValue(0); Abs(d, b, 8)",
        QUEUE
        + """q.EnQue(x); x = q.DeQue<T>(); DataCopy(x, gm_a, 8); [[|q.EnQue(x); q.DeQue<T>();]]
            Abs(d, x, 8); q.FreeTensor(x)""",
        """TQue<TPosition::[[VECCALC|VECIN]], 1> q; bench.pipe.InitBuffer(q, 1, 32);
            auto x = q.AllocTensor<T>();
            DataCopy(x, gm_a, 8); q.EnQue(x); x = q.DeQue<T>(); Abs(d, x, 8); q.FreeTensor(x)""",
    ],
    "copy-hazard": [
        "DataCopy(a, gm_a, 16); [[|PipeBarrier<PIPE_MTE2>();]] DataCopy(a[8], gm_b, 8)",
        READY + OWN + "DataCopy(out, a, 8); DataCopy(out[ [[7|8]] ], a, 8)",
    ],
    "deadlock": [
        """SetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>([[1|0]]);
            [[WaitFlag<HardEvent::MTE2_V>(0)|]]""",
        f"[[{FIRST}|]] SyncAll()",
        f"{FIRST} SyncAll(); else [[{SOFT_SYNC}|SyncAll();]]",
    ],
    "flag-reused": [
        """auto& p = bench.pipe;
            auto i = p.[[Fetch|Alloc]]EventID<HardEvent::V_S>(), j = p.FetchEventID<HardEvent::V_S>();
            SetFlag<HardEvent::V_S>(i); SetFlag<HardEvent::V_S>(j); WaitFlag<HardEvent::V_S>(i);
            [[|WaitFlag<HardEvent::V_S>(j)]]""",
        QUEUE
        + """q.FreeTensor(x); int id = [[0|bench.pipe.FetchEventID(HardEvent::V_MTE2)]];
            SetFlag<HardEvent::V_MTE2>(id); [[|WaitFlag<HardEvent::V_MTE2>(id)]]""",
    ],
    "flag-left-set": ["SetFlag<HardEvent::V_MTE3>(0); [[|WaitFlag<HardEvent::V_MTE3>(0)]]"],
    "event-id": [
        "SetFlag<HardEvent::V_S>([[6|5]]); WaitFlag<HardEvent::V_S>([[6|5]])",
        "for (int i = 0; i < [[9|8]]; ++i) bench.pipe.AllocEventID<HardEvent::V_S>()",
    ],
    "queue": [
        """TQue<TPosition::VECIN, 1> q; [[|bench.pipe.InitBuffer(q, 1, 32);]]
            auto x = q.AllocTensor<T>(); q.FreeTensor(x)""",
        "TBuf<> buffer; [[|bench.pipe.InitBuffer(buffer, 32);]] Duplicate(buffer.Get<T>(), 0.0f, 8)",
        QUEUE
        + """auto y = q.AllocTensor<T>(); [[|q.FreeTensor(x);]] x = q.AllocTensor<T>(); q.FreeTensor(x);
            q.FreeTensor(y)""",
        QUEUE + "[[|q.EnQue(x);]] x = q.DeQue<T>(); q.FreeTensor(x)",
        QUEUE
        + """auto y = q.AllocTensor<T>(); q.EnQue(x); [[q.EnQue(y); q.DeQue<T>()|q.DeQue<T>(); q.EnQue(y)]];
            q.DeQue<T>(); q.FreeTensor(x); q.FreeTensor(y)""",
        QUEUE + "q.FreeTensor(x); [[q.FreeTensor(x)|]]",
        QUEUE + "[[q.FreeTensor(a);|]] q.FreeTensor(x)",
        QUEUE + "[[|q.FreeTensor(x)]]",
        "TBuf<> many; for (int i = 0; i < [[62|61]]; ++i) bench.pipe.InitBuffer(many, 32)",
        """TQue<TPosition::VECIN, 1> q; bench.pipe.InitBuffer(q, 9, 32); LocalTensor<T> x[9];
            for (int i = 0; i < [[9|8]]; ++i) x[i] = q.AllocTensor<T>(); for (int i = 0; i < 8;
            ++i) q.FreeTensor(x[i])""",
        "[[|bench.pipe.Destroy();]] TPipe second",
    ],
    "use-after-free": [
        QUEUE + "[[q.FreeTensor(x); Abs(d, x, 8)|Abs(d, x, 8); q.FreeTensor(x)]]",
        "[[bench.pipe.Reset();|]] Abs(d, a, 8)",
    ],
    "core-race": [
        READY + "DataCopyPad(gm_d[ [[2|3]] * GetBlockIdx()], a, {1, 12, 0, 0, 0})",
        READY + f"{FIRST} DataCopy(gm_d, a, 8); [[|SyncAll();]] {SECOND} DataCopy(b, gm_d, 8)",
        READY + f"DataCopy(b, gm_d, 8); [[PipeBarrier<PIPE_ALL>()|SyncAll()]]; {SECOND} DataCopy(gm_d, a, 8)",
        READY + f"[[{SECOND}|]] SetAtomicAdd<T>(); DataCopy(gm_d, a, 8); SetAtomicNone()",
        (
            "ascend310p",
            READY + f"{SECOND} DataCopy(gm_d, a, 8); [[|{SOFT_SYNC}]] {FIRST} DataCopy(d, gm_d, 8)",
        ),
    ],
    "shared-cache-line": [
        "gm_d.SetValue([[15|16]] * GetBlockIdx(), 1.0f)",
        READY + f"{FIRST} DataCopy(gm_d, a, 8); else *gm_d.GetPhyAddr([[8|16]]) = 1.0f",
        READY + f"{FIRST} gm_d.SetValue([[8|16]], 1.0f); else DataCopy(gm_d, a, 8)",
    ],
    "stale-cache": [
        f"{FIRST} {{ gm_d.SetValue(0, 1.0f); [[|{FLUSH}]] }} SyncAll(); DataCopy(a, gm_d, 8); SyncAll()",
        READY
        + f"""gm_d.GetValue(0); SyncAll(); {FIRST} DataCopy(gm_d, a, 8); SyncAll();
            [[|{FLUSH}]] gm_d.GetValue(0)""",
        READY + f"{FIRST} {{ gm_d.SetValue(8, 1.0f); [[|{FLUSH}]] DataCopy(gm_d, a, 8); }}",
    ],
    "atomic-left-on": ["SetAtomicAdd<T>(); [[|SetAtomicNone()]]"],
    "sync-all": [
        "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_[[AIV_ONLY|MIX_AIV_1_0]]); SyncAll()",
        READY + f"{FIRST} DataCopy(gm_b, [[a|b]], 16); {SOFT_SYNC} {SOFT_SYNC}",
    ],
    "scalar-fault": [
        "a.SetValue(0, 10 / (GetBlockNum() - [[2|1]]))",
        "int sizes[2] = {1, 2}; a.SetValue(0, sizes[GetBlockNum() - [[0|1]]])",
        """void (*volatile step)(void*, int) = [](void* self, int left) {
            if (left) reinterpret_cast<void (*)(void*, int)>(self)(self, left - 1); };
            step(reinterpret_cast<void*>(step), [[1 << 30|3]])""",
        "ASSERT(GetBlockNum() == [[1|2]])",
    ],
}


def variants(rule, kernel):
    soc, code = kernel if isinstance(kernel, tuple) else ("ascend910b", kernel)
    broken, mended = (
        SOCS[soc].add(re.sub(r"\[\[(.*?)\|(.*?)\]\]", choice, code, flags=re.S)) for choice in (r"\1", r"\2")
    )
    return rule, broken, mended


@pytest.mark.parametrize(
    ("rule", "broken", "mended"),
    [
        pytest.param(*variants(rule, kernel), id=f"{rule}-{number}")
        for rule, kernels in KERNELS.items()
        for number, kernel in enumerate(kernels)
    ],
)
def test_broken_and_mended(rule, broken, mended):
    options = {"a": np.ones(1024, np.float32), "blocks": 2, "tiling_key": 1}
    with pytest.raises(KernelError) as caught:
        broken.launch(**options)
    error = caught.value
    assert error.rule == rule, error
    assert (error.file.name.startswith("rules"), error.line) == (True, broken.line), error
    assert all(
        part in str(error)
        for part in (rule, f"{error.file.name}:{error.line}", f"core {error.core}", error.remedy)
    )
    assert broken.launch(**options, collect=True)[0].findings[0].rule == rule
    mended.launch(**options)

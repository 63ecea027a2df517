"""cannery.sim.compile: what it refuses, its arguments and its cache."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from cannery import sim
from cannery.sim import _unsimulated
from support.checkout import ROOT
from support.sim_snippets import KERNELS

HEAD = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
ENTRY = 'extern "C" __global__ __aicore__ void kernel(GM_ADDR x)'


def write(folder, lines, head=HEAD):
    source = folder / "kernel.cpp"
    source.write_text(head + "\n".join(lines) + "\n")
    return source


def errors_of(source, **options):
    with pytest.raises(sim.CompileError) as caught:
        sim.compile(source, "kernel", **options)
    return str(caught.value)


LANGUAGE_FAULTS = {
    "__aicore__ float Shadow(uint32_t n, int32_t* p) { { int32_t m = *p; if (m) return float(m); }"
    " uint32_t m = n + *p; return float(int32_t(m)); }": None,
    "__aicore__ float A(float x) { double wide = double(x); return float(wide / 3); }": "double",
    "__aicore__ float B(uint32_t x) { return float(x); }": "unsigned",
    "__aicore__ uint64_t C(float x) { return static_cast<uint64_t>(x); }": "unsigned",
    "__aicore__ int D(int n) { return n < 2 ? n : D(n - 1) + D(n - 2); }": "recursion",
    "__aicore__ int* E() { return new int; }": "heap",
    "__aicore__ int F(int a, int b) { return std::min(a, b); }": "standard library",
    "struct G { virtual int Get(); }; __aicore__ int H(G& g) { return g.Get(); }": "virtual",
    "int I(int x) { return x + 1; } __aicore__ int CallsI(int x) { return I(x); }": "__aicore__",
    "__aicore__ float J(uint32_t x) { return static_cast<int32_t>(x) * 0.5f + float(1.0 / 3); }": None,
    "__aicore__ float M(uint32_t n) { return n ? (float)1.0 / n : 0; }": None,
    "__aicore__ float O(uint32_t n) { float x = n; return x * (n + 1) + DivCeil(n, 2) + (n); }": None,
    "__aicore__ float P(uint32_t n) { return 2 * (float)n; }": "unsigned",
    "template <class T> __aicore__ T Q(uint32_t n) { return T(n); } template float Q(uint32_t);": "unsigned",
    "__aicore__ float R() { return std::numeric_limits<float>::infinity(); }": None,
    "constexpr int K(int x) { return x; } __aicore__ int L(int x) { return [=] { return K(x); }(); }": None,
}


def test_what_the_device_compiler_refuses_is_refused_with_its_line(tmp_path):
    source = write(
        tmp_path, [*LANGUAGE_FAULTS, ENTRY + " {}"], "#include <algorithm>\n#include <limits>\n" + HEAD
    )
    errors = errors_of(source).splitlines()
    for line, (code, fault) in enumerate(LANGUAGE_FAULTS.items(), start=5):
        about_line = "".join(error for error in errors if error.startswith(f"{source}:{line}:"))
        assert fault in about_line if fault else not about_line, code


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("float* f = (float*)x; f[0] = f[1] * 100.0", "double-promotion"),
        ("*(void**)x = __builtin_malloc(8)", "malloc"),
        ("volatile char big[40000]; big[*x] = 1", "frame-larger-than"),
        ("constexpr int kKey = 1; if (TILING_KEY_IS(kKey)) *x = 1", "TILING_KEY_IS takes a number"),
        ("PipeBarrier<PIPE_S>()", "no barrier on PIPE_S"),
        ("Adz(x)", "'Adz' was not declared"),
    ],
)
def test_statements_that_do_not_compile(tmp_path, statement, error):
    assert error in errors_of(write(tmp_path, [f"{ENTRY} {{ {statement}; }}"]))


UNSIMULATED = {
    "__aicore__ void A(GM_ADDR x) { Mmad(x); }": "the cube is not simulated",
    "__aicore__ void B() { AscendC::MicroAPI::RegTensor<float> r; }": "register API is not simulated",
    "__aicore__ int C() { return Simt::GetThreadIdx(); }": "SIMT is not simulated",
    "__aicore__ void D(GM_ADDR x) { AscendC::Digamma(x); }": "Digamma exists in AscendC, but is not",
    "template <int n> __aicore__ void E() { SinCos<float>(n); }": "SinCos exists in AscendC, but is not",
    "__aicore__ void F(LocalTensor<float> x) { x.SetUserTag(1); }": "SetUserTag exists in AscendC, but",
    "__aicore__ void G(GM_ADDR x) { AscendC::Digama(x); }": "'Digama' is not a member",
    "__simd_vf__ inline void H() {}": "register API is not simulated",
    "__simt_vf__ inline void I() {}": "SIMT is not simulated",
}


def test_what_is_not_simulated_is_told_from_a_typo(tmp_path):
    source = write(tmp_path, UNSIMULATED)
    errors = errors_of(source).splitlines()
    for line, (code, message) in enumerate(UNSIMULATED.items(), start=3):
        assert message in "".join(error for error in errors if error.startswith(f"{source}:{line}:")), code
    assert "SIMT is not simulated" in errors_of(write(tmp_path, [], '#include "simt_api/asc_simt.h"'))


def test_no_name_on_the_list_of_what_is_not_simulated_is_declared():
    headers = [path for path in (ROOT / "framework/sim/include/ascendc").iterdir() if path.is_file()]
    code = re.sub(r'//.*|".*"', "", "".join(path.read_text() for path in headers))
    assert "DataCopy" in code
    assert _unsimulated.NAMES & set(re.findall(r"\w+", code)) == set()


def test_the_manual_lists_every_row_of_the_tables():
    tables = "".join(path.read_text() for path in (ROOT / "framework/sim/include/ascendc").glob("*.inc"))
    names = set(re.findall(r"^CANNERY_SIM_(?:LANEWISE|FUNCTION)\((\w+)", tables, re.MULTILINE))
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/simulated-calls.md").read_text()))
    assert names - listed == {"ShiftRightRounded"}  # It is ShiftRight with one more argument.


CALLS = {
    "Add(brain, brain, brain, 8)": "no Add",
    "And(whole, whole, whole, 8, 1, {})": "no And",
    "ShiftRight(whole, whole, 1, 8)": "no ShiftRight",
    "Scatter(real, real, offsets, 0, 8)": "no Scatter",
    "Sort32(real, real, offsets, 1)": "no Sort32",
    "DataCopyPad(gm, real, {1, 4, 0, 0, 0})": "no DataCopyPad",
    "SetAtomicAdd<int32_t>()": "no SetAtomicAdd",
    "Cast(real, offsets, RoundMode::CAST_NONE, 8)": "no Cast",
    "SyncAll()": "form of SyncAll",
}


@pytest.mark.parametrize(
    ("soc", "lacking"),
    [
        ("ascend910b", {"Add", "And", "Scatter", "Cast"}),
        ("ascend950", {"Cast"}),
        (
            "ascend310p",
            {"Add", "And", "ShiftRight", "Sort32", "DataCopyPad", "SetAtomicAdd", "Cast", "SyncAll"},
        ),
    ],
)
def test_each_chip_refuses_the_calls_and_types_it_lacks(tmp_path, soc, lacking):
    tensors = "LocalTensor<bfloat16_t> brain; LocalTensor<int32_t> whole; LocalTensor<float> real;"
    tensors += "LocalTensor<uint32_t> offsets; GlobalTensor<float> gm;"
    errors = errors_of(write(tmp_path, [f"{ENTRY} {{ {tensors} {'; '.join(CALLS)}; }}"]), soc=soc)
    failed = [line for line in errors.splitlines() if "error: static assertion failed" in line]
    assert {
        text.split()[-1] for text in CALLS.values() if any(text + " " in line + " " for line in failed)
    } == lacking


def test_defines_include_dirs_and_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CANNERY_CACHE_DIR", str(tmp_path / "cache"))
    first = tmp_path / "first"
    (first / "headers").mkdir(parents=True)
    (first / "headers" / "put.h").write_text("__aicore__ inline void Put(GM_ADDR x) { x[0] = VALUE; }\n")
    write(first, ['#include "put.h"', ENTRY + " { Put(x); }"])
    second = shutil.copytree(first, tmp_path / "second copy")

    def compiled(folder, soc="ascend910b", value=7):
        options = {"soc": soc, "defines": {"VALUE": value}, "include_dirs": [folder / "headers"]}
        return sim.compile(folder / "kernel.cpp", "kernel", **options)

    def result_and_binaries(kernel):
        result = np.zeros(1, np.uint8)
        kernel.launch(result)
        return result[0], len(list((tmp_path / "cache" / "kernels").iterdir()))

    assert result_and_binaries(compiled(first)) == (7, 1)
    assert result_and_binaries(compiled(second, "ascend910_93")) == (7, 1)
    with pytest.raises(sim.KernelError) as caught:
        compiled(second).launch(None)
    assert (caught.value.file, caught.value.line) == (second / "headers" / "put.h", 1)
    assert result_and_binaries(compiled(first, value=8)) == (8, 2)
    (first / "headers" / "put.h").write_text("__aicore__ inline void Put(GM_ADDR x) { x[0] = 9; }\n")
    assert result_and_binaries(compiled(first)) == (9, 3)


def test_processes_share_a_cold_cache_and_none_imports_torch(tmp_path, monkeypatch):
    monkeypatch.setenv("CANNERY_CACHE_DIR", str(tmp_path))
    script = "import sys, cannery; cannery.sim.compile(sys.argv[1], 'add'); sys.exit('torch' in sys.modules)"
    children = [subprocess.Popen([sys.executable, "-c", script, KERNELS / "add.cpp"]) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert len(list((tmp_path / "kernels").iterdir())) == 1


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"entry": "sub"}, ValueError, "entry.* one of 'add', got 'sub'"),
        ({"soc": "ascend910"}, ValueError, "soc must be one of.*ascend950"),
        ({"path": "missing.cpp"}, FileNotFoundError, "missing.cpp"),
        ({"defines": ["A=1"]}, TypeError, "defines"),
        ({"include_dirs": "headers"}, TypeError, "include_dirs"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        sim.compile(**{"path": KERNELS / "add.cpp", "entry": "add"} | arguments)

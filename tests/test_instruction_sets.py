"""Other tests use the CPU backend for the widest instruction set at hand. These use the narrower ones."""

import platform
import re
import sys

import pytest

from cannery._package import CANNERY
from cannery._paths import BUILT
from cannery._runtime import cpu
from cannery._runtime.cpu import instruction_set
from support.checkout import ROOT, run

NARROWER = {"avx512": ["avx2", "default"], "avx2": ["default"], "baseline": []}


@pytest.mark.by_hand  # scripts/oldest-stack runs them with AVX2.
@pytest.mark.parametrize("capability", NARROWER[instruction_set()])
def test_the_operator_tests_pass(capability):
    tests = ("tests/ops", "tests/test_arbitrary_input.py", "--backend=cpu", "-p", "no:cacheprovider")
    variables = {"ATEN_CPU_CAPABILITY": capability, "PYTHONPATH": str(ROOT / "python")}
    assert " passed" in run(sys.executable, "-m", "pytest", "-q", *tests, cwd=ROOT, **variables)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX is x86's")
def test_only_the_libraries_named_for_avx_hold_avx():
    with_avx = {
        library.name
        for library in BUILT.rglob("*.so")
        if re.search(r"\tv[a-z0-9]+ +[^\n]*%[xyz]mm", run("objdump", "-d", library, cwd=ROOT))
    }
    assert with_avx == {"libcannery_cpu_avx2.so", "libcannery_cpu_avx512.so"}


def test_a_build_without_the_chosen_instruction_set_says_so(monkeypatch):
    monkeypatch.setattr(cpu, "instruction_set", lambda: "avx1024")
    with pytest.raises(FileNotFoundError, match=r"built without .* avx1024.*CANNERY_CPU_ISAS"):
        cpu.cpu_operator(CANNERY.specs["hypot"])

"""Other tests use the CPU backend for the widest instruction set at hand. These use the narrower ones."""

import sys

import pytest

from cannery._runtime.cpu import instruction_set
from support.checkout import ROOT, run

NARROWER = {"avx512": ["avx2", "default"], "avx2": ["default"], "baseline": []}


@pytest.mark.parametrize("capability", NARROWER[instruction_set()])
def test_the_operator_tests_pass(capability):
    tests = ("tests/ops", "tests/test_arbitrary_input.py", "--backend=cpu", "-p", "no:cacheprovider")
    variables = {"ATEN_CPU_CAPABILITY": capability, "PYTHONPATH": str(ROOT / "python")}
    assert " passed" in run(sys.executable, "-m", "pytest", "-q", *tests, cwd=ROOT, **variables)

"""The simulator holds a kernel to the tiles that it takes, and the host counts the same layout."""

import subprocess
from pathlib import Path

import pytest
import torch

import cannery
from cannery.sim import KernelError
from support.checkout import ROOT

SOURCE = Path(__file__).parent / "kernels" / "scratch_limits.cpp"
CASES = [
    "neighbour",
    "past the arena",
    "past a part of the arena",
    "scalar store",
    "neighbouring temporary",
    "even budget",
    "odd budget",
]


@pytest.fixture(scope="module")
def kernel():
    return cannery.sim.compile(SOURCE, "scratch_limits", include_dirs=[ROOT / "op_kernel"])


@pytest.mark.parametrize("case", CASES)
def test_a_tile_may_be_filled_and_one_element_more_is_reported_with_its_line(kernel, case):
    kernel.launch(torch.tensor([CASES.index(case), 0], dtype=torch.int32))
    with pytest.raises(KernelError) as caught:
        kernel.launch(torch.tensor([CASES.index(case), 1], dtype=torch.int32))
    lines = SOURCE.read_text().splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if text.endswith(f"// {case}"))
    assert caught.value.rule == "ub-bounds"
    assert f"{SOURCE.name}:{line}" in str(caught.value)


COUNTS = {
    "a.Take(100); a.Take<int16_t>(28);": 128,
    "a.Take(128); a.SwitchBanks(); a.Take(128); a.SwitchBanks();": 320,
    "a.Take(8); Arena(a).Take(500); Arena(a).Take(300);": 508,
    "a.TakeLanes({2, 3}, 128);": 5 * 128 + 64,
    "a.TakeLanes({2, 3}, 128); a.Take(8);": 6 * 128 + 8,
    "a.TakeArena(64).Take(64); Arena(a.Take<int16_t>(32)).Take(32);": 96,
    "a.TakeArena(64).Take(65); a.Take(1000);": 2**30,
    "a.Take(LargestThatFits(8, 1000, [](uint32_t n) { return n <= 100; }));": 96,
    "a.Take(LargestThatFits(8, 70, [](uint32_t n) { return n <= 100; }));": 64,
    "a.Take(LargestThatFits(8, 1000, [](uint32_t n) { return n <= 7; }));": 0,
}


def test_the_host_counts_the_furthest_tile_of_a_layout(tmp_path):
    prints = "".join(f'std::printf("%u\\n", ScratchFloats([](Arena& a) {{ {code} }}));' for code in COUNTS)
    source = f"""#include <cstdio>
        #include "op_host/common/scratch.h"
        using namespace cannery;
        int main() {{ {prints} }}"""
    program = tmp_path / "count"
    command = ["g++", "-std=c++11", f"-I{ROOT}", "-xc++", "-", "-o", program]
    subprocess.run(command, input=source, text=True, check=True)
    assert [int(line) for line in subprocess.check_output(program).split()] == list(COUNTS.values())

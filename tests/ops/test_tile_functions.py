from pathlib import Path

import torch

import cannery
from cannery._paths import BUILT


def test_a_destination_may_be_a_source_and_other_sources_are_left_alone():
    source = Path(__file__).parent / "kernels" / "tile_functions.cpp"
    kernel = cannery.sim.compile(source, "tile_functions", include_dirs=[BUILT / "op_kernel"])
    x, y = torch.randn(2, 128, generator=torch.Generator().manual_seed(0))
    rows = torch.stack([x, y] * 4)
    kernel.launch(rows)
    length = torch.hypot(x, y)
    expected = [x, y, length, length, x * x / length, x * y / length, torch.maximum(x, y), x + y]
    torch.testing.assert_close(rows, torch.stack(expected))

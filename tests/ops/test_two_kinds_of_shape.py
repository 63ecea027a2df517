"""Both pair engines run a formula that is not ours, on points against boxes, with and without culling."""

import ctypes
import subprocess
from pathlib import Path

import pytest
import torch

import cannery
from reference.workloads import cars
from support.checkout import ROOT

FOLDER = Path(__file__).with_name("two_kinds")
TILING_BYTES = 256


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    library = tmp_path_factory.mktemp("two_kinds") / "host.so"
    sources = [FOLDER / "host.cpp", ROOT / "framework/cpu/common/parallel.cpp"]
    flags = ["-std=c++17", "-shared", "-fPIC", "-pthread", "-Wno-psabi", f"-I{ROOT}", f"-I{ROOT}/op_kernel"]
    subprocess.run(["g++", *flags, *sources, "-o", library], check=True)
    return ctypes.CDLL(str(library))


@pytest.fixture(scope="module")
def kernel():
    return cannery.sim.compile(FOLDER / "kernel.cpp", "depths", include_dirs=[ROOT / "op_kernel"])


def address(tensor):
    return ctypes.c_void_p(tensor.data_ptr())


def exact_depths(points, boxes):
    x, y, width, height, angle = boxes.double()[:, None].unbind(-1)
    offset = torch.complex(points[..., :1] - x, points[..., 1:2] - y) * torch.exp(-1j * angle)
    return torch.minimum(width / 2 - offset.real.abs(), height / 2 - offset.imag.abs())


@pytest.mark.parametrize("clamped", [True, False])
@pytest.mark.parametrize("side", [4, 60])
@pytest.mark.parametrize(
    "shape", [(1, 3000, 41), (1, 9, 1100), (2, 130, 200), (1, 700, 5), (90, 7, 3)], ids=str
)
def test_points_against_boxes(host, kernel, shape, side, clamped):
    batches, point_count, box_count = shape
    points = side * torch.rand(batches, point_count, 3)
    boxes = cars(batches * box_count, side).view(batches, box_count, 5)
    expected = exact_depths(points, boxes).float()
    assert (expected > 0).any()

    on_cpu, on_npu = torch.full(shape, torch.nan), torch.full(shape, torch.nan)
    host.depths_on_cpu(address(points), address(boxes), address(on_cpu), *shape, clamped)
    tiling = torch.zeros(TILING_BYTES, dtype=torch.uint8)
    cores = host.plan_depths(address(tiling), *shape, clamped)
    kernel.launch(points, boxes, on_npu, tiling, blocks=cores)
    for found in (on_cpu, on_npu):
        torch.testing.assert_close(found, expected.relu() if clamped else expected, rtol=0, atol=2e-5)

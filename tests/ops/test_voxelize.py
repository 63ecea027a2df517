import math

import pytest
import torch

import cannery
from cannery.compat import mmcv, mx_driving
from reference.voxel_oracle import Cloud, exact_voxels, lidar_sweep

SIZE, RANGE = [0.8, 0.8, 4], [0, -20, -3, 40, 20, 1]


def check(backend, cloud):
    result = backend(cannery.voxelize, *cloud)
    torch.testing.assert_close(tuple(result), exact_voxels(cloud), rtol=0, atol=0, equal_nan=True)
    return result


@pytest.mark.parametrize(
    ("count", "columns", "max_points", "max_voxels"),
    [
        (0, 4, 5, 9),
        (1, 3, 1, 1),
        (129, 5, 3, 0),
        (5000, 4, 32, 300),
        (5001, 9, 7, 10**12),
        (30_000, 3, 1, 2000),
        (700, 8, 1536, 5),
    ],
)
def test_sizes_and_limits(backend, count, columns, max_points, max_voxels):
    check(backend, Cloud(lidar_sweep(count, columns, 50, 1), SIZE, RANGE, max_points, max_voxels))


def on_borders(low, size, cells):
    """Coordinates at cell borders, and up to two floats to either side."""
    border = torch.tensor(low) + torch.randint(-1, cells + 2, (3000,)) * torch.tensor(size)
    for _ in range(2):
        border = torch.nextafter(border, border + 1e9 * torch.randint(-1, 2, border.shape))
    return torch.where(border.abs() < 1e-30, 0, border)


@pytest.mark.backends("cpu", "ascend910b", "ascend910b-perturbed", "ascend950-perturbed")
@pytest.mark.parametrize(
    ("low", "size", "cells"),
    [(-39.68, 0.16, 496), (-54.0, 0.075, 1440), (0.0, 0.1, 7), (-1e4, 0.011, 2_000_000)],
)
def test_points_on_cell_borders(backend, low, size, cells):
    """The last grid has 8e18 cells, so memory cannot grow with it."""
    points = torch.stack([on_borders(low, size, cells) for _ in range(3)], dim=1).repeat(2, 1)
    counts = check(backend, Cloud(points, [size] * 3, [low] * 3 + [low + size * cells] * 3, 3, 5000))[2]
    assert counts.max() > 1


def test_points_that_are_not_finite_are_skipped_and_other_columns_copied(backend):
    points = lidar_sweep(600, 4, 30, 0.5)
    odd = torch.tensor([math.nan, math.inf, -math.inf, 3e38, -3e38, -0.8 * 1.5 * 2**23])
    points.view(-1)[torch.randperm(2400)[:300]] = odd.repeat(50)
    assert check(backend, Cloud(points, SIZE, RANGE, 4, 1000))[0].isnan().any()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64, torch.int32])
def test_voxels_keep_the_type_and_the_bits_of_strided_points(backend, dtype):
    if backend.name == "npu" and dtype == torch.float64:
        pytest.skip("torch_npu has no float64")
    points = lidar_sweep(400, 4, 30, 0.5).double() + torch.tensor(
        [0, 0, 0, 2**30 if dtype.itemsize > 2 else 0]
    )
    check(backend, Cloud((points + 1e-9).to(dtype).T.contiguous().T, SIZE, RANGE, 4, 100))


def test_one_graph_serves_clouds_of_any_size():
    compiled = torch.compile(
        lambda points: cannery.voxelize(points, SIZE, RANGE, 4, 50),
        fullgraph=True,
        dynamic=True,
        backend="aot_eager",
    )
    for count in (20, 900):
        points = lidar_sweep(count, 4, 30, 0.5)
        torch.testing.assert_close(compiled(points), exact_voxels(Cloud(points, SIZE, RANGE, 4, 50)))
    assert cannery.voxelize(points.to("meta"), SIZE, RANGE, 4, 50)[0].shape == (50, 4, 4)


def test_the_drop_in_forms():
    points = lidar_sweep(900, 4, 50, 1)
    voxels, cells, counts = exact_voxels(Cloud(points, SIZE, RANGE, 4, 70))
    torch.testing.assert_close(
        mmcv.Voxelization(SIZE, RANGE, 4, (5, 70)).eval()(points), (voxels, cells, counts)
    )
    torch.testing.assert_close(
        mx_driving.Voxelization(SIZE, RANGE, 4, 70)(points), (70, voxels, cells.flip(1), counts)
    )
    two = torch.tensor([[1.0, -18, 0], [41, 0, 0]])
    assert mmcv.voxelization(two, SIZE, RANGE, -1).tolist() == [[0, 2, 1], [-1, -1, -1]]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"points": torch.zeros(5, 2)}, "points must have shape"),
        ({"voxel_size": [1, 1]}, "voxel_size must have 3 numbers"),
        ({"voxel_size": [1, 0, 1]}, "voxel_size must hold numbers from"),
        ({"voxel_size": [1e-6, 1, 1]}, r"at most 2\^21 times voxel_size"),
        ({"point_range": [0, 0, 0, 1, -1, 1]}, "each low side below the high one"),
        ({"max_points": -1}, "max_points must be 1 or more"),
        ({"max_voxels": -1}, "max_voxels must be 0 or more"),
    ],
)
def test_bad_arguments_are_named(backend, changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        backend(cannery.voxelize, *Cloud(torch.ones(5, 4), SIZE, RANGE, 4, 9)._replace(**changes))


def test_an_npu_refuses_a_voxel_that_does_not_fit_ub():
    with cannery.simulate(), pytest.raises(ValueError, match="must be at most 12288"):
        cannery.voxelize(torch.ones(5, 4) / 2, SIZE, RANGE, 1537, 9)


def test_an_empty_view_of_a_wide_type():
    points = torch.zeros(5, 8, dtype=torch.float64)[:0, ::2]
    assert cannery.voxelize(points, [1] * 3, [0] * 3 + [4] * 3, 2, 9)[0].shape == (0, 2, 4)

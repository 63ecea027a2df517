"""Every way that the histc kernel counts, on every chip that has it, at the ends of its reach."""

import pytest
import torch

import cannery
from cannery._ops.histc import _HISTC
from cannery._runtime.simulate import plan_operator
from reference.histc_oracle import exact_counts, torch_counts

ONE_HOT, SORTED, WINDOWS, RUNS, COLUMNS, SCALAR = range(6)  # the tiling keys

# Bins, values, and the strategy with atomic sums and on ascend310p.
PLANS = [
    (1, 1, ONE_HOT, COLUMNS),
    (64, 4097, ONE_HOT, COLUMNS),
    (65, 20_011, ONE_HOT, COLUMNS),
    (256, 20_011, ONE_HOT, COLUMNS),
    (257, 31, SORTED, COLUMNS),
    (1001, 9000, SORTED, COLUMNS),
    (4096, 10_337, SORTED, COLUMNS),
    (4097, 30_337, WINDOWS, COLUMNS),
    (5113, 30_337, WINDOWS, SCALAR),
    (2 * 4088, 80_000, WINDOWS, SCALAR),
    (5112, 1, RUNS, COLUMNS),
    (41_003, 9000, RUNS, SCALAR),
    (100_000, 3001, RUNS, SCALAR),
]


def spreads(count):
    """Values for the range [-1, 1]: across and beyond it, in one bin, in two far bins, and all outside."""
    uniform = torch.rand(count, generator=torch.Generator().manual_seed(count))
    return [uniform * 2.2 - 1.1, torch.full((count,), 0.3), uniform.round() * 2 - 1, uniform + 2]


def check(backend, x, bins, strategy):
    assert torch.equal(backend(cannery.histc, x, bins, -1, 1), torch_counts(x, bins, -1, 1))
    if backend.soc:
        assert [launch.tiling_key for launch in backend.run.launches] == [strategy]


@pytest.mark.backends("cpu", "ascend910b", "ascend910_93", "ascend950-perturbed", "ascend310p")
@pytest.mark.parametrize(("bins", "count", "atomic", "on_310p"), PLANS)
def test_all_strategies_and_chips_agree_with_torch(backend, bins, count, atomic, on_310p):
    for x in spreads(count):
        check(backend, x, bins, on_310p if backend.soc == "ascend310p" else atomic)


@pytest.mark.backends("ascend910b")
@pytest.mark.parametrize(
    ("bins", "strategy"), [(50, ONE_HOT), (200, ONE_HOT), (999, SORTED), (9000, WINDOWS), (150_000, RUNS)]
)
def test_cores_with_several_full_tiles(backend, bins, strategy):
    for x in spreads(48 * 17_000 + 5)[:2]:
        check(backend, x, bins, strategy)


@pytest.mark.backends("ascend310p")
@pytest.mark.parametrize(("bins", "strategy"), [(20, COLUMNS), (50_000, SCALAR)])
def test_ascend310p_cores_with_several_tiles_and_the_range_of_the_data(backend, bins, strategy):
    x = spreads(8 * 9000 + 5)[0]
    assert torch.equal(backend(cannery.histc, x, bins), torch_counts(x, bins))
    assert backend.run.launches[0].tiling_key == strategy


def test_windows_with_more_tiles_than_the_workspace_keeps():
    """int64 has the shortest tiles. Values out of range keep the test quick."""
    x = torch.full((48 * 65 * 4032,), -1)
    x[::97] = torch.arange(len(x[::97])) % 4001
    with cannery.simulate() as run:
        counts = cannery.histc(x, 4100, 0, 4000)
    assert torch.equal(counts, exact_counts(x[::97], 4100, 0, 4000))
    assert run.launches[0].tiling_key == WINDOWS


@pytest.mark.parametrize("bins", [100, 100_000, 2_500_000, 2**24])
@pytest.mark.parametrize("count", [10**7, 10**8, 2**31 - 1])
def test_the_workspace_is_bounded(count, bins):
    x, counts = torch.empty(count, device="meta"), torch.empty(bins, dtype=torch.int32, device="meta")
    arguments = x, None, None, None, None, bins, "real", 0.0, 1.0, 0, 0
    plan = plan_operator(_HISTC.spec, "ascend910b", arguments, [counts])
    assert plan.blocks == 48
    assert plan.workspace_bytes <= 48 * 2.5 * 2**20


@pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize("bins", [1, 7, 129, 4097, 8192 + 3, 70_001])
def test_the_kernel_writes_every_count_even_with_nothing_to_count(backend, bins):
    """A simulated output starts as garbage."""
    zeros, one = torch.zeros(bins, dtype=torch.int32), torch.ones(())
    assert torch.equal(backend(cannery.histc, torch.empty(0), bins, 0, 1), zeros)
    assert torch.equal(backend(cannery.histc, torch.rand(20_000), bins, one, -one), zeros)


@pytest.mark.backends("ascend910b")
@pytest.mark.parametrize("dtype", [torch.float32, torch.int64])
def test_cores_without_values_help_to_clear_the_output_and_leave_the_range_alone(backend, dtype):
    x = torch.arange(5, 205, dtype=dtype)
    expected = torch_counts(x, 200_000) if x.is_floating_point() else exact_counts(x, 200_000, 5, 204)
    assert torch.equal(backend(cannery.histc, x, 200_000), expected)
    if backend.run is not None:
        assert len(backend.run.launches[0].core_cycles) > 2  # Two cores read 128 values each.


@pytest.mark.backends("ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize(
    "outlier", [2**31 - 1, 2**31, -(2**31), -(2**31) - 1, 2**32 + 5, -(2**32) + 5, -(2**63)]
)
def test_one_int64_beyond_int32_is_not_taken_for_its_low_word(backend, outlier):
    for count, place in [(3, 2), (4099, 4098), (60_000, 30_001)]:
        x = torch.arange(count) * 30_011 % 10**9 - 7
        x[place] = outlier
        for low, high in [(-(2**31), 2**31), (0, 1000)]:
            assert torch.equal(backend(cannery.histc, x, 100, low, high), exact_counts(x, 100, low, high))
    assert torch.equal(backend(cannery.histc, x, 100), exact_counts(x, 100, x.min().item(), x.max().item()))


@pytest.mark.backends("ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize("bounds", [(0, 0), (0, 10**9), (0, 1000)])
def test_int64_that_fits_int32_costs_at_most_twice_as_much(backend, bounds):
    if backend.soc is None:
        pytest.skip("only the simulator gives cycles")
    if backend.soc == "ascend310p" and bounds == (0, 0):
        pytest.skip("docs/histc.md gives this case as an exception")
    x = torch.randint(10**9, (10**6,), generator=torch.Generator().manual_seed(0))
    narrow = backend(cannery.histc, x.int(), 100, *bounds)
    narrow_cycles = backend.run.cycles
    assert torch.equal(backend(cannery.histc, x, 100, *bounds), narrow)
    assert backend.run.cycles <= 2 * narrow_cycles

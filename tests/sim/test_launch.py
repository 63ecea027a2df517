"""Kernel.launch: arguments, collected findings, and behaviour under load."""

import multiprocessing
import pickle
import resource
import signal
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from cannery import sim
from support.resources import with_peak_growth
from support.sim_snippets import KERNELS, Snippets

TILE = 2048
snippets = Snippets("launch")


@pytest.fixture(scope="module")
def add():
    return sim.compile(KERNELS / "add.cpp", "add")


def checked_cycles(add, seed=0, blocks=5, tiles=3):
    x, y, z = np.random.default_rng(seed).random((3, blocks * tiles * TILE), np.float32)
    launch = add.launch(x, torch.from_numpy(y), z, struct.pack("I", tiles), blocks=blocks)
    np.testing.assert_array_equal(z, x + y)
    return launch.cycles


@pytest.mark.parametrize("soc", ["ascend910b", "ascend910_93", "ascend950", "ascend310p"])
def test_more_blocks_than_cores_on_every_chip(soc):
    checked_cycles(sim.compile(KERNELS / "add.cpp", "add", soc=soc), blocks=70, tiles=1)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ([None] * 3, {}, ValueError, "takes 4 arguments, got 3"),
        ([None, 5, None, None], {}, TypeError, "argument 1 .* got int"),
        ([torch.ones(4)[::2], None, None, None], {}, ValueError, "argument 0 must be contiguous"),
        ([torch.ones(4, device="meta"), None, None, None], {}, ValueError, "on meta"),
        ([np.ones(4)[::2], None, None, None], {}, ValueError, "argument 0 must be contiguous"),
        ([None] * 4, {"blocks": 0}, ValueError, "blocks must be 1 to 65535"),
        ([None] * 4, {"tiling_key": "1"}, TypeError, "tiling_key"),
        ([None] * 4, {"tiling_key": 1}, ValueError, "the tiling key is 1, and the kernel has only 0:"),
        ([None] * 4, {"arithmetic": "exact"}, ValueError, "arithmetic must be one of"),
        ([None] * 4, {"scale": {"speed": 2}}, ValueError, "vector_startup.*got speed=2"),
        ([None] * 4, {"scale": {"scalar": 0}}, ValueError, "positive"),
        ([None, None, None, b"\1"], {}, sim.KernelError, "gm-bounds"),
    ],
)
def test_bad_arguments(add, arguments, options, error, message):
    with pytest.raises(error, match=message):
        add.launch(*arguments, **options)


CARELESS = snippets.add("""for (int i = 0; i < 3;
            ++i) DataCopy(d, gm_a[1024 * 3 - 4], 8), PipeBarrier<PIPE_MTE2>();
    Adds(d, d, 1.0f, 4); if (a.GetValue(0) > 0) Trap()""")


def test_collected_findings_are_counted_and_the_kernel_goes_on():
    launch, memory = CARELESS.launch(d=np.arange(1024, dtype=np.float32), collect=True)
    assert [(finding.rule, finding.count) for finding in launch.findings] == [
        ("gm-bounds", 3),
        ("pipe-hazard", 1),
    ]
    assert "earlier, core 0: DataCopy at" in str(launch.findings[1])
    assert launch.completed
    assert memory[2].view(np.float32)[:4].tolist() == [1021, 1022, 1023, 1024]
    stopped = CARELESS.launch(np.float32([1]), collect=True)[0]
    assert (stopped.completed, stopped.findings[-1].rule) == (False, "scalar-fault")


def test_an_error_survives_the_way_to_another_process():
    with pytest.raises(sim.KernelError) as caught:
        CARELESS.launch()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.rule, copy.line, str(copy)) == ("gm-bounds", CARELESS.line, str(caught.value))


MEET = snippets.add("SyncAll()")


def test_sync_all_needs_a_core_for_every_block():
    MEET.launch(blocks=48, tiling_key=1)
    with pytest.raises(sim.KernelError, match=r"sync-all.*49 blocks"):
        MEET.launch(blocks=49, tiling_key=1)


def test_threads_launch_one_kernel_at_once(add):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda seed: checked_cycles(add, seed), range(32))) == {checked_cycles(add)}


def succeeds_in_a_fork(check):
    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode == 0


LOOP = snippets.add(
    """for (int i = a.GetValue(0); i > 0; --i) {
    DataCopy(b, gm_b, 64); Sync<HardEvent::MTE2_V>(); Adds(d, b, 1.0f, 64); Sync<HardEvent::V_MTE3>();
    DataCopy(gm_d, d, 64); PipeBarrier<PIPE_ALL>(); }""",
    "float",
)
SPIN = snippets.add("for (volatile bool forever = true; forever;) {}")


def test_memory_does_not_grow_with_the_number_of_instructions():
    LOOP.launch(np.float32([1]))
    (launch, _), mebibytes = with_peak_growth(lambda: LOOP.launch(np.float32([200_000])))
    assert launch.calls > 1_500_000
    assert mebibytes < 2


def test_ctrl_c_stops_even_a_loop_without_calls(add):
    def check():
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            SPIN.launch()
        checked_cycles(add)

    LOOP.launch()
    assert succeeds_in_a_fork(check)


def test_running_out_of_memory_raises_and_the_next_launch_works(add):
    def check():
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**25, resource.RLIM_INFINITY))
        with pytest.raises(MemoryError, match="simulator ran out of memory"):
            LOOP.launch(np.float32([1e9]), timeline=True)
        checked_cycles(add)

    LOOP.launch()
    assert succeeds_in_a_fork(check)

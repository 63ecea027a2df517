"""Threads, forks, memory that runs out, very large results and Ctrl-C."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import cannery
from cannery._package import CANNERY
from cannery._runtime.samples import assert_results_agree, reference_place, torch_op
from reference import workloads
from support.resources import using_threads, with_peak_growth
from support.samples import Sample


def every_operator():
    """One result of each, from the CPU backend where there is one."""
    results = {}
    for spec in CANNERY.specs.values():
        with reference_place(spec):
            results[spec.name] = torch_op(spec)(*Sample(spec).arguments)
    return results


def assert_identical(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


def test_several_threads_at_once():
    expected = every_operator()
    with using_threads(2), ThreadPoolExecutor(6) as pool:
        for results in pool.map(lambda _: every_operator(), range(24)):
            assert_identical(results, expected)


def test_threads_that_simulate_beside_one_that_does_not():
    expected = every_operator()
    all_inside = threading.Barrier(3, timeout=120)

    def simulate_all(soc):
        runs_there = [spec for spec in CANNERY.specs.values() if soc in spec.chips]
        with cannery.simulate(soc) as run:
            all_inside.wait()
            for spec in runs_there:
                result = torch_op(spec)(*Sample(spec).arguments)
                assert_results_agree(spec, result, expected[spec.name])
            all_inside.wait()
        assert len(run.launches) == len(runs_there)

    with ThreadPoolExecutor(2) as pool:
        simulations = [pool.submit(simulate_all, soc) for soc in ("ascend910b", "ascend950")]
        all_inside.wait()
        assert_identical(every_operator(), expected)
        all_inside.wait()
    for simulation in simulations:
        simulation.result()


class OperatorResults(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        with using_threads(2):
            on_threads = cannery.boxes_iou_bev(*workloads.dense(), "xywhr")[0].clone()
        with cannery.simulate():
            simulated = cannery.boxes_iou_bev(*workloads.small(), "xywhr")
        return every_operator(), on_threads, simulated


def test_forked_loader_workers_after_the_parent_has_run_everything():
    expected = OperatorResults()[0]
    loader = torch.utils.data.DataLoader(
        OperatorResults(), batch_size=None, num_workers=2, multiprocessing_context="fork", timeout=120
    )
    batches = list(loader)
    assert_identical(batches, [expected, expected])


OUT_OF_MEMORY = """
import re, resource, torch, cannery
torch.set_num_threads(1)
few, many = torch.rand(3, 7), torch.rand(1, 7).repeat(8_000_000, 1)
expected = cannery.boxes_iou_bev(few, few)
used = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_AS, (used + (160 << 20), resource.RLIM_INFINITY))
for call in (
    lambda: cannery.boxes_iou_bev(many, many),
    lambda: torch.ops.cannery.nms_rotated(many, None, None, 0.5, "xyzwhdr", -1, True, False),
):
    try:
        call()
    except (MemoryError, RuntimeError) as error:
        print(type(error).__name__, "memory" in str(error))
print(torch.equal(cannery.boxes_iou_bev(few, few), expected))
"""


def test_a_failed_allocation_raises_and_the_next_call_works():
    """First torch fails to allocate the result, then the CPU backend its own scratch."""
    output = subprocess.check_output([sys.executable, "-c", OUT_OF_MEMORY], text=True, timeout=120)
    assert output.splitlines() == ["RuntimeError True", "MemoryError True", "True"]


@pytest.mark.parametrize("count", [10**7, 10**8])
@pytest.mark.parametrize("name", ["histc", "hypot", "pair_max"])
def test_memory_beyond_the_result_stays_small(name, count):
    x = torch.rand(count)
    call = getattr(cannery, name)
    result, growth = with_peak_growth(lambda: call(x) if name == "histc" else call(x, x))
    assert growth < result.nbytes / 2**20 + 16


def available_gibibytes():
    with open("/proc/meminfo") as lines:
        return next(int(line.split()[1]) for line in lines if line.startswith("MemAvailable")) / 2**20


@pytest.mark.skipif(available_gibibytes() < 12, reason="the result takes 8 GiB")
def test_a_result_of_more_than_2_to_the_31_elements():
    boxes = workloads.cars(46_400, 3000)
    iou = cannery.boxes_iou_bev(boxes, boxes, "xywhr")
    assert iou.numel() > 2**31
    assert (iou.diagonal() > 0.9999).all()
    for rows in (slice(0, 50), slice(-150, None)):
        assert torch.equal(iou[rows], cannery.boxes_iou_bev(boxes[rows], boxes, "xywhr"))


INTERRUPTED = """
import signal, torch, cannery
signal.signal(signal.SIGINT, signal.default_int_handler)
few, many = torch.rand(3, 7) + 1, torch.rand(60_000, 7) + 1
with cannery.simulate():
    expected = cannery.match_boxes(few, few)
    try:
        print("running", flush=True)
        cannery.match_boxes(many, many)
    except KeyboardInterrupt:
        print("interrupted", torch.equal(cannery.match_boxes(few, few)[0], expected[0]))
"""


def test_ctrl_c_stops_a_long_simulation_and_the_next_one_works():
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "running\n"
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20)[0] == "interrupted True\n"
        finally:
            child.kill()

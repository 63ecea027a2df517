"""The shape of the cycle model: what overlaps, what waits and what is shared."""

import json
import struct

import numpy as np
import pytest
import torch

import cannery
from cannery import sim
from support.sim_snippets import KERNELS, Snippets

snippets = Snippets("model")
SETUP = "TBuf<> buffer; bench.pipe.InitBuffer(buffer, 180 * 1024); auto x = buffer.Get<T>();"


def vector_cycles(call, **options):
    return call.launch(tiling_key=1, **options)[0].pipe_cycles["V"]


def loop(statement):
    return snippets.add(f"{SETUP} for (int i = 0; i < 10; ++i) {statement}")


# 16 repeats each. The sources' bank groups differ when their addresses do by 64 floats modulo 128.
CHAINED = loop("Add(x[20000 / 128 * 128], x, x[1024 + 64], 1024)")
INDEPENDENT = loop("Add(x[20000 / 128 * 128 + 1024 * i], x, x[1024 + 64], 1024)")
CONFLICTING = loop("Add(x[20000 / 128 * 128], x, x[1024], 1024)")
ONE_GROUP = loop("Relu(x[20000 / 128 * 128], x, 64, 16, {1, 16, 8, 1})")


def test_automatic_sync_makes_even_independent_instructions_each_pay_the_start_up():
    startup = vector_cycles(INDEPENDENT) / 10 - 16
    assert 20 <= startup <= 26
    assert vector_cycles(CHAINED) == vector_cycles(INDEPENDENT, barrier_always=True) == 10 * (16 + startup)
    assert vector_cycles(CHAINED, scale={"vector_startup": 2}) == 10 * (16 + 2 * startup)


def test_without_automatic_sync_independent_instructions_share_one_start_up():
    assert timed(0, 0).pipe_cycles["V"] == 24 + 10 * 16
    assert timed(0, 0, barrier_always=True).pipe_cycles["V"] == 10 * (24 + 16)


def test_reads_of_one_bank_group_take_turns():
    assert vector_cycles(CONFLICTING) - vector_cycles(CHAINED) == 10 * 16
    assert vector_cycles(ONE_GROUP) - vector_cycles(CHAINED) == 10 * 16 * 7


def pipeline(buffers):
    return snippets.add(f"""TQue<TPosition::VECIN, 1> q; bench.pipe.InitBuffer(q, {buffers}, 4096);
        for (int i = 0; i < 50; ++i) {{ auto x = q.AllocTensor<T>(); DataCopy(x, gm_a, 1024); q.EnQue(x);
        x = q.DeQue<T>(); for (int k = 0; k < 10; ++k) Sqrt(x, x, 1024); q.FreeTensor(x); }}""")


SINGLE, DOUBLE = pipeline(1), pipeline(2)


def test_a_second_buffer_hides_the_copies_behind_the_arithmetic():
    single, double = (call.launch(tiling_key=1)[0] for call in (SINGLE, DOUBLE))
    assert single.core_cycles[0] > single.pipe_cycles["V"] + single.pipe_cycles["MTE2"]
    assert double.core_cycles[0] < 1.1 * double.pipe_cycles["V"]


def scalar_loop(step):
    return snippets.add(f"""const int n = a.GetValue(0); int x = n;
        for (int i = 1; i <= n; ++i) x = {step};
        d.SetValue(0, x)""")


SHORT, LONG = scalar_loop("x ^ i"), scalar_loop("((((x ^ i) >> 1 | i) * n ^ x) >> 2 & n) * x ^ i")
DIVIDING = scalar_loop("n / i ^ x")


def test_scalar_code_costs_by_its_instructions():
    def cycles_a_pass(call):
        few, many = (call.launch(np.float32([passes]))[0].cycles for passes in (100, 1100))
        return (many - few) / 1000

    short = cycles_a_pass(SHORT)
    assert 3 <= short <= 6
    assert cycles_a_pass(LONG) - short == pytest.approx(8, abs=2)
    assert cycles_a_pass(DIVIDING) - short >= 16


def timed(key, count, soc="ascend910b", defines=None, **options):
    kernel = sim.compile(KERNELS / "timed.cpp", soc=soc, defines=defines, auto_sync=False)
    memory = np.zeros(1 << 18, np.uint32)
    memory[0] = count
    return kernel.launch(memory, tiling_key=key, **options)


def test_a_loop_waits_for_its_code_again_only_if_it_outgrows_the_cache():
    (small, small_again), (large, large_again) = ([timed(key, turns) for turns in (1, 3)] for key in (1, 2))
    assert small.code_bytes < 32768 < large.code_bytes
    assert 0 < small.fetch_cycles == small_again.fetch_cycles
    lines = large.code_bytes / 2048
    assert large_again.fetch_cycles - large.fetch_cycles == pytest.approx(2 * lines * 280, rel=0.1)


def test_bytes_that_l2_still_holds_load_faster():
    def later_pass(**options):
        one, two = (timed(3, passes, **options).cycles for passes in (1, 2))
        return two - one

    assert later_pass() == pytest.approx(2**20 / 74 + 8 * 335, rel=0.02)
    assert later_pass(scale={"l2_size": 1e-3}) == pytest.approx(2**20 / 45 + 8 * 335, rel=0.02)


def test_the_950_waits_in_every_repeat_of_a_strided_call_unless_it_is_promised_no_overlap():
    promise = {"NO_OVERLAP_IN_MULTI_REPEAT": None}
    waiting, promised = (timed(4, 8, "ascend950", defines).pipe_cycles["V"] for defines in (None, promise))
    assert waiting - promised == 16 * 20
    timed(4, 0, "ascend950")
    with pytest.raises(sim.KernelError, match="NO_OVERLAP_IN_MULTI_REPEAT"):
        timed(4, 0, "ascend950", promise)


def test_a_part_has_its_own_cores_and_clock():
    launch = timed(0, 0, blocks=48, part="Ascend910B4-1")
    assert len(launch.core_cycles) == 40
    assert launch.cycles / launch.seconds == pytest.approx(1650e6)
    with pytest.raises(ValueError, match="part must be one of 'Ascend910B1'"):
        timed(0, 0, part="Ascend310P3")


def test_tiling_is_told_the_cores_of_the_part():
    x = torch.ones(10**6)
    with cannery.simulate(part="Ascend910B4") as run:
        cannery.hypot(x, x)
    assert run.launches[0].blocks == 40


def launch_add(blocks, tiles=8, **options):
    x, y, z = np.ones((3, blocks * tiles * 2048), np.float32)
    return sim.compile(KERNELS / "add.cpp", "add").launch(
        x, y, z, struct.pack("I", tiles), blocks=blocks, **options
    )


def test_cores_share_the_bandwidth_and_extra_blocks_wait_for_a_core():
    launches = (launch_add(blocks, scale={"launch": 1e-9}) for blocks in (1, 48, 96))
    one, all_cores, two_rounds = (launch.cycles for launch in launches)
    assert all_cores > 1.5 * one
    assert two_rounds == pytest.approx(2 * all_cores, rel=0.05)


def test_the_summary_names_source_lines():
    rows = [row for row in launch_add(2, profile=True).summary().splitlines() if "Add(sum" in row]
    vector, calls, place = (rows[0].split()[column] for column in (1, 4, 5))
    line = (KERNELS / "add.cpp").read_text().splitlines()[int(place.removeprefix("add.cpp:")) - 1]
    assert (vector, calls, "Add(sum" in line) == (f"{launch_add(1).pipe_cycles['V']:,}", "8", True)


def test_the_timeline_has_a_track_for_each_pipe_of_each_core(tmp_path):
    launch = launch_add(2, timeline=True)
    launch.save_timeline(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    tracks = {
        (event["pid"], event["tid"]): event["args"]["name"]
        for event in events
        if event["name"] == "thread_name"
    }
    assert sorted(tracks.values()) == sorted(["S", "V", "MTE2", "MTE3"] * 2)
    for track in tracks:
        slices = [event for event in events if event["ph"] == "X" and (event["pid"], event["tid"]) == track]
        ends = [event["ts"] + event["dur"] for event in slices]
        assert all(end <= later["ts"] + 1e-9 for end, later in zip(ends, slices[1:], strict=False))
        assert ends[-1] <= launch.seconds * 1e6
    assert [tracks[event["pid"], event["tid"]] for event in events if event["name"] == "Add"].count("V") == 16
    with pytest.raises(ValueError, match="timeline=True"):
        launch_add(1).save_timeline(tmp_path / "none.json")

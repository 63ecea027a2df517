"""Kernels that would crash or hang a process get a finding with its line, and the process lives on."""

import numpy as np
import pytest

from cannery import sim
from support.sim_snippets import KERNELS, Snippets

snippets = Snippets("broken")


def text_at(error):
    return error.file.read_text().splitlines()[error.line - 1]


def error_of(kernel, *arguments, **options):
    with pytest.raises(sim.KernelError) as caught:
        kernel.launch(*arguments, **options)
    return caught.value


def test_a_local_array_is_overrun_through_a_pointer():
    kernel = sim.compile(KERNELS / "overrun.cpp", defines={"N": 0})
    kernel.launch(np.int32([8]))
    for count in range(9, 33):
        error = error_of(kernel, np.int32([count]))
        assert (error.rule, "p[i] = i" in text_at(error)) == ("scalar-fault", True)


@pytest.mark.parametrize(
    ("name", "rule", "statement"), [("intmin", "scalar-fault", "a / b"), ("null_store", "gm-bounds", "0 = 1")]
)
def test_a_trap(name, rule, statement):
    kernel = sim.compile(KERNELS / f"{name}.cpp")
    for _ in range(2):
        error = error_of(kernel, np.int32([0, 0]))
        assert (error.rule, statement in text_at(error)) == (rule, True)


def test_a_loop_that_the_compiler_has_emptied_is_reported_at_once():
    error = error_of(sim.compile(KERNELS / "countdown.cpp"), np.uint32([5]))
    assert (error.rule, error.file.name) == ("scalar-fault", "countdown.cpp")
    assert "never ends" in str(error)


SPINS = [
    snippets.add("for (volatile bool forever = true; forever;) {}"),
    snippets.add("while (true) Abs(d, a, 8)"),
    snippets.add("while (true) SyncAll()"),
]


@pytest.mark.parametrize("call", SPINS)
def test_a_timeout_ends_a_launch_even_if_it_collects_findings(call):
    with pytest.raises(sim.KernelError) as caught:
        call.launch(timeout=0.02, collect=True)
    assert (caught.value.rule, caught.value.line) == ("timeout", call.line)


CARELESS = snippets.add("DataCopy(d, gm_a, 9); Abs(d, d, 8)")


def test_known_findings_can_be_allowed():
    def rules(*allow):
        return [finding.rule for finding in CARELESS.launch(collect=True, allow=allow)[0].findings]

    here = "broken_ascend910b.cpp"
    assert rules() == ["partial-length", "pipe-hazard"]
    assert rules("partial-length") == ["pipe-hazard"]
    assert rules(f"pipe-hazard@{here}:{CARELESS.line}") == ["partial-length"]
    assert (
        rules(f"pipe-hazard@{here}:{CARELESS.line + 1}", f"partial-length@other.cpp:{CARELESS.line}")
        == rules()
    )
    for bad in ("pipe-hazzard", "pipe-hazard@file"):
        with pytest.raises(ValueError, match=bad):
            rules(bad)


@pytest.mark.parametrize(("key", "call"), [(0, "GetValue"), (1, "Mul(")])
def test_without_automatic_sync_only_the_kernel_orders_its_pipes(key, call):
    x, y = np.arange(64, dtype=np.float32) + 1, np.zeros(64, np.float32)
    sim.compile(KERNELS / "needs_auto_sync.cpp").launch(x, y, tiling_key=key)
    np.testing.assert_array_equal(y, (x + 1) * (2 if call == "GetValue" else x + 1))
    error = error_of(sim.compile(KERNELS / "needs_auto_sync.cpp", auto_sync=False), x, y, tiling_key=key)
    assert (error.rule, call in text_at(error)) == ("pipe-hazard", True)
    assert "automatic sync is off" in error.remedy


def test_a_key_that_the_kernel_does_not_name_has_no_code():
    x, y = np.ones((2, 64), np.float32)
    with pytest.raises(
        ValueError, match=r"the tiling key is 2, and the kernel has only 0, 1: .*TILING_KEY_IS"
    ):
        sim.compile(KERNELS / "needs_auto_sync.cpp").launch(x, y, tiling_key=2)


def test_automatic_sync_skips_a_function_that_is_not_inline():
    kernel = sim.compile(KERNELS / "not_inline.cpp")
    for choice, is_covered in enumerate([True, True, True, False, False, False]):
        rules = [finding.rule for finding in kernel.launch(choice, collect=True).findings]
        assert rules == ([] if is_covered else ["pipe-hazard"]), choice


def test_copy_in_counter_mode_takes_a_block_of_each_row():
    x, y = np.arange(1152, dtype=np.int32), np.zeros(144, np.int32)
    sim.compile(KERNELS / "copy_counter.cpp").launch(x, y)
    np.testing.assert_array_equal(y, x.reshape(18, 64)[:, :8].ravel())

"""What `cannery selftest` runs in its worker process. Only that process imports torch."""

import os
import platform
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

import cannery
from cannery._npu.environment import virtual_release
from cannery._package import find_operator, installed_package
from cannery._runtime.opp_path import virtual_soc
from cannery._spec.spec import TypeRow

_TIMED_CALLS = 20


class Result(NamedTuple):
    """Over all samples of a spec: the largest difference, and the mean time of a call."""

    difference: float
    npu_us: float
    cpu_us: float


def describe_machine(index: int, packages: list[str]) -> dict[str, str]:
    """Raises where torch_npu, the device or a package's kernels are missing."""
    import torch
    import torch_npu

    from cannery._npu.launcher import device_soc, load_launcher

    if not 0 <= index < torch_npu.npu.device_count():
        raise ValueError(f"this machine has {torch_npu.npu.device_count()} NPUs")
    device = torch.device("npu", index)
    properties = torch_npu.npu.get_device_properties(device)
    threads = torch.get_num_threads()
    for package in packages:
        load_launcher(installed_package(package))
    return {
        "device": f"{device}, {properties.name}, {properties.vector_core_num} vector cores",
        "soc": device_soc(device),
        "NPU times": "modelled: this is the virtual NPU" if virtual_soc() else "measured between two events",
        "CANN": f"none; the virtual NPU behaves like {virtual_release().version}"
        if virtual_soc()
        else torch_npu.npu.utils.get_cann_version(),
        "cannery": cannery.__version__,
        "torch": torch.__version__,
        "torch_npu": torch_npu.__version__,
        "TASK_QUEUE_ENABLE": os.environ.get("TASK_QUEUE_ENABLE", "unset"),
        "host": f"{platform.machine()}, Python {platform.python_version()}, {threads} threads",
    }


def check(name: str, row: TypeRow, index: int) -> Result:
    """Raises AssertionError where the NPU and the CPU backend disagree on a sample."""
    import torch

    from cannery._runtime.samples import assert_results_agree, reference_place, sample_arguments, torch_op
    from cannery._runtime.torch_internals import leaves, on_tensors

    spec = find_operator(name)
    operator = torch_op(spec)
    npu = torch.get_device_module("npu")
    npu.set_device(index)
    differences, npu_times, cpu_times = [0.0], [], []
    for on_cpu in sample_arguments(spec, row):
        on_npu = on_tensors(lambda tensor: tensor.to("npu"), on_cpu)
        actual = operator(*on_npu)
        with reference_place(spec):
            expected = operator(*on_cpu)
            cpu_times.append(_cpu_microseconds(operator, on_cpu))
        assert_results_agree(spec, actual, expected)
        for got, wanted in zip(leaves(actual), leaves(expected), strict=True):
            differences += (got.cpu().double() - wanted.double()).abs().nan_to_num(0).flatten().tolist()
        npu_times.append(_npu_microseconds(npu, operator, on_npu))
    return Result(max(differences), sum(npu_times) / len(npu_times), sum(cpu_times) / len(cpu_times))


def _npu_microseconds(npu: Any, operator: Callable[..., Any], arguments: list[Any]) -> float:
    calls = 1 if virtual_soc() else _TIMED_CALLS  # The model gives the same time for every call.
    start, end = npu.Event(enable_timing=True), npu.Event(enable_timing=True)
    start.record()
    for _ in range(calls):
        operator(*arguments)
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3 / calls


def _cpu_microseconds(operator: Callable[..., Any], arguments: list[Any]) -> float:
    return min(timeit.repeat(lambda: operator(*arguments), number=1, repeat=_TIMED_CALLS)) * 1e6

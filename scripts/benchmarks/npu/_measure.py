"""What a row of the NPU table is, and how it is modelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cannery
from benchmarks.table import require_within
from cannery._chips import CHIPS

SOC = "ascend910b"
BASELINE = Path(__file__).with_name("baseline.json")


@dataclass(frozen=True)
class Contender:
    name: str
    call: Callable[[], Any]  # runs inside cannery.simulate; see benchmarks.foreign for other kernels
    error: Callable[[Any], float]  # the worst error of a result of `call`, by an independent reference
    share: float = 1  # the part of the workload that a slow peer runs; its cores' time is scaled up
    idle: Callable[[], Any] | None = None  # such a peer with no work: that much is set-up, and is not scaled
    soc: str = SOC


@dataclass(frozen=True)
class Comparison:
    ours: Contender
    peers: Sequence[Contender]  # the target is against the first; any others are shown below it
    units: int  # how many pairs, elements or boxes the workload has
    unit: str
    tolerance: float  # a larger error of ours fails the run
    target: float | None = None  # the least peer time over our time; 1 / 1.15 means "within 1.15x"
    most: float | None = None  # the most core cycles a unit


class Cost(NamedTuple):
    """Core cycles a unit: the modelled duration, times all cores of the chip, over the units."""

    name: str
    cycles: float
    cycles_without_launch: float
    error: float


@dataclass(frozen=True)
class Measurement:
    row: str
    unit: str
    ours: Cost
    peers: list[Cost]
    target: float | None
    most: float | None


def _run(call: Callable[[], Any], soc: str, launch_options: dict[str, Any]) -> tuple[Any, int, int]:
    """The result, the cycles spent launching, and those on the slowest core."""
    with cannery.simulate(soc, **launch_options) as run:
        result = call()
    on_cores = sum(max(launch.core_cycles) for launch in run.launches)
    return result, run.cycles - on_cores, on_cores


def model(contender: Contender, units: int, **launch_options: Any) -> Cost:
    result, launching, on_cores = _run(contender.call, contender.soc, launch_options)
    set_up = _run(contender.idle, contender.soc, launch_options)[2] if contender.idle else 0
    working = set_up + (on_cores - set_up) / contender.share
    error = float(contender.error(result))
    cores = CHIPS[contender.soc].cores
    return Cost(contender.name, (launching + working) * cores / units, working * cores / units, error)


def measure(row: str, comparison: Comparison, **launch_options: Any) -> Measurement:
    ours, *peers = (
        model(each, comparison.units, **launch_options) for each in (comparison.ours, *comparison.peers)
    )
    require_within(row, ours.error, comparison.tolerance)
    return Measurement(row, comparison.unit, ours, peers, comparison.target, comparison.most)

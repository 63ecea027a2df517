"""What a row of the NPU table is, and how it is modelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cannery
from benchmarks import vendor
from benchmarks.table import require_within
from cannery._chips import CHIPS

SOC = "ascend910b"
BASELINE = Path(__file__).with_name("baseline.json")


@dataclass(frozen=True)
class Contender:
    name: str
    call: Callable[[], Any]  # runs inside cannery.simulate; benchmarks.vendor has the vendor's operators
    error: Callable[[Any], float]  # the worst error of a result of `call`, by an independent reference
    share: float = 1  # the part of the workload that a slow peer runs; its cores' time is scaled up
    # Such a peer on a smaller share. What the two have in common is set-up, and is not scaled.
    smaller: tuple[Callable[[], Any], float] | None = None
    operator: vendor.Operator | None = None  # the peer is left out unless this one's checkout is there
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
    calls: int = 1  # how many the workload makes; the time shown is that of one


class Cost(NamedTuple):
    """Core cycles a unit: the modelled duration, times all cores of the chip, over the units."""

    name: str
    cycles: float
    cycles_without_launch: float
    error: float
    microseconds: float  # of one call
    share: float  # of the workload that ran


@dataclass(frozen=True)
class Measurement:
    row: str
    unit: str
    ours: Cost
    peers: list[Cost]
    target: float | None
    most: float | None

    def ratio(self, peer: Cost) -> float:
        return peer.microseconds / self.ours.microseconds


def _run(call: Callable[[], Any], soc: str, launch_options: dict[str, Any]) -> tuple[Any, int, int]:
    """The result, the cycles spent launching, and those on the slowest core."""
    with cannery.simulate(soc, **launch_options) as run:
        result = call()
    on_cores = sum(max(launch.core_cycles) for launch in run.launches)
    return result, run.cycles - on_cores, on_cores


def model(contender: Contender, units: int, calls: int = 1, **launch_options: Any) -> Cost:
    result, launching, on_cores = _run(contender.call, contender.soc, launch_options)
    base, base_share = 0, 0.0
    if contender.smaller:
        base, base_share = _run(contender.smaller[0], contender.soc, launch_options)[2], contender.smaller[1]
    working = base + (on_cores - base) * (1 - base_share) / (contender.share - base_share)
    chip, error = CHIPS[contender.soc], float(contender.error(result))
    cycles, without_launch = [duration * chip.cores / units for duration in (launching + working, working)]
    return Cost(
        contender.name,
        cycles,
        without_launch,
        error,
        (launching + working) / chip.megahertz / calls,
        contender.share,
    )


def measure(row: str, comparison: Comparison, **launch_options: Any) -> Measurement:
    present = [peer for peer in comparison.peers if not peer.operator or peer.operator.path()]
    ours, *peers = (
        model(each, comparison.units, comparison.calls, **launch_options)
        for each in (comparison.ours, *present)
    )
    require_within(row, ours.error, comparison.tolerance)
    target = comparison.target if present and present[0] is comparison.peers[0] else None
    return Measurement(row, comparison.unit, ours, peers, target, comparison.most)

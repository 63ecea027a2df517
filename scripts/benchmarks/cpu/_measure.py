"""What a row of the CPU table is, and how it is timed."""

import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from benchmarks.table import require_within

BATCH_SECONDS = 0.002  # short calls are timed in batches of about this length
LEAST_ROUNDS = 3


@dataclass(frozen=True)
class Contender:
    name: str
    call: Callable[[], Any]
    error: Callable[[Any], float]  # the worst error of a result of `call`, by an independent reference
    units: int = 1  # how many pairs or elements one call handles


@dataclass(frozen=True)
class Comparison:
    ours: Contender
    peers: Sequence[Contender]  # the fastest one is reported
    unit: str  # "pair", "element" or "call"
    tolerance: float  # a larger error of ours fails the run
    target: float | None = None  # the least peer time over our time; 1 / 1.3 means "within 1.3x"


@dataclass(frozen=True)
class Measurement:
    row: str
    unit: str
    nanoseconds: float
    error: float
    peer: str
    peer_nanoseconds: float
    peer_error: float
    ratio: float
    target: float | None
    two_thread_speedup: float


def _best_times(
    calls: Sequence[Callable[[], Any]], clock: Callable[[], float], seconds: float
) -> list[float]:
    """The calls take turns, so that a change in the machine's load meets them all."""
    timers = [timeit.Timer(call, timer=clock) for call in calls]
    best = [max(timer.timeit(1), 1e-6) for timer in timers]
    deadline, rounds = clock() + seconds, 0
    while rounds < LEAST_ROUNDS or clock() < deadline:
        for i, timer in enumerate(timers):
            batch = max(2, int(BATCH_SECONDS / best[i])) if best[i] < seconds / 20 else 1
            best[i] = min(best[i], timer.timeit(batch) / batch)
        rounds += 1
    return best


def _checked_error(row: str, comparison: Comparison) -> float:
    return require_within(row, comparison.ours.error(comparison.ours.call()), comparison.tolerance)


def _wall_time(call: Callable[[], Any], threads: int, seconds: float) -> float:
    torch.set_num_threads(threads)
    return _best_times([call], time.perf_counter, seconds)[0]


def measure(row: str, comparison: Comparison, seconds: float) -> Measurement:
    """Contenders are timed by the thread's CPU clock, which other processes disturb least.

    The speed-up has its own two runs: without peers in between, caches stay warmer.
    """
    ours, peers = comparison.ours, comparison.peers
    two_threads = _wall_time(ours.call, 2, seconds / 8)
    _checked_error(row, comparison)
    one_thread = _wall_time(ours.call, 1, seconds / 8)
    error = _checked_error(row, comparison)
    times = _best_times([each.call for each in (ours, *peers)], time.thread_time, seconds)
    our_cost, *peer_costs = (1e9 * t / each.units for t, each in zip(times, (ours, *peers), strict=True))
    peer_cost = min(peer_costs)
    peer = peers[peer_costs.index(peer_cost)]
    return Measurement(
        row=row,
        unit=comparison.unit,
        nanoseconds=our_cost,
        error=float(error),
        peer=peer.name,
        peer_nanoseconds=peer_cost,
        peer_error=float(peer.error(peer.call())),
        ratio=peer_cost / our_cost,
        target=comparison.target,
        two_thread_speedup=one_thread / two_threads,
    )

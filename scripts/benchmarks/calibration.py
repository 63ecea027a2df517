"""The cycle model beside the vendor's measurements on a 48-core 910B.

The figures are from asc-devkit, examples/01_simd_cpp_api/05_best_practices: bank_conflict_ub,
add_high_performance and data_copy. Each experiment runs at two short lengths and is extended to its full one.
L2 shrinks with the length, so that it fills up at the same share of the work.
"""

import functools
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cannery import sim

MEGAHERTZ, TICK_MEGAHERTZ, CORES = 1850, 50, 48
# How far the model may be off.
LIMITS = {"task": 0.25, "V": 0.10, "S": 0.25, "MTE2": 0.25, "MTE3": 0.25}


class Experiment(NamedTuple):
    launch: Callable[[int], sim.Launch]  # of that many steps on each core
    short: int
    steps: float
    microseconds: dict[str, float]  # of the task, and of the pipes of the average core


@functools.cache
def _kernel(entry: str) -> sim.Kernel:
    return sim.compile(Path(__file__).with_suffix(".cpp"), entry)


def _words(*values: int) -> bytes:
    return struct.pack(f"{len(values)}I", *values)


def _banks(src0: int, src1: int, dst: int, ticks: int, src0_strides: tuple[int, int] = (1, 8)) -> Experiment:
    def launch(adds: int) -> sim.Launch:
        return _kernel("banks").launch(_words(adds, src0, src1, dst, *src0_strides))

    return Experiment(launch, 10, 1000, {"V": ticks / TICK_MEGAHERTZ})


def _sum(
    cores: int, tile: int, *times: float, buffers: int = 1, bypass: bool = False, scalar: bool = False
) -> Experiment:
    key = 0 if scalar else 1 + [(4096, 1), (16384, 1), (16384, 2), (16256, 2)].index((tile, buffers))
    steps = 8192 * 8192 / cores / tile

    def launch(tiles: int) -> sim.Launch:
        x, y, z = np.zeros((3, cores * tiles * tile), np.float16)
        shorter = {"l2_size": tiles / steps}
        return _kernel("sum").launch(
            x, y, z, _words(tiles, bypass), blocks=cores, tiling_key=key, scale=shorter
        )

    published = dict(zip(("task", "V", "S", "MTE2", "MTE3"), times, strict=True))
    return Experiment(launch, 4, steps, {name: time for name, time in published.items() if time})


def _load(rows: int, columns: int, short: int, task: float, mte2: float, shared: bool = False) -> Experiment:
    def launch(tiles: int) -> sim.Launch:
        pitch = max(tiles * columns, 2 * columns)
        matrix = np.zeros(CORES * rows * pitch, np.float16)
        plan = _words(tiles, rows, columns, pitch, 0 if shared else rows * pitch)
        return _kernel("load").launch(matrix, plan, blocks=CORES)

    times = {"task": task, "MTE2": mte2} if mte2 else {"task": task}
    return Experiment(launch, short, 12288 * 12288 / CORES / (rows * columns), times)


EXPERIMENTS = {
    "1000 Adds, no bank conflict": _banks(0, 0x10100, 0x20000, 2390),
    "the same, dst in the bank of src0": _banks(0, 0x10100, 0x4000, 2389),
    "the same, in place": _banks(0, 0x10100, 0x10100, 2390),
    "the same, src0 one block of a free group": _banks(0, 0x10100, 0x10100, 2389, (0, 8)),
    "sources in one bank": _banks(0, 0x4000, 0x10000, 4167),
    "sources in one bank group": _banks(0, 0x10000, 0x14100, 4167),
    "dst 32 B askew in the bank of src0": _banks(0, 0x10100, 0x4020, 3751),
    "src0 one block, stepping through the groups": _banks(0, 0x10100, 0x10100, 3584, (0, 1)),
    "Sum of 8192 x 8192 halves, scalar loop, 1 core": _sum(
        1, 4096, 1239689, 0, 1233742, 5916, 2485, scalar=True
    ),
    "vector, 1 core, tile 4096": _sum(1, 4096, 6909.6, 761.65, 231.2, 6208.8, 2613.2),
    "48 cores, tile 4096": _sum(CORES, 4096, 306.6, 15.885, 8.22, 215.5, 54.3),
    "tile 16384": _sum(CORES, 16384, 268.5, 12.845, 2.83, 184.4, 57.4),
    "double buffer": _sum(CORES, 16384, 264.0, 12.846, 2.80, 250.5, 85.0, buffers=2),
    "loads bypass L2": _sum(CORES, 16384, 187.7, 12.846, 4.48, 176.0, 160.3, buffers=2, bypass=True),
    "tile 16256, banks staggered": _sum(
        CORES, 16256, 184.5, 6.954, 3.42, 171.6, 121.4, buffers=2, bypass=True
    ),
    "Load of 12288 x 12288 halves, 128 B at a time": _load(1, 64, 100, 564.8, 548.2),
    "64 x 128 B at a time": _load(64, 64, 4, 233.5, 220.8),
    "64 x 2 KiB at a time": _load(64, 1024, 1, 215.8, 202.7),
    "every core the same 6 MiB": _load(128, 64, 2, 539.4, 0, shared=True),
}


def _microseconds(launch: sim.Launch) -> dict[str, float]:
    pipes = {pipe: cycles / launch.blocks for pipe, cycles in launch.pipe_cycles.items()}
    return {name: cycles / MEGAHERTZ for name, cycles in {"task": launch.cycles, **pipes}.items()}


@functools.cache
def modelled(title: str) -> dict[str, float]:
    """In microseconds, for each published figure."""
    experiment = EXPERIMENTS[title]
    short, long = (_microseconds(experiment.launch(factor * experiment.short)) for factor in (1, 2))
    further = experiment.steps / experiment.short - 1
    return {name: short[name] + further * (long[name] - short[name]) for name in experiment.microseconds}


def is_miss(name: str, model: float, measured: float) -> bool:
    return abs(model / measured - 1) > LIMITS[name]


def table() -> Iterator[str]:
    """Markdown: each measurement in microseconds, then the model's error, bold beyond its limit."""
    columns = ("task", "V", "S", "MTE2", "MTE3")
    yield "| Experiment | Task | " + " | ".join(columns[1:]) + " |"
    yield "|---" * (len(columns) + 1) + "|"
    for title, experiment in EXPERIMENTS.items():
        cells = dict.fromkeys(columns, "")
        for name, model in modelled(title).items():
            measured = experiment.microseconds[name]
            error = f"{model / measured - 1:+.0%}".replace("-0%", "+0%")
            error = f"**{error}**" if is_miss(name, model, measured) else error
            cells[name] = f"{measured:,.{0 if measured > 1000 else 1}f} ({error})"
        yield f"| {title} | " + " | ".join(cells.values()) + " |"

"""The cycle model beside whole tasks that Huawei timed inside real models.

The times are medians from the package msopmodeling 1.0.9. Its RmsNorm and SwiGlu run as hicann/ops-nn has
them, with their own tiling. calibration_loop.cpp stands in for Add, Mul and Cast, on the measured cores.
"""

import csv
import json
import math
import statistics
import struct
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch

from benchmarks import foreign, table, vendor
from cannery import sim
from cannery._chips import PARTS
from reference.workloads import LABEL_FOLDER

TIMES = LABEL_FOLDER / "silicon_times.csv"
# Most tasks are to be within the first of the measured time, and each published pipe within the second.
TASK_LIMIT, PIPE_LIMIT = 0.30, 0.25

_OPERATORS = {
    "rms_norm": vendor.Operator("ops-nn", "norm/rms_norm", "RmsNorm"),
    "swiglu": vendor.Operator("ops-nn", "activation/swi_glu", "SwiGlu"),
}
_PARTS = {"910B4-1": "Ascend910B4-1", "A3": "Ascend910_9392", "not named (1800 MHz)": "Ascend910B2"}
_PIPES = {"core": "core_us", "V": "vector_us", "S": "scalar_us", "MTE2": "mte2_us", "MTE3": "mte3_us"}
_TYPE_NAMES = {"float": "float32", "dt_bf16": "bfloat16", "bool": "uint8"}
_LOOP_KEYS = [
    *((name, name) for name in ("bfloat16", "float32", "int32", "int64")),
    *(("bfloat16", "float32"), ("float32", "bfloat16"), ("int32", "int64"), ("int64", "int32")),
    *(("float32", "int64"), ("uint8", "int32")),
]
# A larger task runs on two slices of its rows, and is extended from them.
_MOST_ELEMENTS = 2**23


class Task(NamedTuple):
    op: str
    part: str
    shapes: list[list[int]]
    types: tuple[str, str]  # of the first input and the first output
    cores: int
    microseconds: dict[str, float]  # of the task and, where published, of the average core's pipes
    spread: float  # of the measurement: its 90th percentile over its 10th

    def __str__(self) -> str:
        return f"{self.op} {', '.join('x'.join(map(str, shape)) for shape in self.shapes)} {self.types[0]}"


class Result(NamedTuple):
    task: Task
    microseconds: dict[str, float]
    cores: int

    def error(self, name: str = "task") -> float:
        return self.microseconds[name] / self.task.microseconds[name] - 1


def can_run(task: Task) -> bool:
    return task.op not in _OPERATORS or _OPERATORS[task.op].path() is not None


def read_tasks(path: Path = TIMES) -> Iterator[Task]:
    def first_type(types: str) -> str:
        name = types.strip("[]").split(",")[0].lower()
        return _TYPE_NAMES.get(name, name)

    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            shapes = row["input_shapes"]
            times = {"task": "median_us"} | _PIPES
            yield Task(
                row["op"],
                _PARTS[row["chip"]],
                json.loads(shapes if shapes.startswith("[") else f"[[{shapes}]]"),
                (first_type(row["input_types"]), first_type(row["output_types"])),
                int(row["cores"]),
                {name: float(row[column]) for name, column in times.items() if row[column]},
                float(row["p90_us"]) / float(row["p10_us"]),
            )


@cache
def _loop() -> sim.Kernel:
    return sim.compile(Path(__file__).with_name("calibration_loop.cpp"))


def _launch_loop(task: Task, shapes: Sequence[Sequence[int]], options: dict[str, Any]) -> sim.Launch:
    # An Add or Mul with one shape has a number for its other operand.
    x_shape, y_shape, *_ = [*sorted(shapes, key=math.prod, reverse=True), []]
    count, y_count = math.prod(x_shape), 0 if task.op == "cast" else math.prod(y_shape)
    in_type, out_type = (getattr(torch, name) for name in task.types)
    x, y = (torch.zeros(length, dtype=in_type) for length in (count, y_count))
    share = 16 * foreign.ceil_div(count, 16 * task.cores)
    plan = struct.pack("4I", count, share, y_count, len(y_shape) < len(x_shape))
    key, z = _LOOP_KEYS.index(task.types), torch.empty(count, dtype=out_type)
    # The A3 has the cores, clock and memory of this kernel's own chip.
    options = options | {"part": task.part if PARTS[task.part].soc == _loop().soc else None}
    return _loop().launch(x, y, z, plan, blocks=task.cores, tiling_key=key, **options)


def _launch(task: Task, shapes: Sequence[Sequence[int]], options: dict[str, Any]) -> sim.Launch:
    if task.op not in _OPERATORS:
        return _launch_loop(task, shapes, options)
    chip = PARTS[task.part]
    inputs = [torch.ones(shape, dtype=getattr(torch, task.types[0])) for shape in shapes]
    return _OPERATORS[task.op].launch(chip.soc, *inputs, part=task.part, **options)


def model(task: Task, **options: Any) -> Result:
    def run(rows: int) -> tuple[dict[str, float], int]:
        # L2 shrinks with the rows, so that it fills up at the same share of the work.
        shapes = [
            [rows, *shape[1:]] if shape[0] == all_rows and len(shape) > 1 else shape for shape in task.shapes
        ]
        scale = {"l2_size": rows / all_rows, **options.get("scale", {})}
        launch = _launch(task, shapes, options | {"scale": scale})
        cores = len(launch.core_cycles)
        cycles = {"task": launch.cycles, "core": statistics.mean(launch.core_cycles)}
        cycles |= {pipe: busy / cores for pipe, busy in launch.pipe_cycles.items()}
        return {name: value / PARTS[task.part].megahertz for name, value in cycles.items()}, cores

    largest = max(task.shapes, key=math.prod)
    all_rows = largest[0]
    if math.prod(largest) <= _MOST_ELEMENTS:
        return Result(task, *run(all_rows))
    rows = (
        max(_MOST_ELEMENTS // 2, math.prod(largest) // 100)
        // math.prod(largest[1:])
        // task.cores
        * task.cores
    )
    (short, _), (long, cores) = run(rows), run(2 * rows)
    further = all_rows / rows - 1
    return Result(task, {name: short[name] + further * (long[name] - short[name]) for name in short}, cores)


def summary(results: Sequence[Result]) -> str:
    def line(name: str, some: Sequence[Result]) -> list[str]:
        errors = [abs(result.error()) for result in some]
        within = sum(error <= TASK_LIMIT for error in errors)
        return [
            name,
            str(len(some)),
            f"{statistics.median(errors):.1%}",
            f"{within} ({within / len(some):.0%})",
        ]

    by_op = {op: [r for r in results if r.task.op == op] for op in sorted({r.task.op for r in results})}
    lines = [line(name, some) for name, some in {"all": results, **by_op}.items()]
    return table.markdown(["Operator", "Tasks", "Median error", f"Within {TASK_LIMIT:.0%}"], lines)


def details(results: Sequence[Result]) -> str:
    lines = [
        [
            str(result.task),
            result.task.part.removeprefix("Ascend"),
            f"{result.task.cores}" + (f" (here {result.cores})" if result.cores != result.task.cores else ""),
            table.figure(result.task.microseconds["task"]),
            f"{result.task.spread:.1f}",
            f"{result.error():+.0%}",
        ]
        for result in results
    ]
    return table.markdown(["Task", "Part", "Cores", "Measured, us", "Its spread", "Error"], lines)


def pipes(results: Sequence[Result]) -> str:
    def cell(result: Result, name: str) -> str:
        mark = "**" if abs(result.error(name)) > PIPE_LIMIT else ""
        return f"{result.task.microseconds[name]} ({mark}{result.error(name):+.0%}{mark})"

    names = ["task", *_PIPES]
    lines = [[str(r.task), *(cell(r, name) for name in names)] for r in results if "S" in r.task.microseconds]
    return table.markdown(["Task", "Whole", "Core", *names[2:]], lines)

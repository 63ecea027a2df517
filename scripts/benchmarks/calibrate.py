"""Prints the tables of docs/cycle-model.md: the model beside times that the vendor measured on silicon."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks import calibration, calibration_tasks
from benchmarks.calibration_tasks import TASK_LIMIT, Result

MARKS = {
    "rms_norm": ("#1f6fb2", "o"),
    "swiglu": ("#d1495b", "D"),
    "add": ("#6b7280", "^"),
    "mul": ("#e09f3e", "v"),
    "cast": ("#4c9f70", "s"),
}


def draw(results: Sequence[Result], path: Path) -> None:
    figure = Figure(figsize=(6.5, 5), layout="constrained")
    axes, ends = figure.subplots(), (1, 10_000)
    low, high = ([end * factor for end in ends] for factor in (1 - TASK_LIMIT, 1 + TASK_LIMIT))
    axes.fill_between(ends, low, high, color="#e5e7eb", label=f"within {TASK_LIMIT:.0%}")
    axes.plot(ends, ends, color="#9ca3af", linewidth=0.8)
    for op, (colour, marker) in MARKS.items():
        points = [(r.task.microseconds["task"], r.microseconds["task"]) for r in results if r.task.op == op]
        if points:
            measured, modelled = zip(*points, strict=True)
            axes.scatter(measured, modelled, s=18, color=colour, marker=marker, alpha=0.8, label=op)
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends)
    axes.set(xlabel="measured on silicon, us", ylabel="modelled, us")
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure.savefig(path, format="svg", metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/calibrate", description=__doc__)
    parser.add_argument("--all", action="store_true", help="list every task, and not only the misses")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the tasks into this SVG file")
    args = parser.parse_args()
    print("\n".join(calibration.table()), flush=True)
    if not calibration_tasks.TIMES.exists():
        sys.exit(f"whole tasks are left out: there is no {calibration_tasks.TIMES}")

    tasks = list(calibration_tasks.read_tasks())
    if absent := sorted({task.op for task in tasks if not calibration_tasks.can_run(task)}):
        print(f"{', '.join(absent)} left out: CANNERY_VENDOR has no checkout of ops-nn", file=sys.stderr)
    results = [calibration_tasks.model(task) for task in tasks if task.op not in absent]
    listed = [result for result in results if args.all or abs(result.error()) > TASK_LIMIT]
    for table in (calibration_tasks.summary(results), calibration_tasks.pipes(results)):
        print(f"\n{table}")
    print(f"\n{calibration_tasks.details(listed)}")
    if args.chart:
        draw(results, args.chart)


if __name__ == "__main__":
    main()

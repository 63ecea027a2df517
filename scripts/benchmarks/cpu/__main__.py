"""Times the CPU backend beside its peers and prints a Markdown table. Every timed result is checked.

Each public module of this folder has `ROWS`, which maps a row's name to a function that builds its
`Comparison`, or returns None when the row's data is absent.
"""

import argparse
import dataclasses
import importlib
import json
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path

import torch

from benchmarks.cpu._measure import Comparison, Measurement, WrongResultError, measure

COLUMNS = ("Workload", "cannery", "Error", "Peer", "Its time", "Its error", "Ratio", "Target", "2 threads")


def discover_rows() -> dict[str, Callable[[], Comparison | None]]:
    rows = {}
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith("_"):
            rows.update(importlib.import_module(f"benchmarks.cpu.{module.name}").ROWS)
    return rows


def format_time(nanoseconds: float) -> str:
    for name, scale in (("ms", 1e6), ("us", 1e3)):
        if nanoseconds >= scale:
            return f"{nanoseconds / scale:.3g} {name}"
    return f"{nanoseconds:.3g} ns"


def format_ratio(ratio: float) -> str:
    factor = float(f"{max(ratio, 1 / ratio):.3g}")
    return f"{factor:g}x faster" if ratio >= 1 else f"{factor:g}x slower"


def format_target(result: Measurement) -> str:
    if result.target is None:
        return ""
    target = f"{result.target:g}x" if result.target >= 1 else f"within {1 / result.target:.4g}x"
    return target if result.ratio >= result.target else f"{target}, **missed**"


def format_table(results: list[Measurement]) -> str:
    lines = [COLUMNS, ("---",) * len(COLUMNS)]
    lines += [
        (
            result.row,
            f"{format_time(result.nanoseconds)}/{result.unit}",
            f"{result.error:.2g}",
            result.peer,
            format_time(result.peer_nanoseconds),
            f"{result.peer_error:.2g}",
            format_ratio(result.ratio),
            format_target(result),
            f"{result.two_thread_speedup:.1f}x",
        )
        for result in results
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench-cpu", description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="run only the rows whose name contains one of these")
    parser.add_argument("--seconds", type=float, default=2, help="time to spend on each row (default: 2)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures to FILE")
    args = parser.parse_args()

    rows = discover_rows()
    chosen = [row for row in rows if not args.names or any(name in row for name in args.names)]
    if not chosen:
        parser.error(f"no row matches {args.names}; the rows are {', '.join(rows)}")
    results = []
    for number, row in enumerate(chosen, 1):
        print(f"[{number}/{len(chosen)}] {row}", file=sys.stderr, flush=True)
        if (comparison := rows[row]()) is None:
            print("  skipped: its data is absent", file=sys.stderr)
            continue
        try:
            results.append(measure(row, comparison, args.seconds))
        except WrongResultError as error:
            print(f"wrong result in {error}", file=sys.stderr)
            return 1

    instruction_set = torch.backends.cpu.get_cpu_capability()
    print(f"Measured on one thread, instruction set {instruction_set}.\n\n{format_table(results)}")
    if args.json:
        report = {"instruction_set": instruction_set, "rows": [dataclasses.asdict(each) for each in results]}
        args.json.write_text(json.dumps(report, indent=2) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())

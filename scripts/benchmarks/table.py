"""What the CPU and the NPU benchmark commands share: finding and choosing rows, and printing them."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any


class WrongResultError(Exception):
    pass


def require_within(row: str, error: float, tolerance: float) -> float:
    if not error <= tolerance:
        raise WrongResultError(f"wrong result in {row}: the error is {error:.3g}, more than {tolerance:.3g}")
    return float(error)


def discover_rows(package: str) -> dict[str, Callable[[], Any]]:
    """Each public module has `ROWS`: name -> a function that builds the row, or None for lack of data."""
    rows = {}
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        if not module.name.startswith("_"):
            rows.update(importlib.import_module(f"{package}.{module.name}").ROWS)
    return rows


def make_parser(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=command, description=description)
    parser.add_argument("names", nargs="*", help="run only the rows whose name contains one of these")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures to FILE")
    parser.add_argument("--targets", action="store_true", help="add a column with the speeds that we aim at")
    return parser


def chosen_rows(package: str, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """Builds the rows one at a time, and shows progress."""
    rows = discover_rows(package)
    chosen = [row for row in rows if not names or any(name in row for name in names)]
    if not chosen:
        sys.exit(f"no row matches {names}; the rows are {', '.join(rows)}")
    for number, row in enumerate(chosen, 1):
        print(f"[{number}/{len(chosen)}] {row}", file=sys.stderr, flush=True)
        if (comparison := rows[row]()) is None:
            print("  skipped: its data is absent", file=sys.stderr)
        else:
            yield row, comparison


def figure(value: float) -> str:
    """Three significant digits."""
    return f"{float(f'{value:.3g}'):,.10g}"


def format_microseconds(microseconds: float) -> str:
    for name, scale in (("s", 1e6), ("ms", 1e3), ("us", 1)):
        if microseconds >= scale:
            return f"{figure(microseconds / scale)} {name}"
    return f"{figure(1000 * microseconds)} ns"


def format_ratio(ratio: float) -> str:
    return f"{figure(ratio)}x faster" if ratio >= 1 else f"{figure(1 / ratio)}x slower"


def format_target(ratio: float, target: float | None) -> str:
    if target is None:
        return ""
    return mark_missed(f"{target:g}x" if target >= 1 else f"within {1 / target:.4g}x", ratio >= target)


def mark_missed(target: str, met: bool) -> str:
    return target if met else f"{target} **missed**"


def markdown(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (columns, ["---"] * len(columns), *rows))


def results(columns: Sequence[str], rows: Iterable[Sequence[str]], targets: bool) -> str:
    """In Markdown. The column "Target" is for developers, and is left out unless they ask for it."""
    shown = [index for index, name in enumerate(columns) if targets or name != "Target"]
    header, *lines = ([cells[index] for index in shown] for cells in (columns, *rows))
    return markdown(header, lines)

"""A launch's cycles as a tree of source lines, and as a trace."""

import json
import linecache
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

PIPES = ("S", "V", "MTE2", "MTE3")


class Site(NamedTuple):
    """An AscendC call, reached through one stack of (file, line), innermost first."""

    call: str
    calls: int
    cycles: list[int]
    stack: list[tuple[Path, int]]


def _pipe_totals(sites: Sequence[Site]) -> list[int]:
    return [sum(site.cycles[pipe] for site in sites) for pipe in range(len(PIPES))]


def call_tree(sites: Sequence[Site], cores: int, threshold: float) -> Iterator[str]:
    """Each line with the cycles of all that it calls, as the mean over the cores."""
    least = threshold * max(_pipe_totals(sites))

    def rows(group: Sequence[Site], depth: int) -> Iterator[str]:
        by_line = defaultdict(list)
        for site in group:
            if len(site.stack) > depth:
                by_line[site.stack[-1 - depth]].append(site)
        for (file, line), below in sorted(by_line.items(), key=lambda item: -max(_pipe_totals(item[1]))):
            totals = _pipe_totals(below)
            if max(totals) < least:
                break
            figures = [*totals, sum(site.calls for site in below)]
            source = linecache.getline(str(file), line).strip()[:60]
            yield (
                "".join(f"{figure / cores:10,.0f}" for figure in figures)
                + f"  {' ' * depth}{file.name}:{line}  {source}"
            )
            yield from rows(below, depth + 1)

    yield "".join(f"{title:>10}" for title in (*PIPES, "calls")) + "  a core, by source line"
    yield from rows(sites, 0)


def write_trace(path: Path, events: Sequence[Sequence[int]], sites: Sequence[Site], megahertz: int) -> None:
    """In Chrome's trace format: a process for each core and a thread for each pipe."""
    records: list[dict[str, Any]] = []
    for core in sorted({event[0] for event in events}):
        records.append({"ph": "M", "pid": core + 1, "name": "process_name", "args": {"name": f"core {core}"}})
        records += [
            {"ph": "M", "pid": core + 1, "tid": number + 1, "name": "thread_name", "args": {"name": pipe}}
            for number, pipe in enumerate(PIPES)
        ]
    sources = [{"source": " < ".join(f"{file.name}:{line}" for file, line in site.stack)} for site in sites]
    for core, pipe, site, start, end in events:
        # Whole nanoseconds, so that neighbours never overlap by rounding.
        begin, finish = start * 1000 // megahertz, end * 1000 // megahertz
        place = {
            "ph": "X",
            "pid": core + 1,
            "tid": pipe + 1,
            "ts": begin / 1000,
            "dur": (finish - begin) / 1000,
        }
        records.append(place | {"name": sites[site].call or "start-up", "args": sources[site]})
    path.write_text(json.dumps({"displayTimeUnit": "ns", "traceEvents": records}))

"""What a launch found, and what it cost."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cannery.sim._profile import PIPES, Site, call_tree, write_trace


@dataclass(frozen=True)
class Finding:
    """A broken rule. `file` and `line` are the call's; `str()` adds its callers and any other party."""

    rule: str
    file: Path | None
    line: int | None
    core: int
    remedy: str
    count: int
    text: str

    def __str__(self) -> str:
        return self.text


class KernelError(RuntimeError):
    """A kernel broke a rule of the hardware."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.rule, self.core, self.remedy = finding.rule, finding.core, finding.remedy
        self.file, self.line = finding.file, finding.line


class Launch:
    """One run of a kernel. All times are modelled.

    Attributes:
        cycles: the whole duration, with the cost of launching; `seconds` is the same at the chip's clock.
        core_cycles: for each core in use, when it finished.
        pipe_cycles: for "S", "V", "MTE2" and "MTE3", how long that pipe was busy, summed over the cores.
        code_bytes: an estimate of the device code that ran; `fetch_cycles` is the cores' summed wait for it.
        calls: how many AscendC calls all cores made.
        findings: the broken rules, if the launch collected them.
        completed: False if a finding was of a kind that the kernel cannot go on from.
        outputs: after `Project.launch`, the operator's outputs in the OpDef's order.
    """

    def __init__(
        self,
        entry: str,
        soc: str,
        blocks: int,
        tiling_key: int,
        report: dict[str, Any],
        halted: bool,
        source_file: Callable[[str], Path],
    ) -> None:
        source_file = functools.cache(source_file)
        self.entry, self.soc, self.blocks, self.tiling_key = entry, soc, blocks, tiling_key
        self.cycles: int = report["cycles"]
        self.seconds: float = self.cycles / report["megahertz"] * 1e-6
        self.core_cycles: list[int] = report["core_cycles"]
        self.pipe_cycles: dict[str, int] = dict(zip(PIPES, report["busy"], strict=True))
        self.calls: int = report["calls"]
        self.code_bytes: int = report["code_bytes"]
        self.fetch_cycles: int = report["fetch_cycles"]
        self.completed = not halted
        self.outputs: list[Any] = []
        self.findings = [_finding(found, source_file) for found in report["findings"]]
        self._megahertz: int = report["megahertz"]
        self._events: list[tuple[int, ...]] = report["events"]
        self._sites = [
            Site(
                site["call"],
                site["count"],
                site["cycles"],
                [(source_file(name), line) for name, line in site["stack"]],
            )
            for site in report["sites"]
        ]

    def __repr__(self) -> str:
        return (
            f"<Launch of {self.entry} on {self.blocks} blocks of {self.soc}: {self.cycles} modelled cycles>"
        )

    def summary(self, threshold: float = 0.01) -> str:
        """Cycles by pipe and, after `profile=True`, by source line down to that share of the busiest."""
        cores, slowest = len(self.core_cycles), max(self.core_cycles)
        busy = ", ".join(
            f"{pipe} {cycles / cores / max(slowest, 1):.0%}" for pipe, cycles in self.pipe_cycles.items()
        )
        fetching = self.fetch_cycles / cores / max(slowest, 1)
        lines = [
            f"{self.entry} on {self.soc}, {self.blocks} blocks: "
            f"{self.cycles:,} modelled cycles ({self.seconds * 1e6:,.1f} us)",
            f"launch {self.cycles - slowest:,}, slowest core {slowest:,}, "
            f"fastest {min(self.core_cycles):,}; busy: {busy}; "
            f"waiting for {self.code_bytes / 1024:.0f} KiB of code {fetching:.0%}",
        ]
        return "\n".join(lines + (["", *call_tree(self._sites, cores, threshold)] if self._sites else []))

    def save_timeline(self, path: str | os.PathLike[str]) -> None:
        """Writes every instruction as a trace that ui.perfetto.dev opens."""
        if not self._events:
            raise ValueError("there is no timeline: launch with timeline=True")
        write_trace(Path(path), self._events, self._sites, self._megahertz)


def skipped_launch(entry: str, soc: str) -> Launch:
    """For a call whose kernel does not run."""
    report: dict[str, Any] = {"megahertz": 1, "core_cycles": [0], "busy": [0] * len(PIPES)}
    report |= dict.fromkeys(("cycles", "calls", "code_bytes", "fetch_cycles"), 0)
    report |= {"findings": [], "events": [], "sites": []}
    return Launch(entry, soc, 0, 0, report, False, Path)


def _finding(found: dict[str, Any], source_file: Callable[[str], Path]) -> Finding:
    name, line = found["stack"][0] if found["stack"] else (None, None)
    file = source_file(name) if name else None
    return Finding(found["rule"], file, line, found["core"], found["remedy"], found["count"], found["text"])

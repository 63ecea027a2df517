"""Compiles every kernel and host file below some paths, and says which are fine."""

import argparse
import io
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cannery._cli._build_options import add_build_options, defines_of
from cannery.sim._project import diagnosis
from cannery.sim._project.check import Checker

_OUTCOMES = (
    diagnosis.FINE.outcome,
    diagnosis.WRONG,
    diagnosis.NOT_CHECKED,
    diagnosis.NOT_SIMULATED,
    diagnosis.NOT_VECTOR,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a project, a part of one, or a file"
    )
    add_build_options(parser, None, "by default, the first that each file and its OpDef allow")
    parser.add_argument("--only", choices=("kernel", "host"), help="check one kind of file")
    parser.add_argument("-v", "--verbose", action="store_true", help="show all of the compiler's messages")
    parser.add_argument(
        "-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="files at a time"
    )


def run(args: argparse.Namespace) -> int:
    if args.jobs < 1:
        raise ValueError(f"--jobs must be 1 or more, got {args.jobs}")
    paths, include_dirs = (
        [path.resolve(strict=True) for path in some] for some in (args.paths, args.include)
    )
    jobs = [
        job
        for job in Checker(paths, args.soc, defines_of(args), include_dirs).jobs
        if args.only in (None, job.kind)
    ]
    if not jobs:
        raise ValueError(
            f"there is no {args.only or 'kernel or host'} file in {', '.join(map(str, args.paths))}"
        )

    # A path, or a line that the compiler quotes, may be in another encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    totals: dict[str, Counter[str]] = {kind: Counter() for kind in ("kernel", "host")}
    pool = ThreadPoolExecutor(args.jobs)
    try:
        verdicts = pool.map(lambda job: job.run(), jobs)
        for done, (job, verdict) in enumerate(zip(jobs, verdicts, strict=True), 1):
            totals[job.kind][verdict.outcome] += 1
            shown = job.path.relative_to(Path.cwd()) if job.path.is_relative_to(Path.cwd()) else job.path
            said = ": ".join(filter(None, (verdict.outcome, verdict.reason)))
            print(f"[{done}/{len(jobs)}] {shown}: {said}", flush=True)
            if args.verbose:
                sys.stdout.write(verdict.messages)
    finally:
        pool.shutdown(cancel_futures=True)
    for kind, counts in totals.items():
        if counts:
            parts = ", ".join(f"{counts[outcome]} {outcome}" for outcome in _OUTCOMES if counts[outcome])
            print(f"{counts.total()} {kind} file{'s' * (counts.total() > 1)}: {parts}")
    return 1 if any(counts[diagnosis.WRONG] for counts in totals.values()) else 0

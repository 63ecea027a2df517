"""Builds and runs a single-file AscendC program, with its kernels on the simulator."""

import argparse
import ctypes
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from cannery._chips import CHIPS
from cannery._cli._build_options import add_build_options, defines_of
from cannery.sim import CompileError, Launch
from cannery.sim._project.program import Program


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.asc")
    add_build_options(parser, next(iter(CHIPS)), "%(default)s by default")
    add = parser.add_argument
    add("--no-auto-sync", action="store_true", help="as the compiler's --cce-auto-sync=off")
    add("--collect", action="store_true", help="go on after a broken rule, and fail at the end")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="RULE[@FILE:LINE]",
        help="a known finding to pass over",
    )
    add("--timeout", type=float, metavar="SECONDS", help="for each launch")
    add("--profile", action="store_true", help="show the modelled cycles of each launch")
    add("arguments", nargs="*", metavar="-- ARGS", help="for the program's main")


def run(args: argparse.Namespace) -> int:
    def launch_and_report(launch: Callable[..., Launch]) -> Launch:
        _flush_program()
        done = launch(collect=args.collect, allow=args.allow, timeout=args.timeout, profile=args.profile)
        if done.findings:
            program.fail_at_exit()
        for text in [*done.findings, *([done.summary()] if args.profile else [])]:
            print(text, file=sys.stderr, flush=True)
        sys.stdout.flush()
        return done

    def on_launch(launch: Callable[..., Launch]) -> Launch:
        try:
            return launch_and_report(launch)
        except Exception as error:
            # ctypes would drop the exception, and the program would go on without the launch.
            try:
                print(f"cannery run: {error}", file=sys.stderr, flush=True)
                sys.stdout.flush()
            finally:
                os._exit(1)

    source, *include_dirs = (path.resolve(strict=True) for path in (args.file, *args.include))
    try:
        program = Program(source, args.soc, defines_of(args), include_dirs, not args.no_auto_sync)
    except CompileError as error:
        print(error, file=sys.stderr)
        return 1
    # Python cannot interrupt the program's own code.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    status = program.run(args.arguments, on_launch)
    _flush_program()
    return status


def _flush_program() -> None:
    ctypes.CDLL(None).fflush(None)

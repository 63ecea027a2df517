"""Runs g++, or the compiler that CXX names, with the options that make a kernel's code watchable."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from cannery.sim import _lint, _unsimulated

# Frame pointers and line tables give each call its source line.
_CODE = (
    "-std=c++17 -gdwarf-4 -fPIC -fvisibility=hidden -fno-omit-frame-pointer -fno-stack-protector"
    " -ffunction-sections -fdata-sections -fno-working-directory"
)
_LANGUAGE = (
    "-fno-builtin -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-delete-null-pointer-checks"
    " -Werror=narrowing -Wno-attributes -U_FORTIFY_SOURCE"
)
# The hooks count basic blocks for the model, and show the checks every pointer and integer division.
# The kernel marks the bytes around its local variables in the shadow that machine/fiber.cpp maps.
_INSTRUMENTATION = (
    "-fsanitize-coverage=trace-pc -fsanitize=kernel-address,integer-divide-by-zero,bounds,return"
    " --param=asan-instrumentation-with-call-threshold=0 --param=asan-stack=1 --param=asan-globals=0"
    " -fasan-shadow-offset=0x7fff8000"
)
FLAGS = [*f"{_CODE} {_LANGUAGE} {_INSTRUMENTATION}".split(), *_lint.WARNINGS]

# The model counts the instructions that -O1 leaves. The passes after that only make compiling slower.
_LATE_PASSES = (
    "ivopts tree-slsr dce dse forward-propagate cprop-registers if-conversion if-conversion2 shrink-wrap"
    " move-loop-invariants compare-elim combine-stack-adjustments split-wide-types reorder-blocks"
    " branch-count-reg var-tracking"
)
OPTIMISED = ["-O1", "-g1", "--param=ggc-min-heapsize=500000", "-fira-region=one"]
OPTIMISED += [f"-fno-{name}" for name in _LATE_PASSES.split()]
DEBUG = ["-O0", "-g2"]
# With -flto, g++ stops soon after it has written its dump.
WITHOUT_CODE = ["-O0", "-g0", "-flto"]

_HOOKS = [
    *(f"__asan_{access}{size}_noabort" for access in ("load", "store") for size in (1, 2, 4, 8, 16, "N")),
    *(f"__ubsan_handle_{fault}" for fault in ("divrem_overflow", "out_of_bounds", "missing_return")),
    *("__asan_handle_no_return", "__sanitizer_cov_trace_pc", *_lint.C_FUNCTIONS),
]
# With no C or C++ library to link to, malloc and libm are refused. Host code is dropped first. Its lines
# stay in the tables at address 0, so the kernel's code starts well away from there.
LINK_FLAGS = [
    *("-shared", "-nostdlib", "-Wl,--no-undefined,--gc-sections,-z,now,-Ttext=0x1000000"),
    *(f"-Wl,--wrap={hook}" for hook in _HOOKS),
]

# A header that has lost its include guard may otherwise give errors without end.
_GIVE_UP = "-fmax-errors=50"
# Failures that say nothing about the source.
_STOPPED = re.compile(
    r"^\S+: fatal error: (?:(?:Killed|Terminated|Interrupt) signal|.*No space left on device).*"
    r"|^\S+: out of memory.*|^virtual memory exhausted.*",
    re.MULTILINE,
)


class CompileError(RuntimeError):
    """The kernel is not valid C++, or uses what the chip or its compiler lacks."""


def command() -> list[str]:
    return shlex.split(os.environ.get("CXX") or "g++")


def macro_options(defines: Mapping[str, object]) -> list[str]:
    return [f"-D{name}" if value is None else f"-D{name}={value}" for name, value in defines.items()]


def identity() -> list[object] | None:
    """Changes when the compiler does. None if it is not installed."""
    words = command()
    if not shutil.which(words[0]):
        return None
    programs = [Path(program).stat() for word in words if (program := shutil.which(word))]
    return [*words, *((program.st_size, program.st_mtime_ns) for program in programs)]


def run(*arguments: str | Path, folder: Path) -> str:
    """Returns the warnings. Temporary files go to `folder`."""
    environment = os.environ | {"LC_ALL": "C", "TMPDIR": str(folder)}
    try:
        done = subprocess.run(
            [*command(), _GIVE_UP, *arguments], env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
    except FileNotFoundError:
        missing = command()[0]
        raise FileNotFoundError(
            f"the simulator compiles kernels with {missing}; install it or set CXX"
        ) from None
    messages = os.fsdecode(done.stderr)
    if done.returncode < 0:
        raise ChildProcessError(f"the compiler was stopped by signal {-done.returncode}")
    if done.returncode and (stopped := _STOPPED.search(messages)):
        raise ChildProcessError(f"the compiler could not finish: {stopped[0]}")
    if done.returncode:
        raise CompileError(_unsimulated.explained(messages))
    return messages

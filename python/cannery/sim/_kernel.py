"""Compiling and launching a kernel."""

import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from cannery._chips import CHIPS, PARTS
from cannery._options import checked_integer, require_choice
from cannery.sim import _library
from cannery.sim._arguments import Reachable, buffer_of, owners_of
from cannery.sim._launch import KernelError, Launch
from cannery.sim._toolchain import Binary, Recipe, build

_ARITHMETIC = ("nominal", "perturbed", "ulp_up", "ulp_down")


class Kernel:
    """One `__global__` function, compiled for one chip by `compile`."""

    def __init__(self, binary: Binary, entry: str, soc: str, auto_sync: bool = True) -> None:
        self.entry = entry
        self.soc = soc
        self._binary = binary
        self._auto_sync = auto_sync
        self._handle = _library.load(binary.path, entry)

    def launch(
        self,
        *args: Any,
        blocks: int = 1,
        tiling_key: int = 0,
        collect: bool = False,
        arithmetic: str = "nominal",
        profile: bool = False,
        timeline: bool = False,
        scale: Mapping[str, float] | None = None,
        barrier_always: bool = False,
        progress: Callable[[int, int], None] | None = None,
        allow: Iterable[str] = (),
        timeout: float | None = None,
        part: str | None = None,
    ) -> Launch:
        """Runs the kernel on `args`: for each GM_ADDR, a contiguous CPU tensor or array, bytes or None.

        A parameter that is passed by value takes a number, or its bytes.

        Args:
            collect: list broken rules in `Launch.findings` instead of raising `KernelError` at the first.
            arithmetic: "perturbed", "ulp_up" and "ulp_down" put Div and Sqrt one ulp off, and swap
                fused and split multiply-add.
            profile: keep the cycles of each source line, for `Launch.summary`.
            timeline: keep every instruction, for `Launch.save_timeline`.
            scale: factors on groups of the model's constants, such as `{"scalar": 2}`.
            barrier_always: time a barrier between any two vector instructions, even without automatic sync.
            progress: called now and then with the finished and the total number of blocks.
            allow: known findings to pass over, each as "rule" or "rule@file:line".
            timeout: the seconds after which the launch ends with the finding "timeout".
            part: time the launch with the cores and clock of this part of the chip, such as "Ascend910B4".
        """
        if isinstance(allow, str):
            raise TypeError(f"allow must be a list of findings, got the single string {allow!r}")
        if timeout is not None and not (isinstance(timeout, numbers.Real) and timeout > 0):
            raise ValueError(f"timeout must be a positive number of seconds or None, got {timeout!r}")
        blocks = _checked_within("blocks", blocks, 1, 2**16 - 1)
        tiling_key = _checked_within("tiling_key", tiling_key, 0, 2**64 - 1)
        require_choice("arithmetic", arithmetic, _ARITHMETIC)
        chip = part or CHIPS[self.soc].part
        require_choice("part", chip, tuple(name for name, facts in PARTS.items() if facts.soc == self.soc))
        factors = " ".join(f"{group}={factor}" for group, factor in (scale or {}).items())
        switches = map(bool, (collect, profile, timeline, barrier_always))
        options = _library.Options(
            chip.encode(), blocks, tiling_key, _ARITHMETIC.index(arithmetic), *switches, factors.encode()
        )
        options.manual_sync, options.timeout = not self._auto_sync, timeout or 0
        options.allow = os.fsencode("\n".join(allow))
        reachable = [arg.memory for arg in args if isinstance(arg, Reachable)]
        options.reachable = len(reachable)
        owners = owners_of(self._handle, [arg for arg in args if not isinstance(arg, Reachable)])
        buffers = [buffer_of(position, owner) for position, owner in enumerate([*owners, *reachable])]
        report, halted = _library.run(self._handle, buffers, options, progress)
        launch = Launch(self.entry, self.soc, blocks, tiling_key, report, halted, self._binary.source_file)
        if halted and (not collect or launch.findings[-1].rule == "timeout"):
            raise KernelError(launch.findings[-1])
        return launch


def compile(
    path: str | os.PathLike[str],
    entry: str | None = None,
    *,
    soc: str = "ascend910b",
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    auto_sync: bool = True,
    debug: bool = False,
) -> Kernel:
    """Compiles the AscendC file `path` for `soc`, or finds it in the cache, and loads its kernel `entry`.

    Args:
        entry: the `__global__` function, with its arguments if it is a template: "k<half, 3>". It may be
            left out if the file has one kernel, or one of its own name.
        defines: macros and their values. None defines a macro as -D does without a value.
        auto_sync: False is the compiler's `--cce-auto-sync=off`.
        debug: compile without optimising and with local variables, for gdb.
    """
    folders = checked_build_options(soc, defines, include_dirs)
    source, instances = Path(path).resolve(strict=True), [entry] if entry and "<" in entry else []
    binary = build(Recipe(source, soc, defines or {}, folders, instances, debug=bool(debug)))
    return Kernel(binary, _chosen_entry(binary, entry, source), soc, bool(auto_sync))


def checked_build_options(
    soc: str, defines: Mapping[str, object] | None, include_dirs: Iterable[str | os.PathLike[str]]
) -> list[Path]:
    """Returns the folders."""
    require_choice("soc", soc, tuple(CHIPS))
    if not isinstance(defines, Mapping | None):
        raise TypeError(f"defines must map macro names to values, got {type(defines).__name__}")
    if isinstance(include_dirs, str | os.PathLike):
        raise TypeError(f"include_dirs must be a list of folders, got the single path {include_dirs!r}")
    return [Path(folder).resolve(strict=True) for folder in include_dirs]


def _chosen_entry(binary: Binary, entry: str | None, source: Path) -> str:
    wanted = source.stem if entry is None else entry
    matches = [name for name in binary.entries if wanted in (name, name.rpartition("::")[2])]
    if wanted in matches or len(matches) == 1:
        return wanted if wanted in matches else matches[0]
    if entry is None and len(binary.entries) == 1:
        return binary.entries[0]
    names = [*binary.entries, *(f"{name}<...>" for name in binary.templates)]
    if not names:
        raise ValueError(f"{source} has no __global__ function")
    known = ", ".join(map(repr, names))
    raise ValueError(f"entry, a __global__ function of {source}, must be one of {known}, got {entry!r}")


def _checked_within(name: str, value: object, low: int, high: int) -> int:
    number = checked_integer(name, value)
    if not low <= number <= high:
        raise ValueError(f"{name} must be {low} to {high}, got {number}")
    return number

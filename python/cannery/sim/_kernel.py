"""Compiling and launching a kernel."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from cannery._chips import CHIPS
from cannery._options import checked_integer, require_choice
from cannery.sim import _library
from cannery.sim._launch import KernelError, Launch
from cannery.sim._toolchain import Binary, build

_ARITHMETIC = ("nominal", "perturbed", "ulp_up", "ulp_down")


class Kernel:
    """One `__global__` function, compiled for one chip by `compile`."""

    def __init__(self, binary: Binary, entry: str, soc: str) -> None:
        self.entry = entry
        self.soc = soc
        self._binary = binary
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
    ) -> Launch:
        """Runs the kernel on `args`: for each GM_ADDR, a contiguous CPU tensor or array, bytes or None.

        Args:
            collect: list broken rules in `Launch.findings` instead of raising `KernelError` at the first.
            arithmetic: "perturbed", "ulp_up" and "ulp_down" put Div and Sqrt one ulp off, and swap
                fused and split multiply-add.
            profile: keep the cycles of each source line, for `Launch.summary`.
            timeline: keep every instruction, for `Launch.save_timeline`.
            scale: factors on groups of the model's constants, such as `{"scalar": 2}`.
            barrier_always: model a compiler that puts a barrier between any two vector instructions.
            progress: called now and then with the finished and the total number of blocks.
        """
        blocks = _checked_within("blocks", blocks, 1, 2**16 - 1)
        tiling_key = _checked_within("tiling_key", tiling_key, 0, 2**64 - 1)
        require_choice("arithmetic", arithmetic, _ARITHMETIC)
        factors = " ".join(f"{group}={factor}" for group, factor in (scale or {}).items())
        switches = map(bool, (collect, profile, timeline, barrier_always))
        options = _library.Options(
            self.soc.encode(), blocks, tiling_key, _ARITHMETIC.index(arithmetic), *switches, factors.encode()
        )
        # The kernel gets a copy of bytes, which must not change.
        owners = [bytearray(arg) if isinstance(arg, bytes) else arg for arg in args]
        buffers = [_buffer(position, owner) for position, owner in enumerate(owners)]
        report, halted = _library.run(self._handle, buffers, options, progress)
        launch = Launch(self.entry, self.soc, blocks, tiling_key, report, halted, self._binary.source_file)
        if halted and not collect:
            raise KernelError(launch.findings[-1])
        return launch


def compile(
    path: str | os.PathLike[str],
    entry: str,
    *,
    soc: str = "ascend910b",
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
) -> Kernel:
    """Compiles the AscendC file `path` for `soc`, or finds it in the cache, and loads its kernel `entry`."""
    require_choice("soc", soc, tuple(CHIPS))
    if not isinstance(defines, Mapping | None):
        raise TypeError(f"defines must map macro names to values, got {type(defines).__name__}")
    if isinstance(include_dirs, str | os.PathLike):
        raise TypeError(f"include_dirs must be a list of folders, got the single path {include_dirs!r}")
    folders = [Path(folder).resolve(strict=True) for folder in include_dirs]
    binary = build(Path(path).resolve(strict=True), soc, defines or {}, folders)
    require_choice(f"entry, a __global__ function of {path},", entry, tuple(binary.entries))
    return Kernel(binary, entry, soc)


def _checked_within(name: str, value: object, low: int, high: int) -> int:
    number = checked_integer(name, value)
    if not low <= number <= high:
        raise ValueError(f"{name} must be {low} to {high}, got {number}")
    return number


def _buffer(position: int, argument: Any) -> _library.Buffer:
    if argument is None:
        return _library.Buffer(None, 0)
    torch = sys.modules.get("torch")
    if torch and isinstance(argument, torch.Tensor):
        if argument.device.type != "cpu" or not argument.is_contiguous():
            got = f"strides {argument.stride()} on {argument.device}"
            raise ValueError(f"argument {position} must be contiguous and on the CPU, got {got}")
        return _library.Buffer(argument.data_ptr(), argument.nbytes)
    try:
        view = memoryview(argument)
    except TypeError:
        got = type(argument).__name__
        raise TypeError(f"argument {position} must be a tensor, an array, bytes or None, got {got}") from None
    if view.readonly or not view.c_contiguous:
        raise ValueError(
            f"argument {position} must be contiguous and writable, got a read-only or strided array"
        )
    return _library.Buffer(ctypes.addressof((ctypes.c_char * view.nbytes).from_buffer(view)), view.nbytes)

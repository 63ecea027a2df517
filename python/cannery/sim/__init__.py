"""Checks and profiles AscendC vector kernels without CANN or an NPU."""

from cannery.sim._kernel import Kernel, compile
from cannery.sim._launch import Finding, KernelError, Launch
from cannery.sim._toolchain import CompileError

__all__ = ["CompileError", "Finding", "Kernel", "KernelError", "Launch", "compile"]

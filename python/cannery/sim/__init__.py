"""Checks and profiles AscendC vector kernels without CANN or an NPU."""

from cannery.sim._compiler import CompileError
from cannery.sim._kernel import Kernel, compile
from cannery.sim._launch import Finding, KernelError, Launch
from cannery.sim._project.project import Project, load

__all__ = ["CompileError", "Finding", "Kernel", "KernelError", "Launch", "Project", "compile", "load"]

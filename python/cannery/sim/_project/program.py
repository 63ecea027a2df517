"""`cannery run`: a single-file program with its own `main`, ACL calls and <<<>>> launches.

As CANN's compiler does, this compiles the file twice. The host's version runs in this process, on the virtual
NPU's runtime. Each kernel that it launches is compiled for the simulator when its turn comes.
"""

import ctypes
import dataclasses
import functools
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cannery._paths import BUILT
from cannery.sim import _cache, _compiler, _library, _toolchain
from cannery.sim._arguments import Reachable
from cannery.sim._compiler import CompileError
from cannery.sim._device_source import LAUNCH
from cannery.sim._kernel import Kernel
from cannery.sim._launch import Launch
from cannery.sim._project.host_library import toolkit_digest
from cannery.sim._project.kernel_recipe import WITH_HOST_CODE, plain_recipe
from cannery.sim._project.source_tree import SourceTree

_RUNTIME = BUILT / "lib" / "libcannery_program.so"
_ACL = BUILT / "virtual_npu" / "runtime" / "libascendcl.so"
_LAUNCH_HEADER = BUILT / "framework" / "program" / "include" / "kernel_launch.h"
_FLAGS = ("-std=gnu++17", "-w", "-fPIC", "-fpermissive")
_VALUE, _POINTER = 0, 1


class _Span(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_uint64), ("data", ctypes.c_void_p), ("bytes", ctypes.c_uint64))


_Runner = ctypes.CFUNCTYPE(
    ctypes.c_double, ctypes.c_char_p, ctypes.c_uint32, ctypes.POINTER(_Span), ctypes.c_uint64
)


class Program:
    def __init__(
        self,
        source: Path,
        soc: str,
        defines: Mapping[str, object],
        include_dirs: Sequence[Path],
        auto_sync: bool,
    ) -> None:
        tree = SourceTree(source.parent, include_dirs)
        self._recipe = plain_recipe(tree, source, soc, {**WITH_HOST_CODE, **defines})
        self._auto_sync = auto_sync
        self._kernel = functools.cache(self._compile_kernel)
        digest = _cache.digest(
            toolkit_digest(), self._recipe.macros(), tree.includes(source).digest, _RUNTIME
        )
        self._library = _cache.host_file(f"{source.stem}-{digest}.so", self._compile_host)

    def run(self, arguments: Sequence[str], on_launch: Callable[[Callable[..., Launch]], Launch]) -> int:
        """Returns what `main` does. `on_launch` gets a function that takes options and makes the launch.

        No exception can pass through the program, so `on_launch` must return or end the process.
        """

        def run_kernel(signature: bytes, blocks: int, spans: Any, count: int) -> float:
            entry = signature.decode().partition("kKernel = ")[2].removesuffix("]")
            values = list(map(_argument, spans[:count]))
            return on_launch(
                lambda **options: self._kernel(entry).launch(*values, blocks=blocks, **options)
            ).seconds

        os.environ["CANNERY_VIRTUAL_NPU"] = self._recipe.soc
        runner = _Runner(run_kernel)
        ctypes.CDLL(str(_RUNTIME)).cannery_program_set_runner(runner)
        program = ctypes.CDLL(str(self._library))
        if not hasattr(program, "main"):
            raise ValueError(
                f"{self._recipe.source} has no main; cannery.sim.compile runs a kernel by itself"
            )
        words = [bytes(self._recipe.source), *map(os.fsencode, arguments)]
        sys.stdout.flush()
        return int(program.main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words)))

    @staticmethod
    def fail_at_exit() -> None:
        """From now on, the process exits with 1 in place of 0, even if the program calls `exit` itself."""
        ctypes.CDLL(str(_RUNTIME)).cannery_program_fail_at_exit()

    def _compile_kernel(self, entry: str) -> Kernel:
        recipe = dataclasses.replace(self._recipe, instances=[entry] if "<" in entry else [])
        return Kernel(_toolchain.build(recipe), entry, recipe.soc, self._auto_sync)

    def _compile_host(self, library: Path) -> None:
        recipe, scratch = self._recipe, library.parent
        text = scratch / "program.ii"
        folders = [f"-I{folder}" for folder in recipe.folders.values()]
        headers = ["-include", str(_LAUNCH_HEADER), "-include", "kernel_operator.h"]
        _compiler.run(
            *_FLAGS,
            *recipe.macros(),
            *folders,
            *headers,
            "-E",
            "-xc++",
            recipe.source,
            "-o",
            text,
            folder=scratch,
        )
        text.write_bytes(os.fsencode(_with_launchers(os.fsdecode(text.read_bytes()))))
        libraries = (_RUNTIME, _ACL, _library.LIBRARY)
        paths = [f"-Wl,-rpath,{folder}" for folder in dict.fromkeys(each.parent for each in libraries)]
        linking = ("-shared", "-Wl,--no-undefined,-Bsymbolic", *paths, "-pthread")
        _compiler.run(*_FLAGS, *linking, text, *libraries, "-o", library, folder=scratch)


def _with_launchers(text: str) -> str:
    """Turns each `kernel<<<...>>>` into the call that kernel_launch.h describes."""
    pieces, done = [], 0
    for launch in LAUNCH.finditer(text):
        if launch[1]:
            start = _callee_start(text, launch.start())
            callee = text[start : launch.start()]
            pieces += [text[done:start], f"::cannery::program::Launcher<{callee}>({launch[1][3:-3]})"]
            done = launch.end()
    return "".join([*pieces, text[done:]])


def _callee_start(text: str, end: int) -> int:
    start = max(text.rfind(letter, 0, end) for letter in ";{}") + 1
    # The statement is read backwards: past the template arguments, and then over the name.
    backwards, skipped, angles, parentheses = text[start:end].rstrip()[::-1], 0, 0, 0
    for letter in backwards:
        if not angles and letter != ">":
            break
        parentheses += (letter == ")") - (letter == "(")
        if not parentheses:  # Within them, < and > compare.
            angles += (letter == ">") - (letter == "<")
        skipped += 1
    if not (name := re.match(r"\s*\w+(?:::\w+)*(?:::)?", backwards[skipped:])):
        raise CompileError(f"error: no kernel's name stands before <<< in {text[start:end].strip()!r}")
    return start + len(backwards) - skipped - name.end()


def _argument(span: _Span) -> Any:
    if span.kind == _VALUE:
        return ctypes.string_at(span.data, span.bytes)
    memory = (ctypes.c_char * span.bytes).from_address(span.data) if span.data else None
    return memory if span.kind == _POINTER else Reachable(memory)

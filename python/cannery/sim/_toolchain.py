"""Turns a kernel's source into a shared object with g++, once for each content."""

import hashlib
import platform
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cannery._chips import CHIPS
from cannery._runtime.paths import BUILT, cache_dir
from cannery.sim import _lint
from cannery.sim._library import LIBRARY

COMPILER = "g++"

# Frame pointers and line tables give each call its source line.
_CODE = "-std=c++17 -O1 -g1 -fPIC -fvisibility=hidden -fno-omit-frame-pointer -fno-stack-protector"
_LANGUAGE = "-fno-exceptions -fno-rtti -fno-builtin -fno-strict-aliasing -ffp-contract=off"
_REFUSALS = "-Werror=narrowing -Werror=double-promotion -Werror=vla -Werror=frame-larger-than=32768"
# The hooks count basic blocks for the model, and show the checks every pointer and integer division.
_INSTRUMENTATION = (
    "-fsanitize-coverage=trace-pc -fsanitize=kernel-address,integer-divide-by-zero,bounds,return"
    " --param=asan-instrumentation-with-call-threshold=0 --param=asan-stack=0 --param=asan-globals=0"
)
FLAGS = f"{_CODE} {_LANGUAGE} {_REFUSALS} {_INSTRUMENTATION}".split()

_HOOKS = [
    *(f"__asan_{access}{size}_noabort" for access in ("load", "store") for size in (1, 2, 4, 8, 16, "N")),
    *(f"__ubsan_handle_{fault}" for fault in ("divrem_overflow", "out_of_bounds", "missing_return")),
    *("__asan_handle_no_return", "__sanitizer_cov_trace_pc", "memcpy", "memset"),
]
# With no C or C++ library to link to, malloc, printf and libm are refused.
LINK_FLAGS = ["-shared", "-nostdlib", "-Wl,--no-undefined", *(f"-Wl,--wrap={hook}" for hook in _HOOKS)]

# What ascendc/language.h makes of __global__.
_KERNEL = re.compile(r"__attribute__\(\(used, noinline\)\)[^;{]*?\bvoid\s+(\w+)\s*\(")


class CompileError(RuntimeError):
    """The kernel is not valid C++, or uses what the chip or its compiler lacks."""


@dataclass(frozen=True)
class Binary:
    path: Path
    entries: list[str]
    # The binary names its sources below these aliases, so that it serves every copy of them.
    folders: dict[str, Path]

    def source_file(self, name: str) -> Path:
        for alias, folder in self.folders.items():
            if name.startswith(f"{alias}/"):
                return (folder / name.removeprefix(f"{alias}/")).resolve()
        return (self.folders["/kernel"] / name).resolve()


def _compiler(*arguments: str | Path, source: str | None = None) -> str:
    try:
        done = subprocess.run(
            [COMPILER, *arguments], input=source, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise FileNotFoundError(f"the simulator compiles kernels with {COMPILER}; install it") from None
    if done.returncode:
        raise CompileError(done.stderr)
    return done.stdout


def _translation_unit(source: Path, entries: Sequence[str]) -> str:
    exports = "".join(f"CANNERY_SIM_EXPORT({entry})\n" for entry in entries)
    return f'#include "{source}"\n#include "ascendc/entry.h"\n{exports}'


def build(source: Path, soc: str, defines: Mapping[str, object], include_dirs: Sequence[Path]) -> Binary:
    folders = {f"/include-{number}": folder for number, folder in enumerate(include_dirs)}
    folders |= {"/kernel": source.parent, "/cannery-sim": BUILT.resolve() / "include"}
    # Of two folders that hold a file, the inner one names it; g++ tries the last prefix map first.
    by_depth = sorted(folders.items(), key=lambda item: len(item[1].parts))
    macros = {"__NPU_ARCH__": CHIPS[soc].architecture, "__CCE_AICORE__": CHIPS[soc].core_version, **defines}
    options = [
        *FLAGS,
        *(f"-D{name}" if value is None else f"-D{name}={value}" for name, value in macros.items()),
        *(f"-I{folder}" for folder in folders.values()),
        *(f"-ffile-prefix-map={folder}={alias}" for alias, folder in by_depth),
        *("-fno-working-directory", "-xc++"),
    ]

    text = preprocessed = _compiler(*options, "-E", "-", source=_translation_unit(source, []))
    entries = list(dict.fromkeys(_KERNEL.findall(text)))
    for alias, folder in reversed(by_depth):
        text = text.replace(f'"{folder}/', f'"{alias}/')
    recipe = [
        platform.machine(),
        COMPILER,
        *FLAGS,
        *LINK_FLAGS,
        *entries,
        Path(_lint.__file__).read_text(),
        text,
    ]
    key = hashlib.sha256("\n".join(recipe).encode()).hexdigest()
    path = cache_dir() / "kernels" / f"{source.stem}-{key[:24]}.so"

    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            code, linked = Path(scratch, "kernel.o"), Path(scratch, "kernel.so")
            dump = Path(scratch, "kernel.ssa")
            dump.touch()
            unit = _translation_unit(source, entries)
            _compiler(*options, f"{_lint.DUMP_FLAG}={dump}", "-c", "-", "-o", code, source=unit)
            if faults := dict.fromkeys(_lint.faults(dump.read_text(), preprocessed, folders["/cannery-sim"])):
                raise CompileError("\n".join(faults))
            _compiler(*LINK_FLAGS, code, LIBRARY, "-lgcc", "-o", linked)
            # Other processes see the whole file or none.
            linked.replace(path)
    return Binary(path, entries, folders)

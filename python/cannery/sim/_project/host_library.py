"""Builds an operator's host code into a library for the planner."""

import functools
import platform
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from cannery.sim import _cache, _compiler
from cannery.sim._compiler import CompileError
from cannery.sim._project.source_tree import HOST_HEADERS, KERNEL_HEADERS, SourceTree

# The sanitizer turns the usual crashes of tiling code into messages: see host_faults.cpp.
FLAGS = (
    "-std=gnu++17",
    "-w",
    "-fPIC",
    "-fvisibility=hidden",
    "-fsanitize=integer-divide-by-zero,null,return",
)
_HOOKS = ("divrem_overflow", "type_mismatch_v1", "missing_return")
_FAULTS = HOST_HEADERS[0].parent / "host_faults.cpp"
SEARCH_PATH = (*(f"-I{folder}" for folder in HOST_HEADERS), f"-idirafter{KERNEL_HEADERS}")


@functools.cache
def toolkit_digest() -> str:
    """Changes with the compiler, with any of our headers, and with this folder's code."""
    headers = [path for folder in (*HOST_HEADERS, KERNEL_HEADERS) for path in folder.rglob("*.*")]
    files = sorted([*headers, _FAULTS, *Path(__file__).parents[1].rglob("*.py")])
    return _cache.digest(platform.machine(), _compiler.identity(), list(map(_cache.file_digest, files)))


@functools.cache
def _host_digest() -> str:
    """Like toolkit_digest, for what host code depends on."""
    folders = (*HOST_HEADERS, KERNEL_HEADERS / "ascendc" / "host_api", KERNEL_HEADERS / "kernel_tiling")
    files = sorted([*(path for folder in folders for path in folder.rglob("*.h")), _FAULTS])
    return _cache.digest(
        platform.machine(), _compiler.identity(), FLAGS, list(map(_cache.file_digest, files))
    )


def _precompiled_header() -> list[str]:
    """Options that spare each file the second that the standard library's headers take."""
    text = '#include "register/op_def_registry.h"\n'
    header = _cache.host_file(f"cann-{_host_digest()}.h", lambda path: path.write_text(text))
    options = (*FLAGS, *SEARCH_PATH, "-xc++-header", str(header))
    _cache.host_file(
        f"{header.name}.gch", lambda path: _compiler.run(*options, "-o", path, folder=path.parent)
    )
    return ["-include", str(header)]


class HostCompiler:
    def __init__(self, tree: SourceTree, defines: Mapping[str, object]) -> None:
        self._tree = tree
        self._macros = _compiler.macro_options(defines)

    def check(self, source: Path) -> None:
        self._compile(source, "-fsyntax-only")

    def link(self, sources: Sequence[Path], spare: Sequence[Path]) -> Path:
        """A library of `sources`, and of those `spare` files that define what they use.

        A function that none defines may belong to another chip or to CANN. A call that reaches it fails.
        """
        digests = [self._tree.includes(source).digest for source in (*sources, *spare)]
        name = f"{sources[0].stem}-{_cache.digest(_host_digest(), self._macros, len(sources), digests)}.so"
        return _cache.host_file(name, lambda path: self._link(sources, list(spare), path))

    def _compile(self, source: Path, *options: str | Path) -> None:
        folders = [f"-I{folder}" for folder in self._tree.includes(source).search_path]
        common = (*FLAGS, *_precompiled_header(), *self._macros, *folders, *SEARCH_PATH)
        with tempfile.TemporaryDirectory() as scratch:
            _compiler.run(*common, *options, source, folder=Path(scratch))

    def _object(self, source: Path) -> Path:
        digest = _cache.digest(_host_digest(), self._macros, self._tree.includes(source).digest)
        return _cache.host_file(
            f"{source.stem}-{digest}.o", lambda path: self._compile(source, "-c", "-o", path)
        )

    def _link(self, sources: Sequence[Path], spare: list[Path], library: Path) -> None:
        objects = [self._object(source) for source in (*sources, _FAULTS)]
        helpers: list[Path] = []
        failures: list[str] = []
        while missing := _undefined_after_linking(objects, helpers, library):
            names = {symbol: _demangled(symbol) for symbol in missing}
            wanted = [
                source for source in spare if any(self._may_define(source, name) for name in names.values())
            ]
            if not wanted:
                stubs = library.with_name("stubs.cpp")
                stubs.write_text("".join(_stub(symbol, name, failures) for symbol, name in names.items()))
                _compiler.run("-fPIC", "-c", stubs, "-o", stubs.with_suffix(".o"), folder=library.parent)
                if still := _undefined_after_linking([*objects, stubs.with_suffix(".o")], helpers, library):
                    raise CompileError(f"the host code uses {', '.join(still)}, which nothing defines")
                return
            for source in wanted:
                spare.remove(source)
                try:
                    helpers.append(self._object(source))
                except CompileError:
                    failures.append(source.name)

    def _may_define(self, source: Path, name: str) -> bool:
        words = re.findall(r"\w+", re.sub(r"<.*>|\[abi:\w+]", "", name.partition("(")[0]))
        return bool(words) and re.search(rf"\b{words[-1]}\b", self._tree.code(source)) is not None


def _undefined_after_linking(objects: Sequence[Path], helpers: Sequence[Path], library: Path) -> list[str]:
    # Out of an archive, the linker takes only the objects that it needs.
    archive = library.with_name("helpers.a")
    subprocess.run(["ar", "qcs", archive, *helpers], check=True)
    options = [
        "-shared",
        "-Wl,--no-undefined,--no-demangle",
        *(f"-Wl,--wrap=__ubsan_handle_{hook}" for hook in _HOOKS),
    ]
    try:
        _compiler.run(*options, *objects, archive, "-o", library, folder=library.parent)
    except CompileError as error:
        if symbols := re.findall(r"undefined reference to [`'](\w+)", str(error)):
            return list(dict.fromkeys(symbols))
        raise
    finally:
        archive.unlink()
    return []


def _demangled(symbol: str) -> str:
    return subprocess.run(["c++filt", symbol], capture_output=True, text=True, check=True).stdout.strip()


def _stub(symbol: str, name: str, failures: Sequence[str]) -> str:
    note = f" ({', '.join(failures)} did not compile: see cannery check)" if failures else ""
    message = f"the host code calls {name}, which neither the project nor the simulator defines{note}"
    body = f'CanneryAbandon(R"({message})");'
    return f'extern "C" {{ void CanneryAbandon(const char*); void {symbol}() {{ {body} }} }}\n'

"""Turns a kernel's source into a shared object, once for each content."""

import functools
import json
import os
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cannery._chips import CHIPS
from cannery._paths import BUILT, cache_dir
from cannery.sim import _assembly, _cache, _compiler, _device_source, _dump, _library, _lint, _unsimulated
from cannery.sim._compiler import CompileError
from cannery.sim._device_source import DeviceSource

# base/sites.cpp knows these names too.
_KERNEL_FOLDER, _API_FOLDER, _GENERATED = "/kernel", "/cannery-sim", "<generated>"
# Which headers a source includes can change with the headers. The cache remembers this many lists for each.
_REMEMBERED_LISTS = 16
_EXPORTED = 'extern "C" __attribute__((visibility("default"))) const'


@dataclass(frozen=True)
class Recipe:
    """All that decides a binary. The paths are absolute."""

    source: Path
    soc: str
    defines: Mapping[str, object] = field(default_factory=dict)
    include_dirs: Sequence[Path] = ()
    instances: Sequence[str] = ()  # Of template kernels, as "k<half, 3>".
    prelude: str = ""  # Stands between kernel_operator.h and the source.
    epilogue: str = ""  # Stands after the source.
    debug: bool = False

    @functools.cached_property
    def folders(self) -> dict[str, Path]:
        """A binary names its sources below these aliases, so that it serves every copy of them."""
        includes = {f"/include-{number}": folder for number, folder in enumerate(self.include_dirs)}
        return includes | {_KERNEL_FOLDER: self.source.parent, _API_FOLDER: BUILT.resolve() / "include"}

    def macros(self) -> list[str]:
        chip = CHIPS[self.soc]
        macros = {"__NPU_ARCH__": chip.architecture, "__CCE_AICORE__": chip.core_version, **self.defines}
        return _compiler.macro_options(macros)


@dataclass(frozen=True)
class Binary:
    path: Path
    entries: list[str]  # The plain kernels, and the instances that the recipe asks for.
    templates: list[str]
    folders: dict[str, Path]

    def source_file(self, name: str) -> Path:
        return (self.folders[_KERNEL_FOLDER] / _unaliased(name, self.folders)).resolve()


def build(recipe: Recipe) -> Binary:
    path, notes = _cached(recipe)
    return Binary(path, notes["entries"], notes["templates"], recipe.folders)


def check(recipe: Recipe) -> None:
    """Raises the errors that `build` would find, without making code. It takes a fifth of the time."""
    with _cache.scratch_folder(_cache.digest(recipe), evicts=False) as scratch:
        _compile(recipe, _preprocess(recipe, scratch), scratch, *_compiler.WITHOUT_CODE)


def preprocess(recipe: Recipe) -> DeviceSource:
    with _cache.scratch_folder(_cache.digest(recipe), evicts=False) as scratch:
        return _preprocess(recipe, scratch)


def _cached(recipe: Recipe) -> tuple[Path, dict[str, Any]]:
    """Finds a file without running the compiler, by the lists of headers that the source has read before."""
    # A debugger's tables hold real paths.
    paths = recipe.folders if recipe.debug else list(recipe.folders)
    texts = (recipe.source.name, recipe.source.read_bytes(), recipe.prelude, recipe.epilogue)
    key = _cache.digest(_toolchain_key(), recipe.macros(), list(recipe.instances), paths, texts)
    index, identity = cache_dir() / "includes" / key, _compiler.identity()

    def path_for(files: Sequence[str]) -> Path:
        name = f"{recipe.source.stem[:100]}-{_cache.digest(key, _contents(files, recipe.folders))}"
        return cache_dir() / "kernels" / f"{name}-{_cache.digest(identity)[:8]}.so"

    def find() -> tuple[Path, dict[str, Any]] | None:
        for path in map(path_for, _cache.read_notes(index) or []):
            # If no compiler is installed, a binary from any compiler will do.
            key_part = path.name.rsplit("-", 2)[1]
            for candidate in [path] if identity else path.parent.glob(f"*-{key_part}-*"):
                if notes := _cache.read_notes(candidate):
                    return candidate, notes
        return None

    if found := find():
        return found
    with _cache.scratch_folder(key) as scratch:
        if found := find():
            return found
        source = _preprocess(recipe, scratch)
        files = [_aliased(file, recipe.folders) for file in source.files if Path(file).parent != scratch]
        path = path_for(files)
        content, notes = _build(recipe, source, scratch)
        others = [other for other in _cache.read_notes(index) or [] if other != files]
        _cache.write(index, [files, *others][:_REMEMBERED_LISTS], scratch)
        _cache.write(path, notes, scratch, content)
    return path, notes


@functools.cache
def _toolchain_key() -> str:
    modules = (_assembly, _compiler, _device_source, _dump, _lint, _unsimulated)
    files = [__file__, *(module.__file__ for module in modules)]
    return _cache.digest(platform.machine(), [Path(str(file)).read_bytes() for file in files])


def _contents(files: Iterable[str], folders: dict[str, Path]) -> list[object]:
    """Of each file, and which folders hold one of that name: a new header can hide the one that was read."""
    contents: list[object] = []
    for name in files:
        path, relative = _unaliased(name, folders), name.split("/", 2)[-1]
        holders = [alias for alias, folder in folders.items() if os.access(f"{folder}/{relative}", os.F_OK)]
        contents.append((name, holders, _cache.file_digest(path)))
    return contents


def _innermost_last(folders: dict[str, Path]) -> list[tuple[str, Path]]:
    return sorted(folders.items(), key=lambda item: len(item[1].parts))


def _aliased(file: str, folders: dict[str, Path]) -> str:
    for alias, folder in reversed(_innermost_last(folders)):
        if file.startswith(f"{folder}/"):
            return alias + file.removeprefix(str(folder))
    return file


def _unaliased(name: str, folders: dict[str, Path]) -> Path:
    alias, _, rest = name.removeprefix("/").partition("/")
    return folders[f"/{alias}"] / rest if name.startswith("/") and f"/{alias}" in folders else Path(name)


def _options(recipe: Recipe) -> list[str]:
    # A debugger needs the real paths. g++ tries the last prefix map first.
    folders = {_API_FOLDER: recipe.folders[_API_FOLDER]} if recipe.debug else recipe.folders
    maps = [f"-ffile-prefix-map={folder}={alias}" for alias, folder in _innermost_last(folders)]
    return [*_compiler.FLAGS, *(_compiler.DEBUG if recipe.debug else _compiler.OPTIMISED), *maps]


def _exports(entries: Sequence[str], first: int) -> str:
    return "".join(
        f"\n{_EXPORTED} cannery::sim::Entry"
        f" cannery_sim_entry_{number} = cannery::sim::EntryOf<{entry}>::Named({json.dumps(entry)});\n"
        for number, entry in enumerate(entries, first)
    )


def _exported_keys(recipe: Recipe, source: DeviceSource) -> str:
    """The simulator refuses a launch with any other tiling key."""
    # A macro or ASCENDC_TPL arguments have chosen the key already.
    if "TILING_KEY_VAR" in recipe.defines or '"template parameters"' in source.own_text:
        return ""
    keys = [f"{key}ul" for key in source.tiling_keys]
    return (
        f"\nstatic const uint64_t cannery_sim_keys[] = {{{', '.join(keys)}}};"
        f"\n{_EXPORTED} cannery::sim::TilingKeys cannery_sim_entry_keys{{cannery_sim_keys, {len(keys)}}};\n"
    )


def _preprocess(recipe: Recipe, scratch: Path) -> DeviceSource:
    before, after, output = scratch / "before.h", scratch / "after.cpp", scratch / "preprocessed.ii"
    # The device's compiler knows its qualifiers and types without any header.
    header = "kernel_operator.h" if recipe.prelude else "ascendc/language.h"
    _write(before, f'#include "{header}"\n#line 1 "{_GENERATED}"\n{recipe.prelude}\n')
    exports = _exports(recipe.instances, 0)
    _write(after, f'#include "ascendc/entry.h"\n#line 1 "{_GENERATED}"\n{recipe.epilogue}\n{exports}')
    includes = [f"-I{folder}" for folder in recipe.folders.values()]
    files: list[str | Path] = ["-include", before, "-include", recipe.source, "-E", after, "-o", output]
    # The standard library's headers then hold no `try`, so only a file's own code can need exceptions.
    options = [*_options(recipe), "-fno-exceptions", *recipe.macros(), "-D__ubuf__=__ubuf__"]
    _compiler.run(*options, *includes, *files, folder=scratch)
    return _device_source.read(os.fsdecode(output.read_bytes()), f"{recipe.folders[_API_FOLDER]}/")


def _write(path: Path, text: str) -> None:
    path.write_bytes(os.fsencode(text))


def _compile(recipe: Recipe, source: DeviceSource, scratch: Path, *options: str) -> list[_dump.Function]:
    """Writes kernel.s, and raises CompileError for what g++ or the device's compiler refuses."""
    unit, dump = scratch / "kernel.ii", scratch / "kernel.ssa"
    _write(
        unit, source.text + _exports(source.kernels, len(recipe.instances)) + _exported_keys(recipe, source)
    )
    _write(dump, "")
    flags = [*_options(recipe), *options, "-fexceptions" if source.has_exceptions else "-fno-exceptions"]
    warnings = _compiler.run(
        *flags, f"{_dump.FLAG}={dump}", "-S", unit, "-o", scratch / "kernel.s", folder=scratch
    )
    functions = _dump.read_functions(os.fsdecode(dump.read_bytes()))
    api = f"{recipe.folders[_API_FOLDER]}/"
    own_files = {file for file in source.files if not file.startswith(api)}

    def warn(option: str) -> str:
        return _compiler.run(*flags, option, "-fsyntax-only", unit, folder=scratch)

    if faults := dict.fromkeys(_lint.faults(functions, warnings, source.text, own_files, warn)):
        raise CompileError("\n".join(faults))
    return functions


def _build(recipe: Recipe, source: DeviceSource, scratch: Path) -> tuple[bytes, dict[str, Any]]:
    functions = _compile(recipe, source, scratch)
    code, linked = scratch / "kernel.s", scratch / "kernel.so"
    _write(code, _assembly.edited(os.fsdecode(code.read_bytes()), functions))
    # Otherwise the standard library's templates would be exported, and keep host code from being dropped.
    _write(exported := scratch / "exported.map", "{ global: cannery_sim_entry_*; local: *; };")
    flags = [*_compiler.LINK_FLAGS, f"-Wl,--version-script={exported}"]
    _compiler.run(*flags, code, _library.LIBRARY, "-lgcc", "-o", linked, folder=scratch)
    return linked.read_bytes(), {
        "entries": [*source.kernels, *recipe.instances],
        "templates": source.templates,
    }

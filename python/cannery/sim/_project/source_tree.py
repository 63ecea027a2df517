"""The files of a project, and the headers that each needs.

A project's CMake code sets include paths and copies kernel folders next to each other. None of it is run
here. A header that is not beside its includer is looked for in the whole project, and the nearest is taken.
"""

import functools
import hashlib
import itertools
import os
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cannery._chips import CHIPS
from cannery._paths import BUILT, cache_dir
from cannery.sim import _cache
from cannery.sim._project.cpp_text import without_comments

SOURCE_SUFFIXES = (".cpp", ".cc", ".asc")
KERNEL_HEADERS = BUILT / "include"
HOST_HEADERS = (
    BUILT / "framework" / "cann_host" / "include",
    BUILT / "host_include",
    BUILT / "framework" / "program" / "include",
)

_SKIPPED_FOLDERS = re.compile(
    r"\..*|_built|build|build_out|tests?|stub|third_party|__pycache__|site-packages"
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>|\w)', re.MULTILINE)
# Folders and file names that hold the code of some chips only.
_FOR_SOME_CHIPS = {"arch20": 2002, "arch22": 2201, "arch32": 2201, "arch35": 3510, "apt": 3510}
_DEEPEST_INCLUDE = 6  # How many leading "../" a header's name may have.
_UTF16_MARK = "\ufffd\ufffd"  # Its byte-order mark, read as UTF-8.


@dataclass(frozen=True)
class Includes:
    """What one source file includes of its project, whether or not an #if skips it."""

    files: list[Path]  # The source first.
    search_path: list[Path]
    digest: str  # Changes when any of the files does.


def files_below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        if {"chips.toml", "package.cmake"} <= set(names):
            folders.clear()  # A copy of cannery's framework, whose headers would hide the installed ones.
        folders[:] = sorted(name for name in folders if not _SKIPPED_FOLDERS.fullmatch(name))
        yield from (Path(parent, name) for name in sorted(names))


@functools.cache
def architecture_of(path: Path) -> int | None:
    """The one __NPU_ARCH__ that the file is for, if its place or name says so."""
    marks = (*path.parts[-4:-1], path.stem.rpartition("_")[2])
    return next((_FOR_SOME_CHIPS[mark] for mark in marks if mark in _FOR_SOME_CHIPS), None)


def serves(path: Path, soc: str) -> bool:
    return architecture_of(path) in (None, CHIPS[soc].architecture)


def project_root(folder: Path) -> Path:
    """The top of the CMake project that `folder` is part of. add_subdirectory may pass over one level."""
    top = folder
    for inner, parent in itertools.pairwise([folder, *folder.parents]):
        if (inner / ".git").exists() or len(top.parts) - len(parent.parts) > 2:
            break
        if (parent / "CMakeLists.txt").is_file():
            top = parent
    return top


def nearest(candidates: Sequence[Path], to: Path) -> Path:
    return min(candidates, key=lambda path: (-len(os.path.commonpath([path, to])), len(path.parts)))


class SourceTree:
    """Reads each file once, so it does not see later changes."""

    def __init__(self, folder: Path, include_dirs: Sequence[Path] = ()) -> None:
        self.root = project_root(folder)
        self.include_dirs = list(include_dirs)
        self.files = list(dict.fromkeys((*files_below(self.root), *files_below(folder))))
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in self.files:
            self._by_name[path.name].append(path)
        self.cmake_modules = [path for path in self.files if path.name.endswith(".cmake")]
        self.text = functools.cache(self._read)
        self.code = functools.cache(lambda path: without_comments(self.text(path)))
        self.includes = functools.cache(self._includes)
        self._direct_includes = functools.cache(lambda path: _INCLUDE.findall(self.code(path)))

    def named(self, name: str) -> list[Path]:
        return self._by_name.get(name, [])

    def checked_text(self, path: Path) -> str:
        """For a file that a build would read. Neither the compiler nor CMake takes UTF-16."""
        if self.text(path).startswith(_UTF16_MARK):
            raise ValueError(f"{path} is not in UTF-8; if it is in UTF-16, save it again")
        return self.text(path)

    @staticmethod
    def _read(path: Path) -> str:
        """Without its zero bytes, a file in UTF-16 is still found, so that checked_text can refuse it."""
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        return text.replace("\0", "")

    def _includes(self, source: Path) -> Includes:
        files, moved, digest = [source], dict[str, Path](), hashlib.sha256()
        for file in files:
            self.checked_text(file)
            # The compiler reads the file as it is now, which may differ from the text that was kept.
            digest.update(repr((file, _cache.file_digest(file))).encode())
            for quoted, bracketed in self._direct_includes(file):
                name = quoted or bracketed
                if not name:
                    # A macro names the header, so nothing made from this source can be trusted later.
                    digest.update(uuid.uuid4().bytes)
                    continue
                folders = [file.parent] if quoted else []
                places = [folder / name for folder in (*folders, *self.include_dirs)]
                header = next((place.resolve() for place in places if os.path.isfile(place)), None)
                if header is None and (header := moved.get(name) or self._find(name, file, bool(quoted))):
                    moved[name] = header
                # A kernel's own folder is on its include path, after all others.
                if header is None and os.path.isfile(source.parent / name):
                    header = (source.parent / name).resolve()
                if header is not None and header not in files:
                    files.append(header)
        return Includes(files, [*self.include_dirs, *_forwarding_folders(moved)], digest.hexdigest())

    def _find(self, name: str, includer: Path, quoted: bool) -> Path | None:
        wanted = tuple(part for part in Path(name).parts if part != "..")
        if not wanted or not (quoted or len(wanted) > 1):
            return None
        is_ours = any(os.path.isfile(folder / name) for folder in (KERNEL_HEADERS, *HOST_HEADERS))
        if is_ours and wanted[0] == "acl":  # The runtime is ours, so its headers must be too.
            return None
        candidates, exported = [], []
        for path in self.named(wanted[-1]):
            # A build copies other_op/op_kernel to other_op, so a kernel may leave op_kernel out of the name.
            installed = tuple(part for part in path.parts if part != "op_kernel")
            if wanted in (path.parts[-len(wanted) :], installed[-len(wanted) :]):
                candidates.append(path)
                if path.parts[-len(wanted) - 1 :][0] in ("include", "inc"):
                    exported.append(path)
        # A folder that is meant for the include path comes first. No other may hide one of CANN's headers.
        choices = exported or ([] if is_ours else candidates)
        # Kernels and host code are built apart, so each prefers the headers of its own side.
        other_side = "op_host" if "op_kernel" in includer.parts else "op_kernel"
        choices = [path for path in choices if other_side not in path.parts] or choices
        return nearest(choices, includer) if choices else None


def _forwarding_folders(headers: dict[str, Path]) -> list[Path]:
    """A folder for the include path. Each name is a file in it, which includes the real header."""
    if not headers:
        return []
    top = cache_dir() / "forwarders" / _cache.digest(sorted(headers.items()))
    inside = Path(*["_"] * _DEEPEST_INCLUDE)
    if not top.exists():
        with _cache.scratch_folder(top.name, evicts=False) as scratch:
            made = scratch / "made"
            (made / inside).mkdir(parents=True)
            for name, header in headers.items():
                forwarder = Path(os.path.normpath(made / inside / name))
                if forwarder.is_relative_to(made):
                    forwarder.parent.mkdir(parents=True, exist_ok=True)
                    forwarder.write_bytes(b'#include "%s"\n' % bytes(header))
            top.parent.mkdir(exist_ok=True)
            if not top.exists():
                made.rename(top)
    return [top / inside]

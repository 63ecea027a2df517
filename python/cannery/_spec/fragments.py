"""A spec's file together with the fragments that it includes."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from cannery._spec.table import Table

FORMAT_VERSION = 1
_SECTIONS = ("types", "inputs", "outputs", "attributes", "rules", "checks", "samples")
_FRAGMENT_KEYS = (
    "include",
    "chips",
    "tolerance",
    "auto_sync",
    "independent_repeats",
    "arguments",
    *_SECTIONS,
)
_MAX_DEPTH = 20


class SpecFiles:
    """The files in reading order: each fragment once, before the file that includes it.

    Checks and samples add up. For any other key or named entry, the last file that has it decides.
    """

    def __init__(self, path: Path) -> None:
        self.top = Table.read(path)
        # The version comes first: a later format may have keys that this one lacks.
        version = self.top.get("format_version", int)
        if version != FORMAT_VERSION:
            self.top.fail("format_version", f"this release reads version {FORMAT_VERSION}, got {version}")
        self._files: dict[Path, Table] = {}
        self._add(self.top.only(("format_version", "summary", "torch_overload", *_FRAGMENT_KEYS)), ())

    def holder(self, key: str) -> Table:
        """The file that decides a top-level key, or the spec's own if none has it."""
        return next((file for file in reversed(self._files.values()) if file.has(key)), self.top)

    def entries(self, section: str) -> dict[str, Table]:
        """For each name in a section, the section of the file that decides it."""
        groups = (file.table(section, {}) for file in self._files.values())
        return {name: group for group in groups for name in group.names()}

    def named_tables(self, section: str, keys: Collection[str]) -> dict[str, Table]:
        return {name: group.table(name).only(keys) for name, group in self.entries(section).items()}

    def listed_tables(self, section: str, keys: Collection[str]) -> Iterator[Table]:
        return (table.only(keys) for file in self._files.values() for table in file.listed_tables(section))

    def _add(self, file: Table, including: tuple[Path, ...]) -> None:
        including = (*including, file.path)
        for name in file.items("include", str, []):
            path = Path(os.path.abspath(file.path.parent / name))
            # Only op_host is installed, and each file directly in it is an operator's spec.
            if Path(os.path.abspath(self.top.path.parent)) not in path.parent.parents:
                file.fail("include", f"a fragment must lie in a subfolder of op_host, got {name!r}")
            if not os.path.isfile(path):
                file.fail("include", f"there is no file {str(path)!r}")
            if path in including:
                file.fail("include", f"{name} ends up including itself")
            if len(including) > _MAX_DEPTH:
                file.fail("include", f"fragments may nest at most {_MAX_DEPTH} deep")
            if path not in self._files:
                self._add(Table.read(path).only(_FRAGMENT_KEYS), including)
        self._files[file.path] = file

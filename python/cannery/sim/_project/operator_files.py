"""Which of a project's files belong to which operator."""

import functools
import re
from collections import defaultdict
from pathlib import Path

from cannery.sim._project.cpp_text import same_name
from cannery.sim._project.source_tree import SOURCE_SUFFIXES, SourceTree, nearest, serves

_DEFINITION = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")
_REGISTRATION = re.compile(r"\b(?:IMPL_OP(?:_OPTILING|_INFERSHAPE)?|REGISTER_TILING_DATA_CLASS)\s*\(\s*(\w+)")
_HOST_CODE = re.compile(r"\b(?:OP_ADD|IMPL_OP\w*|gert::\w+|TilingContext)\b")
# These folders stand beside or within op_host, but hold other code: aclnn calls, plug-ins and examples.
_NOT_HOST_CODE = {"op_api", "op_graph", "op_kernel", "op_kernel_aicpu", "framework", "examples"}


def is_kernel_source(tree: SourceTree, path: Path) -> bool:
    return (
        path.suffix in SOURCE_SUFFIXES and "__global__" in tree.text(path) and "__global__" in tree.code(path)
    )


def is_host_source(tree: SourceTree, path: Path) -> bool:
    if path.suffix not in SOURCE_SUFFIXES or path.name.startswith("aclnn_") or is_kernel_source(tree, path):
        return False
    for folder in path.parents:
        if folder.name == "op_host":
            return True
        # The project itself may lie in a folder of any name.
        if folder.name in _NOT_HOST_CODE and tree.root in folder.parents:
            return False
    return _HOST_CODE.search(tree.code(path)) is not None


def _is_other_code(tree: SourceTree, path: Path) -> bool:
    return not _NOT_HOST_CODE.isdisjoint(path.relative_to(tree.root).parts[-3:-1])


@functools.cache
def host_folder_of(source: Path) -> Path:
    return next((folder for folder in source.parents if folder.name == "op_host"), source.parent)


class OperatorFiles:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree

    @functools.cached_property
    def host_sources(self) -> list[Path]:
        return [path for path in self._tree.files if is_host_source(self._tree, path)]

    @functools.cached_property
    def definitions(self) -> dict[str, list[Path]]:
        """The files that hold each operator's OpDef."""
        found = defaultdict(list)
        for source in self.host_sources:
            if "OP_ADD" in self._tree.text(source):
                for op_type in _DEFINITION.findall(self._tree.code(source)):
                    found[op_type].append(source)
        return dict(found)

    def of_kernel(self, source: Path, names: list[str], soc: str) -> tuple[str, Path] | None:
        """The operator that a kernel file serves, and the file of its OpDef."""
        by_name = {same_name(op_type): op_type for op_type in self.definitions}
        for name in names:
            if op_type := by_name.get(same_name(name)):
                files = self.definitions[op_type]
                return op_type, nearest([file for file in files if serves(file, soc)] or files, source)
        # An operator may name its kernel as it likes, if it is alone in its folder.
        beside = next((folder.parent for folder in source.parents if folder.name == "op_kernel"), None)
        hosts = self._by_folder.get(beside / "op_host", []) if beside else []
        own = [(op_type, file) for file in hosts for op_type in _DEFINITION.findall(self._tree.code(file))]
        return own[0] if len(own) == 1 else None

    def sources_of(self, op_type: str, definition: Path, soc: str) -> list[Path]:
        """The OpDef's file, and those that register something for the operator."""
        mention = re.compile(rf"\b{op_type}\b")
        near = [path for path in self._by_folder[host_folder_of(definition)] if path != definition]
        near = [path for path in near if serves(path, soc)]
        sources = [definition, *(path for path in near if mention.search(self._tree.code(path)))]
        # What a family of operators shares stands in a folder that has no OpDef of this name.
        rivals = {host_folder_of(file) for file in self.definitions[op_type]}
        shared = [path for path in self._registrations.get(op_type, []) if host_folder_of(path) not in rivals]
        if not all(
            any(kind in self._tree.code(path) for path in sources) for kind in ("Tiling(", "InferShape(")
        ):
            sources += [
                path for path in shared if serves(path, soc) and _are_related(path, definition, rivals)
            ]
        return sources

    def helpers_of(self, op_type: str, sources: list[Path], soc: str) -> list[Path]:
        """Files that may define what `sources` use: those near their headers, or named like the operator."""
        headers = [file for source in sources for file in self._tree.includes(source).files]
        folders, stems = {file.parent for file in headers}, {file.stem for file in headers}
        namesakes = self._tree.named(sources[0].name.replace("_def.", "."))
        has_one_definition = len(self.definitions[op_type]) == 1

        def may_help(path: Path) -> bool:
            is_near_header = path.parent in folders or (path.stem in stems and "src" in path.parts)
            is_namesake = path in namesakes and path.parent.name == "op_host" and has_one_definition
            return (is_near_header or is_namesake) and not _is_other_code(self._tree, path)

        candidates = (path for path in self._tree.files if path.suffix in SOURCE_SUFFIXES)
        return [path for path in candidates if path not in sources and serves(path, soc) and may_help(path)]

    def kernel_source(
        self, folder: Path, definition: Path, entry: str, file_name: str, soc: str
    ) -> Path | None:
        """The file with the kernel `entry`. Of several, that named `file_name`, and then the nearest."""
        pattern = re.compile(rf"\b{'_?'.join(map(re.escape, same_name(entry)))}\s*\(", re.IGNORECASE)
        sources = [path for path in self._tree.files if path.is_relative_to(folder)]
        kernels = [path for path in sources if is_kernel_source(self._tree, path)]
        found = [path for path in kernels if pattern.search(self._tree.code(path))]
        named = [path for path in found if same_name(path.stem) == same_name(file_name)]
        for choices in (
            [path for path in named if serves(path, soc)],
            named,
            [p for p in found if serves(p, soc)],
        ):
            if choices:
                return nearest(choices, definition)
        return None

    @functools.cached_property
    def _by_folder(self) -> dict[Path, list[Path]]:
        found = defaultdict(list)
        for source in self.host_sources:
            found[host_folder_of(source)].append(source)
        return found

    @functools.cached_property
    def _registrations(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for source in self.host_sources:
            for op_type in dict.fromkeys(_REGISTRATION.findall(self._tree.text(source))):
                found[op_type].append(source)
        return found


def _are_related(source: Path, definition: Path, rivals: set[Path]) -> bool:
    """Whether, of all folders with an OpDef of one name, that of `definition` is the nearest to `source`."""
    return nearest(sorted(rivals), source) == host_folder_of(definition)

"""`cannery check`: whether each kernel and host file of a tree compiles, and if not, whose fault that is."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cannery._chips import CHIPS
from cannery._paths import cache_dir
from cannery.sim import _cache, _toolchain
from cannery.sim._compiler import CompileError
from cannery.sim._project import declared, diagnosis
from cannery.sim._project.build_options import build_options_of
from cannery.sim._project.diagnosis import Verdict
from cannery.sim._project.host_library import HostCompiler, toolkit_digest
from cannery.sim._project.kernel_recipe import KernelFile
from cannery.sim._project.operator_files import OperatorFiles, is_host_source, is_kernel_source
from cannery.sim._project.source_tree import SourceTree, architecture_of, files_below, project_root

_DEFAULT_CHIP = next(iter(CHIPS))


class Job(NamedTuple):
    path: Path
    kind: str  # "kernel" or "host".
    run: Callable[[], Verdict]


class _Operator(NamedTuple):
    """What the host code says about a kernel. The texts are empty if no host code was found."""

    op_type: str
    soc: str
    definition: str  # The file of the OpDef, with its headers.
    host_texts: list[str]


class Checker:
    """A kernel's host code may be below any of the paths, so a package can be paired with its sources."""

    def __init__(
        self,
        paths: Sequence[Path],
        soc: str | None,
        defines: Mapping[str, object],
        include_dirs: Sequence[Path],
    ) -> None:
        self._soc, self._defines = soc, dict(defines)
        self._operators: dict[SourceTree, OperatorFiles] = {}
        self.jobs: list[Job] = []
        trees: dict[Path, SourceTree] = {}
        for path in paths:
            folder = path if path.is_dir() else path.parent
            files = list(files_below(path)) if path.is_dir() else [path]
            tree = trees.get(project_root(folder))
            if tree is None or not set(files) <= set(tree.files):
                tree = trees[project_root(folder)] = SourceTree(folder, include_dirs)
                self._operators[tree] = OperatorFiles(tree)
            self.jobs += [job for file in files if (job := self._job(tree, file))]
        self.jobs = list({job.path: job for job in self.jobs}.values())

    def _job(self, tree: SourceTree, path: Path) -> Job | None:
        if is_kernel_source(tree, path):
            return Job(path, "kernel", lambda: _judged(lambda: self._check_kernel(tree, path)))
        if is_host_source(tree, path):
            return Job(path, "host", lambda: _judged(lambda: self._check_host(tree, path)))
        return None

    def _remembered(self, facts: object, check: Callable[[], Verdict]) -> Verdict:
        path = cache_dir() / "checks" / _cache.digest(toolkit_digest(), self._defines, facts)
        if notes := _cache.read_notes(path):
            return Verdict(*notes)
        with _cache.scratch_folder(path.name, evicts=False) as scratch:
            verdict = _judged(check)
            _cache.write(path, verdict, scratch)
        return verdict

    def _check_host(self, tree: SourceTree, source: Path) -> Verdict:
        def check() -> Verdict:
            HostCompiler(tree, self._defines).check(source)
            return diagnosis.FINE

        return self._remembered(("host", tree.includes(source).digest), check)

    def _check_kernel(self, tree: SourceTree, source: Path) -> Verdict:
        operator = self._operator_of(tree, source)
        defines = build_options_of(tree, operator.op_type, source, operator.soc).defines | self._defines
        facts = ("kernel", operator, defines, tree.includes(source).digest)
        return self._remembered(facts, lambda: _compile_kernel(tree, source, operator, defines))

    def _operator_of(self, tree: SourceTree, source: Path) -> _Operator:
        names = re.findall(r"\b__global__\b[^;{]*?\bvoid\s+(\w+)\s*\(", tree.code(source))
        for_file = [soc for soc, chip in CHIPS.items() if chip.architecture == architecture_of(source)]
        chosen = self._soc or next(iter(for_file), None)
        for host_tree in dict.fromkeys([tree, *self._operators]):
            operators = self._operators[host_tree]
            if found := operators.of_kernel(source, names, chosen or _DEFAULT_CHIP):
                op_type, file = found
                definition = "\n".join(map(host_tree.code, host_tree.includes(file).files))
                listed = [chip for chip in CHIPS if chip in declared.chips_of(host_tree.code(file))]
                soc = chosen or next(iter(listed), _DEFAULT_CHIP)
                sources = operators.sources_of(op_type, file, soc)
                # Headers come first, since the later files use their constants.
                files = dict.fromkeys(
                    each for path in sources for each in host_tree.includes(path).files[::-1]
                )
                return _Operator(op_type, soc, definition, list(map(host_tree.code, files)))
        return _Operator("", chosen or _DEFAULT_CHIP, "", [])


def _judged(check: Callable[[], Verdict]) -> Verdict:
    try:
        return check()
    except CompileError as error:
        return diagnosis.of_errors(str(error))
    except ValueError as error:
        return Verdict(diagnosis.WRONG, str(error))


def _compile_kernel(
    tree: SourceTree, source: Path, operator: _Operator, defines: Mapping[str, object]
) -> Verdict:
    kernel_text = "\n".join(map(tree.code, tree.includes(source).files))
    macros = {**declared.first_types(operator.definition, kernel_text), **defines}
    try:
        file = KernelFile(tree, source, operator.soc, macros)
    except CompileError as error:
        return diagnosis.other_unit(tree.code(source)) or diagnosis.of_errors(str(error))
    if unit := diagnosis.other_unit(file.own_text):
        return unit
    kernel = file.kernel_named(operator.op_type) or next(iter(file.kernels), None)
    structs = declared.tiling_structs(operator.host_texts)
    recipe, instance = file.recipe(kernel, operator.op_type, file.first_key(), structs)
    _toolchain.check(recipe)
    if instance is None:
        return Verdict(diagnosis.NOT_CHECKED, f"#if leaves no kernel for {operator.soc}; try --soc or -D")
    if file.is_unused_template(instance):
        return Verdict(diagnosis.NOT_CHECKED, f"nothing gives the template arguments of {instance}")
    return diagnosis.FINE

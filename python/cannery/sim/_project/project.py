"""`cannery.sim.load`: an operator project's own inference, tiling and kernel on the simulator."""

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cannery._chips import cores_of_part
from cannery._options import checked_integer
from cannery.sim import _host, _toolchain
from cannery.sim._arguments import Reachable
from cannery.sim._kernel import Kernel, checked_build_options
from cannery.sim._launch import Launch, skipped_launch
from cannery.sim._project import tensors
from cannery.sim._project.build_options import build_options_of
from cannery.sim._project.element_types import tensor_macros
from cannery.sim._project.host_library import HostCompiler
from cannery.sim._project.kernel_recipe import KernelFile, TilingStructs
from cannery.sim._project.operator_files import OperatorFiles, host_folder_of
from cannery.sim._project.source_tree import SourceTree, serves

# For each of the OpDef's parameters: no tensor, one, or those of a dynamic list.
_Lists = list[list[Any]]


class Project:
    """The operators below one folder. Each is compiled when it is first launched.

    Attributes:
        operators: their types, as OP_ADD names them.
    """

    def __init__(
        self,
        folder: Path,
        soc: str,
        include_dirs: Sequence[Path],
        defines: Mapping[str, object],
        auto_sync: bool,
        debug: bool,
    ) -> None:
        self.folder, self.soc = folder, soc
        self._defines, self._auto_sync, self._debug = dict(defines), auto_sync, debug
        self._tree = SourceTree(folder, include_dirs)
        self._files = OperatorFiles(self._tree)
        self._definitions = {
            op_type: [file for file in here if serves(file, soc)] or here
            for op_type, files in self._files.definitions.items()
            if (here := [file for file in files if file.is_relative_to(folder)])
        }
        self.operators = sorted(self._definitions)
        self._libraries: dict[str, _host.HostLibrary] = {}
        self._kernels: dict[tuple[object, ...], Kernel] = {}

    def __repr__(self) -> str:
        return f"<Project {self.folder} on {self.soc}: {', '.join(self.operators)}>"

    def launch(
        self,
        op_type: str,
        *inputs: Any,
        attributes: Mapping[str, Any] | None = None,
        outputs: Sequence[Any] | None = None,
        cores: int | None = None,
        **options: Any,
    ) -> Launch:
        """Runs the operator's inference, tiling and kernel. The results are in `Launch.outputs`.

        Args:
            inputs: in the OpDef's order, each a CPU tensor or an array, None if it is optional, or a list
                if it is dynamic.
            attributes: by name. Those that are left out take the OpDef's default.
            outputs: tensors to write to as they are, in place of new ones of the inferred shapes and types.
            cores: how many vector cores tiling is told that the chip has.
            options: those of `Kernel.launch`, except `blocks` and `tiling_key`, which tiling decides.
        """
        if decided := sorted({"blocks", "tiling_key"} & set(options)):
            raise TypeError(f"the operator's tiling decides {decided[0]}; `cores` limits what it may use")
        if not isinstance(attributes, Mapping | None):
            raise TypeError(f"attributes must map names to values, got {type(attributes).__name__}")
        if cores is not None and not 1 <= checked_integer("cores", cores) < 2**16:
            raise ValueError(f"cores must be 1 to 65535, got {cores}")
        library = self._library(op_type)
        definition = library.definitions[op_type]
        if self.soc not in definition.chips:
            chips = ", ".join(definition.chips) or "none"
            raise ValueError(f"{op_type} has no kernel for {self.soc}; the chips of its OpDef are: {chips}")
        cores = cores or cores_of_part(options.get("part"))
        try:
            given = [
                list(map(tensors.as_input, each)) for each in _lists("inputs", definition.inputs, inputs)
            ]
            request = _host.Request(
                op_type, self.soc, _described(given), [], attributes or {}, checks_outputs=False, cores=cores
            )
            if outputs is None:
                results = _inferred_outputs(library, request, given)
            else:
                results = _given_outputs(definition, outputs)
            # If every output is empty, CANN runs neither tiling nor kernel.
            if not definition.launches_empty and all(0 in each.shape for some in results for each in some):
                return _with_outputs(skipped_launch(op_type, self.soc), definition, results)
            plan = library.plan(dataclasses.replace(request, outputs=_described(results)))
            return _run(self._kernel(op_type, plan), definition, plan, given, results, options)
        except TypeError as error:
            raise TypeError(f"{op_type}: {error}") from None
        except ValueError as error:
            raise ValueError(f"{op_type}: {error}") from None

    def _definition_file(self, op_type: str) -> Path:
        if op_type not in self._definitions:
            raise ValueError(f"{self.folder} has no operator {op_type!r}; it has {', '.join(self.operators)}")
        first, *others = self._definitions[op_type]
        if others:
            raise ValueError(f"both {first} and {others[0]} define {op_type}; load the folder of one of them")
        return first

    def _library(self, op_type: str) -> _host.HostLibrary:
        if op_type not in self._libraries:
            sources = self._files.sources_of(op_type, self._definition_file(op_type), self.soc)
            path = HostCompiler(self._tree, self._defines).link(
                sources, self._files.helpers_of(op_type, sources, self.soc)
            )
            library = _host.open_library(path)
            if op_type not in library.definitions:
                raise ValueError(f"{sources[0]} does not register {op_type} with these defines")
            self._libraries[op_type] = library
        return self._libraries[op_type]

    def _kernel(self, op_type: str, plan: _host.Plan) -> Kernel:
        key = (op_type, *plan.types, *plan.formats, plan.tiling_key)
        if key not in self._kernels:
            self._kernels[key] = self._build_kernel(op_type, plan)
        return self._kernels[key]

    def _build_kernel(self, op_type: str, plan: _host.Plan) -> Kernel:
        library, definition_file = self._libraries[op_type], self._definition_file(op_type)
        definition = library.definitions[op_type]
        settings = definition.chips[self.soc]
        entry, file_name = (settings.get(f"{name}.value", op_type) for name in ("opInterface", "opFile"))
        # The folder may be the op_host folder itself.
        folder = min(self.folder, host_folder_of(definition_file).parent, key=lambda path: len(path.parts))
        source = self._files.kernel_source(folder, definition_file, entry, file_name, self.soc)

        macros: dict[str, object] = {}
        parameters = (*definition.inputs, *definition.outputs)
        for parameter, code, format_code in zip(parameters, plan.types, plan.formats, strict=True):
            macros |= tensor_macros(parameter.name, code, format_code)
        missing = ValueError(f"no file below {folder} has a __global__ function that is named like {entry}")
        if source is None:
            raise missing
        options = build_options_of(self._tree, op_type, source, self.soc)
        file = KernelFile(self._tree, source, self.soc, macros | options.defines | self._defines)
        if not (function := file.kernel_named(entry)):
            raise missing

        structs = TilingStructs(library.structs, library.registered_structs)
        recipe, instance = file.recipe(function, op_type, plan.tiling_key, structs)
        binary = _toolchain.build(dataclasses.replace(recipe, debug=self._debug))
        if instance not in binary.entries:
            raise ValueError(f"{function} in {source} is a template, and has no ASCENDC_TPL_ARGS_DECL")
        return Kernel(binary, str(instance), self.soc, self._auto_sync and options.auto_sync)


def load(
    folder: str | os.PathLike[str],
    *,
    soc: str = "ascend910b",
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, object] | None = None,
    auto_sync: bool = True,
    debug: bool = False,
) -> Project:
    """Opens the CANN operator project, or the part of one, in `folder`.

    Args:
        include_dirs: folders outside the project, or those to prefer where it has several headers of a name.
        defines: macros for both host code and kernels.
        auto_sync: False turns the compiler's automatic synchronisation off for every kernel. Otherwise it is
            off for those that the project's own build turns it off for.
        debug: compile kernels without optimising and with local variables, for gdb.
    """
    folders = checked_build_options(soc, defines, include_dirs)
    path = Path(folder).resolve(strict=True)
    if not path.is_dir():
        raise NotADirectoryError(f"load takes a project's folder, and compile a single kernel; got {path}")
    project = Project(path, soc, folders, defines or {}, bool(auto_sync), bool(debug))
    if not project.operators:
        raise ValueError(f"no source file below {path} registers an operator with OP_ADD")
    return project


def _lists(side: str, parameters: Sequence[_host.Parameter], values: Sequence[Any]) -> _Lists:
    names = ", ".join(parameter.name for parameter in parameters)
    if not isinstance(values, list | tuple):
        raise TypeError(f"{side} must be a list of {names}, got {type(values).__name__}")
    if len(values) > len(parameters) or not all(each.optional for each in parameters[len(values) :]):
        raise TypeError(f"the {side} are {names}, got {len(values)}")
    lists = []
    for parameter, value in zip(parameters, [*values, *[None] * len(parameters)], strict=False):
        items = value if parameter.is_list and isinstance(value, list | tuple) else [value]
        lists.append([] if value is None else [tensors.checked(parameter.name, item) for item in items])
    return lists


def _described(lists: _Lists) -> _host.Tensors:
    return [list(map(tensors.described, each)) for each in lists]


def _given_outputs(definition: _host.Definition, outputs: Sequence[Any]) -> _Lists:
    lists = zip(definition.outputs, _lists("outputs", definition.outputs, outputs), strict=True)
    return [[tensors.as_output(output.name, each) for each in some] for output, some in lists]


def _inferred_outputs(library: _host.HostLibrary, request: _host.Request, inputs: _Lists) -> _Lists:
    definition = library.definitions[request.op_type]
    by_name = {parameter.name: each for parameter, each in zip(definition.inputs, inputs, strict=True)}
    list_lengths = [len(by_name[parameter.name]) for parameter in definition.inputs if parameter.is_list]
    # An output that is named like an input is that input.
    if all(output.name in by_name for output in definition.outputs):
        return [by_name[output.name] for output in definition.outputs]
    if not list_lengths and any(output.is_list for output in definition.outputs):
        raise ValueError("only the caller knows how many tensors a dynamic output has; pass outputs=[...]")
    blank = _host.TensorInfo(0, ())
    counts = [[blank] * (list_lengths[0] if output.is_list else 1) for output in definition.outputs]
    inferred = library.infer(dataclasses.replace(request, outputs=counts))
    in_torch = any(tensors.is_torch(tensor) for each in inputs for tensor in each)
    return [
        by_name.get(output.name) or [tensors.allocated(output.name, info, in_torch) for info in infos]
        for output, infos in zip(definition.outputs, inferred, strict=True)
    ]


def _run(
    kernel: Kernel,
    definition: _host.Definition,
    plan: _host.Plan,
    inputs: _Lists,
    outputs: _Lists,
    options: dict[str, Any],
) -> Launch:
    for some, value in zip(outputs, plan.initial_values, strict=True):
        for tensor in some if value is not None else []:
            tensor[...] = value
    arguments, listed = [], []
    for parameter, some in zip((*definition.inputs, *definition.outputs), (*inputs, *outputs), strict=True):
        arguments.append(
            tensors.list_descriptor(some) if parameter.is_list and some else next(iter(some), None)
        )
        listed += [Reachable(tensor) for tensor in some if parameter.is_list]
    computed = [index for index, output in enumerate(definition.outputs) if output.kernel_writes_shape]
    shapes = tensors.poisoned_bytes(8 * tensors.SHAPE_WORDS * len(computed)).view("uint64")
    arguments += [shapes] if computed else []
    arguments += [tensors.poisoned_bytes(plan.workspace_bytes), plan.tiling]

    launch = kernel.launch(*arguments, *listed, blocks=plan.blocks, tiling_key=plan.tiling_key, **options)
    for index, words in zip(computed, shapes.reshape(-1, tensors.SHAPE_WORDS), strict=True):
        if launch.completed and outputs[index]:
            outputs[index] = [
                tensors.with_written_shape(definition.outputs[index].name, outputs[index][0], words)
            ]
    return _with_outputs(launch, definition, outputs)


def _with_outputs(launch: Launch, definition: _host.Definition, outputs: _Lists) -> Launch:
    pairs = zip(definition.outputs, outputs, strict=True)
    launch.outputs = [some if output.is_list else next(iter(some), None) for output, some in pairs]
    return launch

"""Reads op_host/<op>.toml. Every error names the file and the key."""

import keyword
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

import tomli

from cannery._spec import rules
from cannery._spec.spec import (
    ATTRIBUTE_TYPES,
    CHIPS,
    ELEMENT_TYPES,
    Attribute,
    Check,
    Input,
    Output,
    RandomTensor,
    Spec,
    TypeVariable,
)

FORMAT_VERSION = 1
# CANN turns op types back into snake case, so a word may not start with a digit.
NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*")
NAME_RULE = "must be lower-case words joined by _, and no reserved word"
# Generated Python and C++, CANN's included, use names as they are.
_CPP_WORDS = """auto bool case catch char const default delete do double enum export extern false float friend
goto inline int long namespace new operator private protected public register short signed sizeof static
struct switch template this throw true typedef typename union unsigned using virtual void volatile"""
_GENERATED_WORDS = "arg attr options os re result rules src tiling visitor workspace"
_RESERVED = {*keyword.kwlist, *_CPP_WORDS.split(), *_GENERATED_WORDS.split()}
_REQUIRED: Any = object()


class SpecError(ValueError):
    pass


def is_valid_name(name: str) -> bool:
    return NAME.fullmatch(name) is not None and name not in _RESERVED


class _Table:
    """A TOML table that knows where it stands, and holds only the given keys."""

    def __init__(self, values: dict[str, Any], path: Path, prefix: str, keys: Collection[str]) -> None:
        self._values, self._path, self._prefix = values, path, prefix
        for key in sorted(values.keys() - set(keys)):
            self.fail(key, f"unknown key; expected one of {', '.join(keys)}")

    def fail(self, key: str, problem: str) -> NoReturn:
        raise SpecError(f"{self._path}: {self._prefix}{key}: {problem}")

    def has(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str, kind: type, default: Any = _REQUIRED, among: Collection[str] = ()) -> Any:
        if key in self._values:
            return self._checked(key, self._values[key], kind, among)
        if default is _REQUIRED:
            self.fail(key, "is missing")
        return default

    def items(self, key: str, kind: type, default: Any = _REQUIRED, among: Collection[str] = ()) -> Any:
        values = tuple(self._checked(key, value, kind, among) for value in self.get(key, list, default))
        if kind is str and (len(set(values)) < len(values) or (default is _REQUIRED and not values)):
            self.fail(key, "must list one or more values, each once")
        return values

    def table(self, key: str, keys: Collection[str]) -> "_Table":
        return _Table(self.get(key, dict), self._path, f"{self._prefix}{key}.", keys)

    def named_tables(self, key: str, keys: Collection[str]) -> Iterator[tuple[str, "_Table"]]:
        values = self.get(key, dict, {})
        group = _Table(values, self._path, f"{key}.", values)
        for name in values:
            if not is_valid_name(name):
                group.fail(name, f"the name {NAME_RULE}")
            yield name, group.table(name, keys)

    def listed_tables(self, key: str, keys: Collection[str]) -> Iterator["_Table"]:
        for index, values in enumerate(self.items(key, dict, [])):
            yield _Table(values, self._path, f"{key}[{index}].", keys)

    def rule(self, key: str, translate: Callable[..., rules.Rule], *context: Any) -> rules.Rule:
        try:
            return translate(self.get(key, str), *context)
        except rules.RuleError as error:
            self.fail(key, str(error))

    def _checked(self, key: str, value: Any, kind: type, among: Collection[str]) -> Any:
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind:
            self.fail(key, f"must be of type {kind.__name__}, got {value!r}")
        if among and value not in among:
            self.fail(key, f"must be one of {', '.join(among)}, got {value!r}")
        return value


def read_specs(folder: Path, package: str) -> list[Spec]:
    return [read_spec(path, package) for path in sorted(folder.glob("*.toml"))]


def read_spec(path: Path, package: str = "cannery") -> Spec:
    top = _open(path)
    types = {name: _type_variable(table) for name, table in top.named_tables("types", ("npu", "cpu_only"))}
    type_names = [*types, *ELEMENT_TYPES]
    inputs = tuple(
        Input(
            name,
            table.get("type", str, among=type_names),
            table.get("optional", bool, False),
            table.get("strided_from", int, 0),
        )
        for name, table in top.named_tables("inputs", ("type", "optional", "strided_from"))
    )
    attributes = tuple(_attribute(*named) for named in top.named_tables("attributes", ("type", "choices")))
    names: dict[str, rules.Kind] = {tensor.name: "shape" for tensor in inputs}
    names |= {a.name: a.choices or ("bool" if a.type == "bool" else "number") for a in attributes}
    outputs = tuple(
        Output(
            name,
            table.get("type", str, among=type_names),
            table.rule("shape", rules.translate, names, "shape"),
            table.get("zeroed", bool, False),
        )
        for name, table in top.named_tables("outputs", ("type", "shape", "zeroed"))
    )
    spec = Spec(
        package=package,
        name=path.stem,
        summary=top.get("summary", str),
        chips=top.items("chips", str, among=CHIPS),
        tolerance=top.get("tolerance", float, 0.0),
        auto_sync=top.get("auto_sync", bool, True),
        types=types,
        inputs=inputs,
        outputs=outputs,
        attributes=attributes,
        checks=tuple(
            Check(
                table.rule("holds", rules.translate, names, "bool"),
                table.rule("message", rules.translate_message, names),
            )
            for table in top.listed_tables("checks", ("holds", "message"))
        ),
        samples=tuple(_sample(table, inputs, attributes) for table in top.listed_tables("samples", names)),
    )
    _check_whole(spec, top)
    return spec


def _open(path: Path) -> _Table:
    if not is_valid_name(path.stem):
        raise SpecError(f"{path}: an operator's name {NAME_RULE}")
    try:
        values = tomli.loads(path.read_text(encoding="utf-8-sig"))
    except (tomli.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SpecError(f"{path}: is not TOML in UTF-8: {error}") from None
    # The version comes first: a later format may have keys that this one lacks.
    unchecked = _Table(values, path, "", values)
    version = unchecked.get("format_version", int)
    if version != FORMAT_VERSION:
        unchecked.fail("format_version", f"this release reads version {FORMAT_VERSION}, got {version}")
    sections = ("types", "inputs", "outputs", "attributes", "checks", "samples")
    return _Table(
        values, path, "", ("format_version", "summary", "chips", "tolerance", "auto_sync", *sections)
    )


def _type_variable(table: _Table) -> TypeVariable:
    on_npu = table.items("npu", str, among=[name for name in ELEMENT_TYPES if name != "float64"])
    return TypeVariable(on_npu, table.items("cpu_only", str, [], among=ELEMENT_TYPES))


def _attribute(name: str, table: _Table) -> Attribute:
    kind = table.get("type", str, among=ATTRIBUTE_TYPES)
    if kind != "choice" and table.has("choices"):
        table.fail("choices", 'goes only with type = "choice"')
    choices = table.items("choices", str) if kind == "choice" else ()
    for choice in choices:
        if not NAME.fullmatch(choice):
            table.fail("choices", f"must be lower-case words joined by _, got {choice!r}")
    return Attribute(name, kind, choices)


def _sample(table: _Table, inputs: tuple[Input, ...], attributes: tuple[Attribute, ...]) -> dict[str, Any]:
    """The operator's arguments in order, with a recipe in place of each tensor."""
    sample: dict[str, Any] = dict.fromkeys(tensor.name for tensor in inputs)
    for tensor in inputs:
        if table.has(tensor.name) or not tensor.optional:
            recipe = table.table(tensor.name, ("shape", "low", "high"))
            low, high = recipe.get("low", float, 0.0), recipe.get("high", float, 1.0)
            sample[tensor.name] = RandomTensor(recipe.items("shape", int), low, high)
    return sample | {a.name: table.get(a.name, a.spelling.python, among=a.choices) for a in attributes}


def _check_whole(spec: Spec, top: _Table) -> None:
    if "\n" in spec.summary:
        top.fail("summary", "must be one line")
    for key, entries in (("inputs", spec.inputs), ("outputs", spec.outputs), ("samples", spec.samples)):
        if not entries:
            top.fail(key, "needs at least one entry")
    if spec.inputs[0].optional:
        top.fail(f"inputs.{spec.inputs[0].name}.optional", "the first input cannot be optional")
    for tensor in spec.inputs:
        # The stride of an axis of length 1 says nothing about the view.
        if tensor.strided_from != 0 and tensor.strided_from < 2:
            top.fail(f"inputs.{tensor.name}.strided_from", "must be 0, or at least 2")
    seen = {tensor.name for tensor in spec.inputs}
    for key, group in (("outputs", spec.outputs), ("attributes", spec.attributes)):
        for entry in group:
            if entry.name in seen:
                top.fail(f"{key}.{entry.name}", "the name is already taken")
            seen.add(entry.name)
    # CANN picks the kernel, and infers the outputs' types, from the required inputs alone.
    for name, variable in spec.types.items():
        decides = len(variable.npu) > 1 or any(output.type == name for output in spec.outputs)
        if decides and not any(tensor.type == name and not tensor.optional for tensor in spec.inputs):
            top.fail(f"types.{name}", "no required input has this type")
    for chip in spec.chips:
        if not spec.rows_on(chip):
            top.fail("chips", f"{chip} has none of the operator's types")

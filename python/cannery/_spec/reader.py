"""Reads op_host/<op>.toml into a Spec, and checks that its parts fit together."""

import math
import re
from pathlib import Path
from typing import Any

from cannery._spec import rules
from cannery._spec.fragments import SpecFiles
from cannery._spec.names import NAME, NAME_RULE, is_valid_name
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
from cannery._spec.table import SpecError, Table

_MAX_TYPE_ROWS = 10_000
_MAX_FLOAT32 = 3.4028234e38


def read_specs(folder: Path, package: str) -> list[Spec]:
    # Editors and macOS leave hidden files, such as ._hypot.toml, beside the real ones.
    return [read_spec(path, package) for path in sorted(folder.glob("[!.]*.toml"))]


def read_spec(path: Path, package: str = "cannery") -> Spec:
    if not is_valid_name(path.stem):
        raise SpecError(f"{path}: an operator's name {NAME_RULE}")
    files = SpecFiles(path)
    _check_names_are_unique(files)
    types = {name: _type_variable(t) for name, t in files.named_tables("types", ("npu", "cpu_only")).items()}
    type_names = [*types, *ELEMENT_TYPES]
    inputs, attributes = _arguments(files, type_names)
    names = _rule_names(files, inputs, attributes)
    spec = Spec(
        package=package,
        name=path.stem,
        summary=files.top.get("summary", str),
        torch_overload=files.top.get("torch_overload", str, "default"),
        chips=files.holder("chips").items("chips", str, among=CHIPS),
        tolerance=files.holder("tolerance").get("tolerance", float, 0.0),
        auto_sync=files.holder("auto_sync").get("auto_sync", bool, True),
        independent_repeats=files.holder("independent_repeats").get("independent_repeats", bool, False),
        types=types,
        inputs=inputs,
        outputs=tuple(
            Output(
                name,
                table.get("type", str, among=type_names),
                table.rule("shape", rules.translate, names, "shape"),
                table.get("zeroed", bool, False),
            )
            for name, table in files.named_tables("outputs", ("type", "shape", "zeroed")).items()
        ),
        attributes=attributes,
        checks=tuple(
            Check(
                table.rule("holds", rules.translate, names, "bool"),
                table.rule("message", rules.translate_message, names),
            )
            for table in files.listed_tables("checks", ("holds", "message"))
        ),
        samples=tuple(
            _sample(table, inputs, attributes)
            for table in files.listed_tables("samples", [entry.name for entry in inputs + attributes])
        ),
    )
    _check_whole(spec, files)
    return spec


def _check_names_are_unique(files: SpecFiles) -> None:
    seen = set()
    for section in ("inputs", "outputs", "attributes", "rules"):
        for name, group in files.entries(section).items():
            if name in seen:
                group.fail(name, "the name is already taken")
            seen.add(name)


def _type_variable(table: Table) -> TypeVariable:
    on_npu = table.items("npu", str, among=[name for name in ELEMENT_TYPES if name != "float64"])
    return TypeVariable(on_npu, table.items("cpu_only", str, [], among=ELEMENT_TYPES))


def _arguments(files: SpecFiles, type_names: list[str]) -> tuple[tuple[Input, ...], tuple[Attribute, ...]]:
    inputs = files.named_tables("inputs", ("type", "optional", "strided_from"))
    attributes = files.named_tables("attributes", ("type", "choices", "default"))
    if not inputs:
        files.top.fail("inputs", "needs at least one entry")
    standing, holder = [*inputs, *attributes], files.holder("arguments")
    order = holder.items("arguments", str, standing, among=standing)
    if missing := [name for name in standing if name not in order]:
        holder.fail("arguments", f"must list every input and attribute, and lacks {', '.join(missing)}")
    input_names, attribute_names = order[: len(inputs)], order[len(inputs) :]
    if set(input_names) != inputs.keys():
        holder.fail("arguments", "must list the inputs before the attributes")
    if inputs[order[0]].get("optional", bool, False):
        inputs[order[0]].fail("optional", "the first input cannot be optional")
    return (
        tuple(_input(name, inputs[name], type_names) for name in input_names),
        tuple(_attribute(name, attributes[name]) for name in attribute_names),
    )


def _input(name: str, table: Table, type_names: list[str]) -> Input:
    strided_from = table.get("strided_from", int, 0)
    # The stride of an axis of length 1 says nothing about the view.
    if strided_from != 0 and strided_from < 2:
        table.fail("strided_from", "must be 0, or at least 2")
    optional = table.get("optional", bool, False)
    return Input(name, table.get("type", str, among=type_names), optional, strided_from)


def _attribute(name: str, table: Table) -> Attribute:
    kind = table.get("type", str, among=ATTRIBUTE_TYPES)
    if kind != "choice" and table.has("choices"):
        table.fail("choices", 'goes only with type = "choice"')
    choices = table.items("choices", str) if kind == "choice" else ()
    for choice in choices:
        if not NAME.fullmatch(choice):
            table.fail("choices", f"must be lower-case words joined by _, got {choice!r}")
    attribute = Attribute(name, kind, choices)
    if not table.has("default"):
        return attribute
    default = _attribute_value(table, "default", attribute)
    items = default if attribute.spelling.is_list else [default]
    if attribute.spelling.python is float and not all(abs(item) <= _MAX_FLOAT32 for item in items):
        table.fail("default", f"must be finite in float32, got {default}")
    return Attribute(name, kind, choices, default)


def _attribute_value(table: Table, key: str, attribute: Attribute) -> Any:
    if attribute.default is not None and not table.has(key):
        return attribute.default
    if attribute.spelling.is_list:
        return table.items(key, attribute.spelling.python)
    return table.get(key, attribute.spelling.python, among=attribute.choices)


def _rule_names(
    files: SpecFiles, inputs: tuple[Input, ...], attributes: tuple[Attribute, ...]
) -> dict[str, rules.Rule]:
    """What each name in a rule stands for. A named rule may use those before it."""
    names = {tensor.name: rules.input_rule(tensor.name) for tensor in inputs}
    names |= {a.name: rules.attribute_rule(a.name, a.choices or a.type) for a in attributes}
    for name, group in files.entries("rules").items():
        rule = group.rule(name, rules.translate, names)
        names[name] = rules.Rule(rule.kind, f"({rule.python})", f"({rule.cpp})")
    return names


def _sample(table: Table, inputs: tuple[Input, ...], attributes: tuple[Attribute, ...]) -> dict[str, Any]:
    """The operator's arguments in order, with a recipe in place of each tensor."""
    sample: dict[str, Any] = dict.fromkeys(tensor.name for tensor in inputs)
    for tensor in inputs:
        if table.has(tensor.name) or not tensor.optional:
            sample[tensor.name] = _random_tensor(table.table(tensor.name).only(("shape", "low", "high")))
    return sample | {a.name: _attribute_value(table, a.name, a) for a in attributes}


def _random_tensor(recipe: Table) -> RandomTensor:
    shape = recipe.items("shape", int)
    if any(size < 0 for size in shape):
        recipe.fail("shape", f"a size cannot be negative, got {list(shape)}")

    def bound(key: str, default: float) -> float | tuple[float, ...]:
        if not isinstance(recipe.values.get(key), list):
            return recipe.get(key, float, default)
        values = recipe.items(key, float)
        if not values or shape[-1:] != (len(values),):
            recipe.fail(key, f"must be one number, or one for each column of shape {list(shape)}")
        return values

    return RandomTensor(shape, bound("low", 0.0), bound("high", 1.0))


def _check_whole(spec: Spec, files: SpecFiles) -> None:
    if len(f"{spec.summary}.".splitlines()) > 1:
        files.top.fail("summary", "must be one line")
    if not re.fullmatch(r"default|v[0-9]+", spec.torch_overload):
        files.top.fail("torch_overload", f"must be a version such as 'v2', got {spec.torch_overload!r}")
    for key, entries in (("outputs", spec.outputs), ("samples", spec.samples)):
        if not entries:
            files.top.fail(key, "needs at least one entry")
    # CANN picks the kernel, and infers the outputs' types, from the required inputs alone.
    for name, variable in spec.types.items():
        decides = len(variable.npu) > 1 or any(output.type == name for output in spec.outputs)
        if decides and not any(tensor.type == name and not tensor.optional for tensor in spec.inputs):
            files.entries("types")[name].fail(name, "no required input has this type")
    if math.prod(len(types.npu + types.cpu_only) for types in spec.types.values()) > _MAX_TYPE_ROWS:
        files.top.fail("types", f"may have at most {_MAX_TYPE_ROWS} combinations")
    for chip in spec.chips:
        if not spec.rows_on(chip):
            files.holder("chips").fail("chips", f"{chip} has none of the operator's types")

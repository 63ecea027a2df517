"""What an operator's spec says, and what follows from it."""

import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cannery import _chips
from cannery._spec.rules import Rule


class ElementType(NamedTuple):
    """One element type as each layer spells it. `code` is its value in ge::DataType and aclDataType."""

    code: int
    graph: str
    host: str
    kernel: str


ELEMENT_TYPES = {
    "float32": ElementType(0, "DT_FLOAT", "kFloat32", "float"),
    "float16": ElementType(1, "DT_FLOAT16", "kFloat16", "half"),
    "int8": ElementType(2, "DT_INT8", "kInt8", "int8_t"),
    "int32": ElementType(3, "DT_INT32", "kInt32", "int32_t"),
    "uint8": ElementType(4, "DT_UINT8", "kUint8", "uint8_t"),
    "int16": ElementType(6, "DT_INT16", "kInt16", "int16_t"),
    "int64": ElementType(9, "DT_INT64", "kInt64", "int64_t"),
    "float64": ElementType(11, "DT_DOUBLE", "kFloat64", "double"),
    "bool": ElementType(12, "DT_BOOL", "kBool", "bool"),
    "bfloat16": ElementType(27, "DT_BF16", "kBfloat16", "bfloat16_t"),
}


class AttributeType(NamedTuple):
    """One attribute type as each layer spells it. For a list, `python` is the type of its items."""

    python: type
    schema: str
    op_def: str
    host: str
    aclnn: str

    @property
    def is_list(self) -> bool:
        return self.schema.endswith("[]")


ATTRIBUTE_TYPES = {
    "int": AttributeType(int, "int", "Int", "int64_t", "int64_t"),
    "float": AttributeType(float, "float", "Float", "double", "double"),
    "bool": AttributeType(bool, "bool", "Bool", "bool", "bool"),
    "choice": AttributeType(str, "str", "String", "", "char*"),
    "int_list": AttributeType(int, "int[]", "ListInt", "std::vector<int64_t>", "const aclIntArray*"),
    "float_list": AttributeType(float, "float[]", "ListFloat", "std::vector<double>", "const aclFloatArray*"),
}

CHIPS = tuple(_chips.CHIPS)

# Exported models hold it, so it rises whenever a node's inputs or attributes change meaning.
ONNX_VERSION = 1

# An element type for each tensor, by name. CANN compiles the kernel once per row.
TypeRow = dict[str, str]


def camel_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def _cpp_literal(value: bool | int | float | str) -> str:
    if isinstance(value, float):
        return f"float({value!r})"
    return "INT64_MIN" if value == -(1 << 63) else json.dumps(value)


@dataclass(frozen=True)
class TypeVariable:
    npu: tuple[str, ...]
    cpu_only: tuple[str, ...]


@dataclass(frozen=True)
class Input:
    name: str
    type: str
    optional: bool
    strided_from: int

    @property
    def schema(self) -> str:
        return f"Tensor{'?' if self.optional else ''} {self.name}"


@dataclass(frozen=True)
class Output:
    name: str
    type: str
    shape: Rule
    zeroed: bool


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    choices: tuple[str, ...]
    default: Any = None  # None where the attribute is required.

    @property
    def spelling(self) -> AttributeType:
        return ATTRIBUTE_TYPES[self.type]

    @property
    def host_type(self) -> str:
        return self.spelling.host or camel_case(self.name)

    @property
    def schema(self) -> str:
        return f"{self.spelling.schema} {self.name}"

    @property
    def op_def_default(self) -> str:
        """The default as the OpDef takes it, in C++. Empty if there is none."""
        if self.default is None:
            return ""
        if not self.spelling.is_list:
            return _cpp_literal(self.default)
        item = "int64_t" if self.spelling.python is int else "float"
        return f"std::vector<{item}>{{{', '.join(map(_cpp_literal, self.default))}}}"


@dataclass(frozen=True)
class Check:
    holds: Rule
    message: Rule


@dataclass(frozen=True)
class RandomTensor:
    """A sample input: uniform values in [low, high). A bound may be given for each column."""

    shape: tuple[int, ...]
    low: float | tuple[float, ...]
    high: float | tuple[float, ...]


@dataclass(frozen=True)
class Spec:
    package: str
    name: str
    summary: str
    torch_overload: str
    chips: tuple[str, ...]
    tolerance: float
    auto_sync: bool
    independent_repeats: bool
    types: dict[str, TypeVariable]
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    attributes: tuple[Attribute, ...]
    checks: tuple[Check, ...]
    samples: tuple[dict[str, Any], ...]

    @property
    def camel_name(self) -> str:
        return camel_case(self.name)

    @property
    def op_type(self) -> str:
        """CANN's op types share one namespace with the vendor's own."""
        return camel_case(self.entry)

    @property
    def full_name(self) -> str:
        return f"{self.package}.{self.name}"

    @property
    def torch_name(self) -> str:
        return f"{self.package}::{self.name}"

    @property
    def overload_name(self) -> str:
        """The name within the package's torch library, such as `hypot` or `nms_rotated.v2`."""
        return self.name if self.torch_overload == "default" else f"{self.name}.{self.torch_overload}"

    @property
    def namespace(self) -> str:
        """The C++ namespace of the operator's Call, MakePlan and Run."""
        return f"{self.package}::{self.name}"

    @property
    def tiling_struct(self) -> str:
        return f"{self.package}::{self.camel_name}Tiling"

    @property
    def onnx_domain(self) -> str:
        return self.package

    @property
    def onnx_name(self) -> str:
        """The exported node as ATC looks its parser up."""
        return f"{self.onnx_domain}::{ONNX_VERSION}::{self.op_type}"

    @property
    def entry(self) -> str:
        return f"{self.package}_{self.name}"

    @property
    def tensors(self) -> tuple[Input | Output, ...]:
        return self.inputs + self.outputs

    @property
    def arguments(self) -> tuple[Input | Attribute, ...]:
        return self.inputs + self.attributes

    @property
    def schema(self) -> str:
        results = ", ".join("Tensor" for _ in self.outputs)
        results = results if len(self.outputs) == 1 else f"({results})"
        arguments = ", ".join(argument.schema for argument in self.arguments)
        return f"{self.overload_name}({arguments}) -> {results}"

    @property
    def graph_refusal(self) -> str | None:
        """Why ATC and torchair cannot run the operator, or None if they can."""
        zeroed = [output.name for output in self.outputs if output.zeroed]
        if not zeroed:
            return None
        return (
            f"{self.full_name} cannot run in a CANN graph, where nothing clears {' and '.join(zeroed)} "
            "before the kernel starts. Let the kernel write the zeros, and remove `zeroed` from the spec"
        )

    def with_defaults(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        """The arguments of a call that may leave out attributes at its end."""
        declared = self.arguments
        if len(arguments) > len(declared):
            raise TypeError(f"{self.name} takes {len(declared)} arguments, got {len(arguments)}")
        defaults = []
        for missing in declared[len(arguments) :]:
            if isinstance(missing, Attribute) and missing.default is not None:
                defaults.append(missing.default)
            elif isinstance(missing, Input) and missing.optional:
                defaults.append(None)
            else:
                raise TypeError(f"{self.name} is missing the argument {missing.name}")
        return (*arguments, *defaults)

    @cached_property
    def cpu_rows(self) -> list[TypeRow]:
        return self._rows({name: types.npu + types.cpu_only for name, types in self.types.items()})

    @cached_property
    def npu_rows(self) -> list[TypeRow]:
        return self._rows({name: types.npu for name, types in self.types.items()})

    def rows_on(self, chip: str) -> list[TypeRow]:
        missing = set(_chips.CHIPS[chip].missing_types)
        return [row for row in self.npu_rows if missing.isdisjoint(row.values())]

    def type_source(self, output: Output) -> Input | None:
        """The input whose element type `output` has, or None where its type is fixed."""
        if output.type not in self.types:
            return None
        return next(tensor for tensor in self.inputs if tensor.type == output.type and not tensor.optional)

    def _rows(self, variables: dict[str, tuple[str, ...]]) -> list[TypeRow]:
        bindings = (dict(zip(variables, row, strict=True)) for row in itertools.product(*variables.values()))
        return [{t.name: binding.get(t.type, t.type) for t in self.tensors} for binding in bindings]


def kernel_defines(row: TypeRow) -> dict[str, str]:
    """The macros that CANN defines when it compiles a kernel for `row`."""
    return {f"DTYPE_{name.upper()}": ELEMENT_TYPES[element].kernel for name, element in row.items()}

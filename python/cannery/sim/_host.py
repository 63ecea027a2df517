"""Runs operators' own inference and tiling. The other side is framework/cann_host/python_api.cpp."""

import ctypes
import functools
import numbers
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from cannery._paths import BUILT


class TensorInfo(NamedTuple):
    code: int  # The element type, as a ge::DataType.
    shape: Sequence[int]
    strides: Sequence[int] = ()  # If empty, tiling is told none.
    address: int = 0  # Host code may read the inputs that its OpDef marks ValueDepend.


# For each of the OpDef's parameters: no tensor if it is absent, one, or those of a dynamic list.
Tensors = Sequence[Sequence[TensorInfo]]


class Parameter(NamedTuple):
    name: str
    optional: bool
    is_list: bool
    kernel_writes_shape: bool


class Attribute(NamedTuple):
    name: str
    kind: str  # The OpAttrDef call that declares it, such as "ListInt".
    required: bool


@dataclass(frozen=True)
class Definition:
    launches_empty: bool  # Whether the kernel runs even if every output is empty.
    inputs: list[Parameter] = field(default_factory=list)
    outputs: list[Parameter] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    chips: dict[str, dict[str, str]] = field(default_factory=dict)  # Each chip's ExtendCfgInfo.


class Field(NamedTuple):
    """Of a struct that BEGIN_TILING_DATA_DEF declares."""

    type: str
    name: str
    length: int  # 0 unless it is an array.


@dataclass(frozen=True)
class Request:
    op_type: str
    soc: str
    inputs: Tensors
    outputs: Tensors
    attributes: Mapping[str, Any]  # The OpDef's defaults stand in for those left out.
    checks_outputs: bool = True  # Whether the outputs must be those that inference gives.
    cores: int = 0  # How many vector cores tiling is told of. 0 means all of the chip's.


@dataclass(frozen=True)
class Plan:
    tiling: bytes
    blocks: int
    tiling_key: int
    workspace_bytes: int  # Without the part that CANN keeps to itself.
    initial_values: list[float | None]  # What CANN fills each output with first.
    types: list[int]  # Of each input and then each output, absent ones included.
    formats: list[int]


class _Row(NamedTuple):
    tag: str
    text: str = ""
    numbers: Sequence[int] = ()


class _NativeRow(ctypes.Structure):
    _fields_ = (
        ("tag", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("numbers", ctypes.POINTER(ctypes.c_int64)),
        ("count", ctypes.c_uint64),
    )


_TakeRow = ctypes.CFUNCTYPE(None, ctypes.POINTER(_NativeRow))


class HostLibrary:
    """A library of OpDefs with their callbacks. A call that an operator refuses raises ValueError."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.definitions: dict[str, Definition] = {}
        self.structs: dict[str, list[Field]] = {}  # Each stands after those that it holds.
        self.registered_structs: dict[str, str] = {}  # By "OpType" or "OpType_<tiling key>".
        for tag, text, values in self._ask("contents", []):
            if tag == "operator":
                definition = self.definitions[text] = Definition(bool(values[0]))
            elif tag in ("input", "output"):
                getattr(definition, f"{tag}s").append(Parameter(text, *map(bool, values)))
            elif tag == "attribute":
                kind, name = text.split(" ", 1)
                definition.attributes.append(Attribute(name, kind, bool(values[0])))
            elif tag == "chip":
                settings = definition.chips[text] = {}
            elif tag == "setting":
                key, value = text.split("=", 1)
                settings[key] = value
            elif tag == "struct":
                struct_name, self.structs[text] = text, []
            elif tag == "field":
                element, name = text.rsplit(" ", 1)
                self.structs[struct_name].append(Field(element, name, values[0]))
            else:
                self.registered_structs[text] = struct_name

    def infer(self, request: Request) -> Tensors:
        """Of the request's outputs, only the number in each list is read."""
        found = (
            TensorInfo(row.numbers[0], row.numbers[1:]) for row in self._ask("infer", self._rows(request))
        )
        return [[next(found) for _ in tensors] for tensors in request.outputs]

    def plan(self, request: Request) -> Plan:
        launch, tiling, types, formats, *initial = (
            row.numbers for row in self._ask("plan", self._rows(request))
        )
        blocks, tiling_key, workspace_bytes = (number % 2**64 for number in launch)
        values = [struct.unpack("d", struct.pack("q", *bits))[0] if bits else None for bits in initial]
        data = bytes(byte % 256 for byte in tiling)
        return Plan(data, blocks, tiling_key, workspace_bytes, values, list(types), list(formats))

    def _rows(self, request: Request) -> list[_Row]:
        rows = [_Row("operator", request.op_type, [request.checks_outputs])]
        rows.append(_Row("chip", request.soc, [request.cores]))
        for side, parameters in (("input", request.inputs), ("output", request.outputs)):
            for tensors in parameters:
                rows.append(_Row(side))
                for code, shape, strides, address in tensors:
                    rows.append(_Row("tensor", "", [code, address, len(shape), *shape, *strides]))

        declared = self.definitions[request.op_type].attributes
        names = [attribute.name for attribute in declared]
        if unknown := [name for name in request.attributes if name not in names]:
            raise TypeError(
                f"there is no attribute {unknown[0]!r}; the OpDef has {', '.join(names) or 'none'}"
            )
        for name, kind, _ in declared:
            value = request.attributes.get(name)
            if value is None:
                rows.append(_Row("default"))
            elif kind == "String" and isinstance(value, str):
                rows.append(_Row(kind, value))
            else:
                rows.append(_Row(kind, "", _numbers_of(name, kind, value)))
        return rows

    def _ask(self, question: str, rows: Sequence[_Row]) -> list[_Row]:
        answer: list[_Row] = []

        def take(pointer: Any) -> None:
            row = pointer.contents
            answer.append(_Row(row.tag.decode(), row.text.decode(errors="replace"), row.numbers[: row.count]))

        native = [
            _NativeRow(tag.encode(), text.encode(), (ctypes.c_int64 * len(values))(*values), len(values))
            for tag, text, values in rows
        ]
        table, count = (_NativeRow * len(native))(*native), ctypes.c_uint64(len(native))
        _planner().cannery_planner_ask(bytes(self._path), question.encode(), table, count, _TakeRow(take))
        if answer and answer[-1].tag in ("refusal", "failure"):
            raise (ValueError if answer[-1].tag == "refusal" else RuntimeError)(answer[-1].text)
        return answer


@functools.cache
def open_library(path: Path) -> HostLibrary:
    return HostLibrary(path)


@functools.cache
def _planner() -> ctypes.CDLL:
    return ctypes.CDLL(str(BUILT / "lib" / "libcannery_planner.so"))


def _numbers_of(name: str, kind: str, value: Any) -> list[int]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if kind.startswith("List") and isinstance(value, list | tuple):
        items = [_numbers_of(f"each item of {name}", kind.removeprefix("List"), item) for item in value]
        counted = [[len(item), *item] for item in items] if kind == "ListListInt" else items
        return [number for item in counted for number in item]
    if (kind == "Bool" and isinstance(value, bool)) or (
        kind == "Int" and isinstance(value, numbers.Integral)
    ):
        if not -(2**63) <= int(value) < 2**63:
            raise ValueError(f"{name} must fit int64, got {value}")
        return [int(value)]
    if kind == "Float" and isinstance(value, numbers.Real):
        return list(struct.unpack("q", struct.pack("d", value)))
    raise TypeError(f"{name} must be {kind}, got {value!r}")

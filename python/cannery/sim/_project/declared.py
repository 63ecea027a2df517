"""What an operator's host code declares, read from its text.

`cannery check` uses this, so that a kernel is checked quickly, and even if its host code does not compile.
"""

import contextlib
import re
from collections.abc import Iterable

from cannery.sim._host import Field
from cannery.sim._project.cpp_text import evaluate, split_list
from cannery.sim._project.element_types import BY_ENUMERATOR, tensor_macros
from cannery.sim._project.kernel_recipe import TilingStructs

_STRUCT = re.compile(
    r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\)((?:(?!BEGIN_TILING_DATA_DEF).)*?)\bEND_TILING_DATA_DEF",
    re.DOTALL,
)
_FIELD = re.compile(r"\bTILING_DATA_FIELD_DEF(?:_ARR|_STRUCT)?\s*\(((?:[^()]|\([^()]*\))*)\)")
_CONSTANT = re.compile(
    r"\bconst(?:expr)?\b[\w\s:]{0,100}?\b(\w+)\s*=\s*([^;{}]+);|#\s*define[ \t]+(\w+)[ \t]+(.+)"
)
_TENSOR = re.compile(r'\b(?:In|Out)put\s*\(\s*"(\w+)"\s*\)([^;]*)')
_DECLARES = re.compile(r"(?:#\s*define|\busing|\btypename|\bclass|\bconst\w*\s+\w+)\s+\Z")
_FIRST_TYPE = r"[^;]*?\b(DT_\w+)"


def chips_of(definition: str) -> list[str]:
    return re.findall(r'"(ascend\d\w+)"', definition)


def first_types(definition: str, kernel: str) -> dict[str, object]:
    """The macros of the OpDef's first types. A tensor that only the kernel's text tells of is float."""
    macros: dict[str, object] = {}
    used, own = set[str](), set[str]()
    for use in re.finditer(r"DTYPE_([A-Z][A-Z_\d]*)\b", kernel):
        before = kernel[max(use.start() - 60, 0) : use.start()]
        if re.search(r"(?:\W|\bORIG_)\Z", before[-6:]):
            (own if _DECLARES.search(before) else used).add(use[1])
    for name in sorted(used - own):
        macros |= tensor_macros(name, BY_ENUMERATOR["DT_FLOAT"].code)
    for name, calls in reversed(_TENSOR.findall(definition)):
        found = re.search(r"\bDataType(?:List)?\s*\(\s*\{?\s*([\w:]+)", calls)
        first = found[1].rpartition("::")[2] if found else "DT_FLOAT"
        if not first.startswith("DT_") and (found := re.search(rf"\b{first}\b{_FIRST_TYPE}", definition)):
            first = found[1]
        macros |= tensor_macros(name, BY_ENUMERATOR.get(first, BY_ENUMERATOR["DT_FLOAT"]).code)
    return macros


def tiling_structs(texts: Iterable[str]) -> TilingStructs:
    text = "\n".join(texts)
    constants: dict[str, int] = {}
    for name, value, macro, macro_value in _CONSTANT.findall(text) if "FIELD_DEF_ARR" in text else []:
        with contextlib.suppress(ValueError):
            constants[name or macro] = evaluate(value or macro_value, constants)

    def field(arguments: list[str]) -> Field:
        length = 0
        if len(arguments) > 2:
            # No code runs, so any length will do where the true one cannot be worked out.
            length = 64
            with contextlib.suppress(ValueError):
                length = evaluate(arguments[1], constants)
        return Field(arguments[0].removeprefix("optiling::"), arguments[-1], length)

    fields = {
        name: [field(arguments) for arguments in map(split_list, _FIELD.findall(body)) if arguments]
        for name, body in _STRUCT.findall(text)
    }
    return TilingStructs(
        fields, dict(re.findall(r"\bREGISTER_TILING_DATA_CLASS\s*\(\s*(\w+)\s*,\s*(\w+)", text))
    )

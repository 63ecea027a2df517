"""Finds what g++ accepts and the device's compiler does not, in g++'s dump of the kernel's functions."""

import graphlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DUMP_FLAG = "-fdump-tree-ssa-lineno-asmname"

_HEADER = re.compile(r"(?P<name>.*) \((?P<symbol>\S+), funcdef_no")
_PLACE = re.compile(r"\[([^][]*:\d+):\d+[^]]*\] ")
_DECLARATION = re.compile(r"\b(double|float|unsigned int|u?int(?:32|64)_t|size_t) ([\w.]+)[;,)]")
_CONVERSION = re.compile(r"\S+ = \(([\w ]+)\) (\S+);")
_CALL = re.compile(r"(?:^|= )(\w+) \(")
_VARIABLE = re.compile(r"[A-Za-z_][\w.]*")
# g++ turns a cast of a narrower type through int32_t into a direct one, so those cannot be told apart.
_UNSIGNED = re.compile(r"(long )*unsigned int|uint(32|64)_t|size_t")
_STANDARD_LIBRARY = re.compile(r"_Z(N?K?S[tabsiod]|nw|na|dl|da)")


@dataclass
class _Function:
    name: str
    symbol: str
    # ascendc/language.h spells __aicore__ as this attribute.
    is_marked: bool
    types: dict[str, str]
    statements: list[tuple[str, str]]  # (file:line, text)

    def type_of(self, variable: str) -> str:
        """Of a declared variable, or of one of its numbered versions."""
        return self.types.get(variable) or self.types.get(re.sub(r"_\d+(\(D\))?$", "", variable), "")


def _parse(text: str) -> _Function:
    header = _HEADER.match(text)
    assert header
    declarations, body = re.split(r"\n  <bb \d+> :", text, maxsplit=1)
    statements = [
        (place[1], _PLACE.sub("", line).strip())
        for line in body.splitlines()
        if (place := _PLACE.search(line))
    ]
    types = {variable: type_name for type_name, variable in _DECLARATION.findall(declarations)}
    is_marked = "no_stack_protector" in declarations
    return _Function(header["name"], header["symbol"], is_marked, types, statements)


def _needs_mark(function: _Function, source: str) -> bool:
    """Lambdas, constexpr functions and what the compiler writes itself go without __aicore__."""
    plain_name, removed = function.name, 1
    while removed:
        plain_name, removed = re.subn(r"<[^<>]*>", "", plain_name)
    *scopes, name = plain_name.split("::")
    if "lambda" in function.name or name.lstrip("~") in scopes or name == "operator=" or name.startswith("_"):
        return False
    return not re.search(rf"constexpr[^;{{}}(]*\b{re.escape(name)}\s*\(", source)


def _statement_fault(function: _Function, statement: str) -> str | None:
    if "_vptr" in statement:
        return "the device has no virtual functions"
    if "double" in function.types.values() and "double" in map(
        function.type_of, _VARIABLE.findall(statement)
    ):
        return "the device has no double arithmetic; write float literals as 1.0f"
    if conversion := _CONVERSION.match(statement):
        to, source = conversion[1], function.type_of(conversion[2])
        if (to == "float" and _UNSIGNED.fullmatch(source)) or (source == "float" and _UNSIGNED.fullmatch(to)):
            return "the device cannot cast between float and an unsigned type; go through int32_t"
    if (call := _CALL.search(statement)) and _STANDARD_LIBRARY.match(call[1]):
        return "the device has no heap and no standard library"
    return None


def faults(dump: str, source: str, api_folder: Path) -> Iterator[str]:
    """`source` is the preprocessed text, whose line markers say which files are the system's."""
    prefixes = (f"{api_folder}/", "<stdin>", *set(re.findall(r'^# 1 "(.*)" 1 3', source, re.MULTILINE)))
    texts = dump.split(";; Function ")[1:]
    own = [
        _parse(text) for text in texts if (first := _PLACE.search(text)) and not first[1].startswith(prefixes)
    ]
    for function in own:
        if not function.is_marked and _needs_mark(function, source):
            yield f"{function.statements[0][0]}: error: {function.name} is not marked __aicore__"
        for place, statement in function.statements:
            if not place.startswith(prefixes) and (fault := _statement_fault(function, statement)):
                yield f"{place}: error: {fault}"

    callees = {
        function.symbol: {
            call[1]: place for place, text in function.statements if (call := _CALL.search(text))
        }
        for function in own
    }
    try:
        graphlib.TopologicalSorter(callees).prepare()
    except graphlib.CycleError as error:
        callee, caller = error.args[1][:2]
        yield f"{callees[caller][callee]}: error: the device has no recursion"

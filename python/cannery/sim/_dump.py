"""Reads g++'s dump of a file's functions, which it writes before it optimises them."""

import functools
import re
from dataclasses import dataclass

FLAG = "-fdump-tree-ssa-lineno-asmname"

_HEADER = re.compile(r"(?P<name>.*) \((?P<symbol>\S+), funcdef_no.*\n")
_ATTRIBUTES = re.compile(r"^__attribute__\(\((.*)\)\)$", re.MULTILINE)
_PLACE = re.compile(r"\[([^][]*):(\d+):\d+[^]]*\] ")
_DECLARATION = re.compile(r"\b(double|float|(?:unsigned )?int|u?int(?:32|64)_t|size_t) ([\w.]+)[;,)]")
_CALL = re.compile(r"(?:^|= )(\w+) \(")


@dataclass(frozen=True)
class Statement:
    file: str
    line: int
    text: str

    @property
    def callee(self) -> str:
        call = _CALL.search(self.text)
        return defining_symbol(call[1]) if call else ""


class Function:
    def __init__(self, text: str) -> None:
        header = _HEADER.match(text)
        assert header
        self.name, self.symbol = header["name"], header["symbol"]
        self._declarations, _, self._body = text.partition("\n  <bb ")
        attributes = _ATTRIBUTES.search(self._declarations)
        self.attributes = set(re.findall(r"\w+", attributes[1] if attributes else ""))
        first = _PLACE.search(self._body)
        self.file, self.line = (first[1], int(first[2])) if first else ("", 0)

    @functools.cached_property
    def statements(self) -> list[Statement]:
        return [
            Statement(place[1], int(place[2]), _PLACE.sub("", line).strip())
            for line in self._body.splitlines()
            if (place := _PLACE.search(line))
        ]

    @functools.cached_property
    def symbols(self) -> set[str]:
        """The functions that it calls, and the C++ functions and variables whose address it takes."""
        return {defining_symbol(symbol) for symbol in re.findall(r"\b_Z\w+|\b\w+(?= \()", self._body)}

    @functools.cached_property
    def types(self) -> dict[str, str]:
        """The dump does not tell two variables of one name apart, so a name with two types has none here."""
        declared = _DECLARATION.findall(self._declarations)
        types = {variable: type_name for type_name, variable in declared}
        unclear = {variable for type_name, variable in declared if types[variable] != type_name}
        return {variable: type_name for variable, type_name in types.items() if variable not in unclear}

    def type_of(self, variable: str) -> str:
        """Of a declared variable, or of one of its numbered versions."""
        return self.types.get(variable) or self.types.get(re.sub(r"_\d+(\(D\))?$", "", variable), "")


def defining_symbol(symbol: str) -> str:
    """A constructor or destructor is called by one symbol (C1, D1) and defined under another (C2, D2)."""
    return re.sub(r"([CD])1([EI])", r"\g<1>2\2", symbol) if symbol.startswith("_Z") else symbol


def read_functions(dump: str) -> list[Function]:
    return [Function(text) for text in re.split(r"^;; Function ", dump, flags=re.MULTILINE)[1:]]

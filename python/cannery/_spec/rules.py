"""Translates a spec's rules, written in a subset of Python, to Python and to C++11."""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

# What a name stands for: "shape", "number", "bool", or the choices of a choice attribute.
Kind = str | tuple[str, ...]


class Rule(NamedTuple):
    kind: Kind
    python: str
    cpp: str


class RuleError(ValueError):
    pass


_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.LShift: "<<"}
# C++ rounds a negative quotient the other way, and traps on a zero divisor.
_FLOORED = {"//": "FloorDivide", "%": "FloorRemainder"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
# Name in a rule: argument kinds, result kind, name in cannery._runtime.rules, name in op_host/common/dims.h.
_FUNCTIONS = {
    "len": (("shape",), "number", "rank", "Rank"),
    "numel": (("shape",), "number", "numel", "Numel"),
    "min": (("number", "number"), "number", "smaller", "Smaller"),
    "max": (("number", "number"), "number", "larger", "Larger"),
    "longest": (("shape", "shape"), "shape", "longest", "Longest"),
    "count_unequal": (("shape", "shape"), "number", "count_unequal", "CountUnequal"),
}


def translate(text: str, names: Mapping[str, Kind], kind: Kind | None = None) -> Rule:
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except SyntaxError as error:
        raise RuleError(f"{text!r} is not an expression ({error.msg})") from None
    return _Translator(names).expression(tree.body, kind)


def translate_message(text: str, names: Mapping[str, Kind]) -> Rule:
    """A text in which each {rule} stands for its value."""
    python, cpp = [], ["std::string()"]
    for index, piece in enumerate(re.split(r"\{(.*?)\}", text)):
        value = translate(piece, names) if index % 2 else None
        python.append(f"rules.show({value.python})" if value else repr(piece))
        cpp.append(f"Show({value.cpp})" if value else json.dumps(piece))
    return Rule("text", " + ".join(python), " + ".join(cpp))


def _join(kind: Kind, parts: Iterable[Rule], python: str, cpp: str) -> Rule:
    pythons, cpps = zip(*((part.python, part.cpp) for part in parts), strict=True)
    return Rule(kind, f"({f' {python} '.join(pythons)})", f"({f' {cpp} '.join(cpps)})")


class _Translator:
    def __init__(self, names: Mapping[str, Kind]) -> None:
        self._names = names

    def expression(self, node: ast.expr, kind: Kind | None = None) -> Rule:
        rule = self._translate(node, kind)
        if kind is not None and rule.kind != kind:
            wanted = f"a {kind}" if isinstance(kind, str) else f"one of {', '.join(kind)}"
            raise RuleError(f"{ast.unparse(node)} must be {wanted}")
        return rule

    def _translate(self, node: ast.expr, wanted: Kind | None) -> Rule:
        match node:
            case ast.Constant(bool(value)):
                return Rule("bool", str(value), str(value).lower())
            case ast.Constant(int(value)):
                return Rule("number", str(value), f"int64_t({value})")
            case ast.Constant(float(value)):
                return Rule("number", repr(value), repr(value))
            case ast.Constant(str(value)) if isinstance(wanted, tuple) and value in wanted:
                return Rule(wanted, repr(value), f"std::string({json.dumps(value)})")
            case ast.Constant(str(value)):
                return Rule("text", repr(value), json.dumps(value))
            case ast.Name(name):
                return self._name(name)
            case ast.List(items):
                sizes = [self.expression(item, "number") for item in items]
                python, cpp = "".join(f"{s.python}, " for s in sizes), ", ".join(s.cpp for s in sizes)
                return Rule("shape", f"({python})", f"Dims{{{cpp}}}")
            case ast.Subscript(shape, index):
                return self._subscript(self.expression(shape, "shape"), index)
            case ast.UnaryOp(ast.USub(), operand):
                number = self.expression(operand, "number")
                return Rule("number", f"(-{number.python})", f"(-{number.cpp})")
            case ast.UnaryOp(ast.Not(), operand):
                truth = self.expression(operand, "bool")
                return Rule("bool", f"(not {truth.python})", f"(!{truth.cpp})")
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return self._arithmetic(left, _ARITHMETIC[type(operator)], right)
            case ast.BoolOp(connective, values):
                symbols = ("and", "&&") if isinstance(connective, ast.And) else ("or", "||")
                return _join("bool", (self.expression(value, "bool") for value in values), *symbols)
            case ast.Compare(left, operators, rights):
                return _join("bool", map(self._compare, [left, *rights], operators, rights), "and", "&&")
            case ast.IfExp(test, body, other):
                truth, first = self.expression(test, "bool"), self.expression(body)
                second = self.expression(other, first.kind)
                python = f"({first.python} if {truth.python} else {second.python})"
                return Rule(first.kind, python, f"({truth.cpp} ? {first.cpp} : {second.cpp})")
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return self._call(name, arguments)
        raise RuleError(f"{ast.unparse(node)} is outside the language of rules")

    def _name(self, name: str) -> Rule:
        if name not in self._names:
            raise RuleError(f"{name} is not one of {', '.join(self._names)}")
        kind = self._names[name]
        if isinstance(kind, tuple):
            return Rule(kind, name, f"Spell({name})")
        return Rule(kind, f"_{name}_shape", f"{name}.shape") if kind == "shape" else Rule(kind, name, name)

    def _subscript(self, shape: Rule, index: ast.expr) -> Rule:
        if isinstance(index, ast.Slice) and index.step is None:
            start = self.expression(index.lower, "number") if index.lower else Rule("number", "", "0")
            stop = self.expression(index.upper, "number") if index.upper else Rule("number", "", "INT64_MAX")
            python = f"{shape.python}[{start.python}:{stop.python}]"
            return Rule("shape", python, f"Slice({shape.cpp}, {start.cpp}, {stop.cpp})")
        axis = self.expression(index, "number")
        return Rule("number", f"{shape.python}[{axis.python}]", f"At({shape.cpp}, {axis.cpp})")

    def _arithmetic(self, left: ast.expr, symbol: str, right: ast.expr) -> Rule:
        first = self.expression(left)
        if first.kind == "shape" and symbol == "+":
            second = self.expression(right, "shape")
            return Rule("shape", f"({first.python} + {second.python})", f"Concat({first.cpp}, {second.cpp})")
        first, second = (self.expression(side, "number") for side in (left, right))
        result = _join("number", (first, second), symbol, symbol)
        if symbol in _FLOORED:
            return result._replace(cpp=f"{_FLOORED[symbol]}({first.cpp}, {second.cpp})")
        return result

    def _compare(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Rule:
        first = self.expression(left)
        match left, operator, right:
            case ast.Name(name), ast.Is(), ast.Constant(None) if first.kind == "shape":
                return Rule("bool", f"{name} is None", f"!{name}.present")
            case ast.Name(name), ast.IsNot(), ast.Constant(None) if first.kind == "shape":
                return Rule("bool", f"{name} is not None", f"{name}.present")
            case _, ast.In(), ast.List(items) | ast.Tuple(items) if items:
                return _join("bool", (self._compare(left, ast.Eq(), item) for item in items), "or", "||")
        symbol = _COMPARISONS.get(type(operator))
        if symbol is None or (first.kind != "number" and symbol not in ("==", "!=")):
            raise RuleError(f"{ast.unparse(left)} cannot be compared in that way")
        return _join("bool", [first, self.expression(right, first.kind)], symbol, symbol)

    def _call(self, name: str, arguments: list[ast.expr]) -> Rule:
        kinds, result, python, cpp = _FUNCTIONS[name]
        if len(arguments) != len(kinds):
            raise RuleError(f"{name} takes {len(kinds)} argument(s), got {len(arguments)}")
        values = list(map(self.expression, arguments, kinds))
        pythons, cpps = ", ".join(v.python for v in values), ", ".join(v.cpp for v in values)
        return Rule(result, f"rules.{python}({pythons})", f"{cpp}({cpps})")

"""Translates a spec's rules, written in a subset of Python, to Python and to C++11.

The translations call cannery/_runtime/rules.py and op_host/common/rules.h.
"""

import ast
import json
import math
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

# What a value is: a key of _KIND_NAMES, or the words that a choice attribute may be.
Kind = str | tuple[str, ...]

_KIND_NAMES = {
    "shape": "a shape",
    "int": "an integer",
    "float": "a number",
    "bool": "true or false",
    "int_list": "a list of integers",
    "float_list": "a list of numbers",
    "text": "a text",
}
_NUMBERS = ("int", "float")
_LISTS = ("shape", "int_list", "float_list")
# The first kind may stand where the second is wanted.
_WIDER = {"int": "float", "int_list": "shape"}
_MAX_TRANSLATED_LENGTH = 50_000

# An operator in Python, and its function in C++, whose own operators overflow and round towards zero.
_ARITHMETIC = {
    ast.Add: ("+", "Add"),
    ast.Sub: ("-", "Subtract"),
    ast.Mult: ("*", "Multiply"),
    ast.Div: ("/", "Divide"),
    ast.FloorDiv: ("//", "FloorDivide"),
    ast.Mod: ("%", "Remainder"),
    ast.LShift: ("<<", "ShiftLeft"),
}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
# Name in a rule: argument kinds, result kind, name in Python, name in C++.
_FUNCTIONS = {
    "len": (("list",), "int", "rank", "Length"),
    "numel": (("shape",), "int", "numel", "Numel"),
    "min": (("number", "number"), "number", "smaller", "Min"),
    "max": (("number", "number"), "number", "larger", "Max"),
    "floor": (("float",), "int", "floor", "Floor"),
    "ceil": (("float",), "int", "ceil", "Ceil"),
    "round": (("float",), "int", "nearest", "Round"),
    "longest": (("shape", "shape"), "shape", "longest", "Longest"),
    "count_unequal": (("shape", "shape"), "int", "count_unequal", "CountUnequal"),
    "broadcast": (("shape", "shape"), "shape", "broadcast", "Broadcast"),
    "broadcastable": (("shape", "shape"), "bool", "broadcastable", "Broadcastable"),
}


@dataclass(frozen=True)
class Rule:
    kind: Kind
    python: str
    cpp: str
    is_input: bool = False


class RuleError(ValueError):
    pass


def input_rule(name: str) -> Rule:
    """What an input's name stands for."""
    return Rule("shape", f"_{name}_shape", f"rules::Ranked({name}.shape)", is_input=True)


def attribute_rule(name: str, kind: Kind) -> Rule:
    """What an attribute's name stands for. In C++ a choice is its position among the words."""
    if isinstance(kind, tuple):
        return Rule(kind, name, f"static_cast<int>({name})")
    return Rule(kind, f"(*{name},)" if kind in _LISTS else name, name)


def translate(text: str, names: Mapping[str, Rule], kind: Kind | None = None) -> Rule:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's remarks on odd syntax would name no file.
            # The brackets let a rule run over several lines.
            tree = ast.parse(f"({text}\n)", mode="eval")
        return _Translator(names).expression(tree.body, kind)
    except RuleError:
        raise
    except (SyntaxError, ValueError) as error:
        raise RuleError(f"{text!r} is not an expression ({error.args[0]})") from None
    except (MemoryError, RecursionError):
        raise RuleError("is nested too deeply") from None


def translate_message(text: str, names: Mapping[str, Rule]) -> Rule:
    """A text in which each {rule} stands for its value."""
    python, cpp = [], ["std::string()"]
    for index, piece in enumerate(re.split(r"\{([^{}\n]*)\}", text)):
        value = translate(piece, names) if index % 2 else None
        python.append(f"rules.show({value.python})" if value else repr(piece))
        cpp.append(_shown_in_cpp(value) if value else _cpp_text(piece))
    return Rule("text", " + ".join(python), " + ".join(cpp))


def _cpp_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("?", r"\?")  # Two of them would start a trigraph.


def _shown_in_cpp(value: Rule) -> str:
    if isinstance(value.kind, tuple):
        return f"std::vector<const char*>{{{', '.join(map(_cpp_text, value.kind))}}}.at({value.cpp})"
    return f"Show({value.cpp})"


def _join(kind: Kind, parts: Iterable[Rule], python: str, cpp: str) -> Rule:
    pythons, cpps = zip(*((part.python, part.cpp) for part in parts), strict=True)
    return Rule(kind, f"({f' {python} '.join(pythons)})", f"({f' {cpp} '.join(cpps)})")


def _as_kind(node: ast.expr, rule: Rule, kind: Kind) -> Rule:
    if rule.kind == kind:
        return rule
    if isinstance(rule.kind, str) and _WIDER.get(rule.kind) == kind:
        return Rule(kind, rule.python, f"static_cast<double>({rule.cpp})" if kind == "float" else rule.cpp)
    wanted = _KIND_NAMES[kind] if isinstance(kind, str) else f"one of {', '.join(kind)}"
    raise RuleError(f"{ast.unparse(node)} must be {wanted}")


class _Translator:
    def __init__(self, names: Mapping[str, Rule]) -> None:
        self._names = names

    def expression(self, node: ast.expr, kind: Kind | None = None) -> Rule:
        rule = self._translate(node, kind)
        if len(rule.cpp) > _MAX_TRANSLATED_LENGTH:
            raise RuleError("is too long, with the rules that it names written out")
        return rule if kind is None else _as_kind(node, rule, kind)

    def _translate(self, node: ast.expr, wanted: Kind | None) -> Rule:
        match node:
            case ast.Constant(bool(value)):
                return Rule("bool", str(value), str(value).lower())
            case ast.Constant(int(value)) if value < 1 << 63:
                return Rule("int", str(value), f"int64_t({value})")
            case ast.Constant(float(value)) if math.isfinite(value):
                return Rule("float", repr(value), repr(value))
            case ast.Constant(int() | float()):
                raise RuleError("holds a number that does not fit 64 bits")
            case ast.Constant(str(value)) if isinstance(wanted, tuple) and value in wanted:
                return Rule(wanted, repr(value), str(wanted.index(value)))
            case ast.Constant(str(value)) if value.isprintable():
                return Rule("text", repr(value), f"std::string({_cpp_text(value)})")
            case ast.Name(name) if name in self._names:
                return self._names[name]
            case ast.Name(name):
                raise RuleError(f"{name} is not one of {', '.join(self._names)}")
            case ast.List(items):
                sizes = [self.expression(item, "int") for item in items]
                python = "".join(f"{size.python}, " for size in sizes)
                cpp = ", ".join(f"rules::SizeOrUnknown([&] {{ return {size.cpp}; }})" for size in sizes)
                return Rule("shape", f"({python})", f"Dims{{{cpp}}}")
            case ast.Subscript(values, index):
                return self._subscript(self._list(values), index)
            case ast.UnaryOp(ast.USub(), ast.Constant() as operand):
                number = self._number(operand)
                return Rule(number.kind, f"(-{number.python})", f"(-{number.cpp})")
            case ast.UnaryOp(ast.USub(), operand):
                return self._arithmetic(ast.Constant(0), *_ARITHMETIC[ast.Sub], operand)
            case ast.UnaryOp(ast.Not(), operand):
                truth = self.expression(operand, "bool")
                return Rule("bool", f"(not {truth.python})", f"(!{truth.cpp})")
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return self._arithmetic(left, *_ARITHMETIC[type(operator)], right)
            case ast.BoolOp(connective, values):
                symbols = ("and", "&&") if isinstance(connective, ast.And) else ("or", "||")
                return _join("bool", (self.expression(value, "bool") for value in values), *symbols)
            case ast.Compare(left, operators, rights):
                return _join("bool", map(self._compare, [left, *rights], operators, rights), "and", "&&")
            case ast.IfExp(test, body, other):
                truth, (first, second) = self.expression(test, "bool"), self._alike(body, other)
                python = f"({first.python} if {truth.python} else {second.python})"
                return Rule(first.kind, python, f"({truth.cpp} ? {first.cpp} : {second.cpp})")
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return self._call(name, arguments)
        raise RuleError(f"{ast.unparse(node)} is outside the language of rules")

    def _number(self, node: ast.expr) -> Rule:
        rule = self.expression(node)
        return rule if rule.kind in _NUMBERS else _as_kind(node, rule, "float")

    def _list(self, node: ast.expr) -> Rule:
        rule = self.expression(node)
        return rule if rule.kind in _LISTS else _as_kind(node, rule, "shape")

    def _alike(self, left: ast.expr, right: ast.expr) -> tuple[Rule, Rule]:
        """Both as one kind: that of `left`, unless that of `right` is wider."""
        first = self.expression(left)
        second = self.expression(right, first.kind if isinstance(first.kind, tuple) else None)
        widens = isinstance(first.kind, str) and _WIDER.get(first.kind) == second.kind
        kind = second.kind if widens else first.kind
        return _as_kind(left, first, kind), _as_kind(right, second, kind)

    def _subscript(self, values: Rule, index: ast.expr) -> Rule:
        if isinstance(index, ast.Slice) and index.step is None:
            start = self.expression(index.lower, "int") if index.lower else Rule("int", "", "0")
            stop = self.expression(index.upper, "int") if index.upper else Rule("int", "", "INT64_MAX")
            python = f"{values.python}[{start.python}:{stop.python}]"
            return Rule(values.kind, python, f"Slice({values.cpp}, {start.cpp}, {stop.cpp})")
        position = self.expression(index, "int")
        cpp = f"At({values.cpp}, {position.cpp})"
        return Rule(
            "float" if values.kind == "float_list" else "int",
            f"{values.python}[{position.python}]",
            f"rules::Known({cpp})" if values.kind == "shape" else cpp,
        )

    def _arithmetic(self, left: ast.expr, symbol: str, function: str, right: ast.expr) -> Rule:
        first, second = self._alike(left, right)
        if symbol == "+" and first.kind in ("shape", "int_list"):
            kind, function = first.kind, "Concat"
        else:
            kind = "int" if symbol == "<<" or (symbol != "/" and first.kind == "int") else "float"
        first, second = _as_kind(left, first, kind), _as_kind(right, second, kind)
        python = f"({first.python} {symbol} {second.python})"
        return Rule(kind, python, f"rules::{function}({first.cpp}, {second.cpp})")

    def _compare(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Rule:
        match left, operator, right:
            case ast.Name(name), ast.Is(), ast.Constant(None) if self.expression(left).is_input:
                return Rule("bool", f"{name} is None", f"!{name}.present")
            case ast.Name(name), ast.IsNot(), ast.Constant(None) if self.expression(left).is_input:
                return Rule("bool", f"{name} is not None", f"{name}.present")
            case _, ast.In(), ast.List(items) | ast.Tuple(items) if items:
                return _join("bool", (self._compare(left, ast.Eq(), item) for item in items), "or", "||")
            case _, ast.NotIn(), _:
                return self.expression(ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.In()], [right])))
        symbol = _COMPARISONS.get(type(operator))
        sides = self._alike(left, right) if symbol else ()
        if not symbol or not sides or (sides[0].kind not in _NUMBERS and symbol not in ("==", "!=")):
            raise RuleError(f"{ast.unparse(left)} cannot be compared in that way")
        if sides[0].kind == "shape":
            known = [Rule("shape", side.python, f"rules::Known({side.cpp})") for side in sides]
            return _join("bool", known, symbol, symbol)
        return _join("bool", sides, symbol, symbol)

    def _call(self, name: str, arguments: list[ast.expr]) -> Rule:
        kinds, signature_result, python, cpp = _FUNCTIONS[name]
        if len(arguments) != len(kinds):
            raise RuleError(f"{name} takes {len(kinds)} argument(s), got {len(arguments)}")
        result: Kind = signature_result
        if kinds == ("list",):
            values = [self._list(arguments[0])]
        elif result == "number":
            values = list(self._alike(*arguments))
            result = "int" if values[0].kind == "int" else _as_kind(arguments[0], values[0], "float").kind
        else:
            values = list(map(self.expression, arguments, kinds))
        pythons, cpps = ", ".join(v.python for v in values), ", ".join(v.cpp for v in values)
        return Rule(result, f"rules.{python}({pythons})", f"rules::{cpp}({cpps})")

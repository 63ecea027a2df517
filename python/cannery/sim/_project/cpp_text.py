"""Reads simple facts out of C++ text."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

_COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')""", re.S
)
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.LShift: lambda value, bits: value << min(bits, 64),
}


def without_comments(text: str) -> str:
    return _COMMENT_OR_LITERAL.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)


def split_list(text: str) -> list[str]:
    """The items between the commas that no bracket encloses."""
    items, start, depth = [], 0, 0
    for found in re.finditer(r"[][(){},]", text):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0] == "," and depth == 0:
            items.append(text[start : found.start()].strip())
            start = found.end()
    return [item for item in (*items, text[start:].strip()) if item]


def evaluate(expression: str, constants: Mapping[str, int]) -> int:
    """The value of plain integer arithmetic or comparisons. Raises ValueError for anything else."""

    def value_of(node: Any) -> int:
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return node.value
        if isinstance(node, ast.Name):
            return {"true": 1, "false": 0, **constants}[node.id]
        if isinstance(node, ast.BoolOp):
            return (all if isinstance(node.op, ast.And) else any)(map(value_of, node.values))
        if isinstance(node, ast.Compare):
            (comparison,), (right,) = node.ops, node.comparators
            return _OPERATORS[type(comparison)](value_of(node.left), value_of(right))
        return _OPERATORS[type(node.op)](value_of(node.left), value_of(node.right))

    plain = re.sub(r"\b(0[xXb][\da-fA-F]+|\d+)[uUlL]+\b", r"\1", re.sub(r"\w*::", "", expression))
    plain = re.sub(r"\b0+(?=\d)", "0o", plain).replace("&&", " and ").replace("||", " or ")
    try:
        return int(value_of(ast.parse(f"({plain})", mode="eval").body))
    except (ArithmeticError, AttributeError, KeyError, MemoryError, RecursionError, SyntaxError, ValueError):
        raise ValueError(f"cannot work out the number {expression!r}") from None


def same_name(camel_or_snake: str) -> str:
    """Equal for an operator's type and its kernel's name, wherever the underscores stand."""
    return camel_or_snake.replace("_", "").lower()

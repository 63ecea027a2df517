"""Reads simple facts out of C++ text."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

_COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')""", re.S
)
_PLAIN_TOKENS = re.compile(r"(?:(?:0[xXb][\da-fA-F]+|\d+|[A-Za-z_]\w*)\b|[\s()+*/%|&=!<>-])*")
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
    ast.RShift: operator.rshift,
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
    refusal = ValueError(f"cannot work out the number {expression!r}")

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
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            return not value_of(node.operand)
        value = _OPERATORS[type(node.op)](value_of(node.left), value_of(node.right))
        if abs(value) >= 2**64:
            raise OverflowError
        return value

    # The expression is rewritten as Python, without namespaces, digit separators and suffixes.
    plain = re.sub(r"\b\w+::|::|(?<=\d)'(?=\d)", "", expression)
    plain = re.sub(r"\b(0[xXb][\da-fA-F]+|\d+)[uUlL]+\b", r"\1", plain)
    if not _PLAIN_TOKENS.fullmatch(plain):
        raise refusal
    plain = re.sub(r"\b0+(?=\d)", "0o", plain).replace("&&", " and ").replace("||", " or ")
    plain = re.sub("!(?!=)", "~", plain)  # Python's ~ binds as tightly as C's !, and its `not` does not.
    try:
        return int(value_of(ast.parse(f"({plain})", mode="eval").body))
    except (ArithmeticError, AttributeError, KeyError, MemoryError, RecursionError, SyntaxError, ValueError):
        raise refusal from None


def same_name(camel_or_snake: str) -> str:
    """Equal for an operator's type and its kernel's name, wherever the underscores stand."""
    return camel_or_snake.replace("_", "").lower()

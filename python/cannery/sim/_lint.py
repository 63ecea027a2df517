"""Finds what g++ accepts and the device's compiler does not. Host code in the same file is left alone."""

import graphlib
import re
from collections.abc import Callable, Iterator, Sequence

from cannery.sim._device_source import DEVICE
from cannery.sim._dump import Function, Statement, defining_symbol

# These are errors in device code only, so g++ is asked to warn.
WARNINGS = ["-Wdouble-promotion", "-Wvla", "-Wframe-larger-than=32768"]
# What kernels reach through the headers of the C library. The simulator has its own of each.
C_FUNCTIONS = ["memcpy", "memset", "abs", "labs", "llabs", "sqrtf", "printf", "__assert_fail"]

_WARNING = re.compile(
    r"^(.*?):(\d+):\d+: warning: (.* \[-W(?:double-promotion|vla|frame-larger-than=)\])$", re.MULTILINE
)
_CONVERSION = re.compile(r"\S+ = \(([\w ]+)\) (\S+);")
_UNSIGNED_CAST = "the device cannot cast between float and an unsigned type; go through int32_t"
_IMPLICIT = re.compile(r"^(.*?:\d+):\d+: warning: conversion from .*'float'", re.MULTILINE)
_VARIABLE = re.compile(r"[A-Za-z_][\w.]*")
# g++ turns a cast of a narrower type through int32_t into a direct one, so those cannot be told apart.
_UNSIGNED = re.compile(r"(long )*unsigned int|uint(32|64)_t|size_t")
# With <math.h>, the device's own abs and sqrt are those of namespace std. Limits are constants.
_STANDARD_LIBRARY = re.compile(r"_Z(?!St3abs|St4sqrt|NSt14numeric_limits)(N?K?S[tabsiod]|nw|na|dl|da)")
_INITIALISED = re.compile(r"^(_Z\w+)[\w.\[\]]* = |^_Z\w+ \(&(_Z\w+)")


def faults(
    functions: Sequence[Function], warnings: str, source: str, own_files: set[str], warn: Callable[[str], str]
) -> Iterator[str]:
    """`own_files` leaves out the system's and the simulator's. `warn` gives one more option's warnings."""
    on_device = _device_symbols(functions)
    own = [function for function in functions if function.file in own_files]
    device = [function for function in own if function.symbol in on_device]
    initialised = _initialised_by_code(functions)

    for function in device:
        if DEVICE not in function.attributes and _needs_mark(function, source):
            yield f"{function.file}:{function.line}: error: {function.name} is not marked __aicore__"
        for statement in function.statements:
            fault = _statement_fault(function, statement, initialised)
            if fault and statement.file in own_files:
                yield f"{statement.file}:{statement.line}: error: {fault}"
    for file, line, text in _WARNING.findall(warnings):
        before = [function for function in own if function.file == file and function.line <= int(line)]
        if before and max(before, key=lambda function: function.line).symbol in on_device:
            yield f"{file}:{line}: error: {text}"
    yield from _casts(device, own_files, warn)
    yield from _recursion(device)


def _device_symbols(functions: Sequence[Function]) -> set[str]:
    """The functions marked __aicore__ or __global__, and all that they reach."""
    by_symbol = {defining_symbol(function.symbol): function for function in functions}
    waiting = [function for function in functions if DEVICE in function.attributes]
    reached = {function.symbol for function in waiting}
    while waiting:
        for symbol in waiting.pop().symbols & by_symbol.keys():
            if by_symbol[symbol].symbol not in reached:
                reached.add(by_symbol[symbol].symbol)
                waiting.append(by_symbol[symbol])
    return reached


def _initialised_by_code(functions: Sequence[Function]) -> set[str]:
    return {
        found[1] or found[2]
        for function in functions
        if function.name.startswith("__static_initialization")
        for statement in function.statements
        if (found := _INITIALISED.match(statement.text))
    }


def _needs_mark(function: Function, source: str) -> bool:
    """Lambdas, constexpr functions and what the compiler writes itself go without __aicore__."""
    plain_name, removed = function.name, 1
    while removed:
        plain_name, removed = re.subn(r"<[^<>]*>", "", plain_name)
    *scopes, name = plain_name.split("::")
    if "lambda" in function.name or name.lstrip("~") in scopes or name == "operator=" or name.startswith("_"):
        return False
    return not re.search(rf"constexpr[^;{{}}(]*\b{re.escape(name)}\s*\(", source)


def _statement_fault(function: Function, statement: Statement, initialised: set[str]) -> str | None:
    text, callee = statement.text, statement.callee
    if "_vptr" in text:
        return "the device has no virtual functions"
    if "double" in function.types.values() and "double" in map(function.type_of, _VARIABLE.findall(text)):
        return "the device has no double arithmetic; write float literals as 1.0f"
    if _STANDARD_LIBRARY.match(callee):
        return "the device has no heap and no standard library"
    if initialised and not initialised.isdisjoint(_VARIABLE.findall(text.replace(".", " "))):
        return "the device runs no code to initialise a global variable; make it constexpr"
    return None


def _mixes_float_and_unsigned(function: Function, statement: Statement) -> bool:
    conversion = _CONVERSION.match(statement.text)
    types = {conversion[1], function.type_of(conversion[2])} if conversion else set()
    return "float" in types and any(map(_UNSIGNED.fullmatch, types))


def _casts(device: Sequence[Function], own_files: set[str], warn: Callable[[str], str]) -> Iterator[str]:
    """The device's compiler refuses these only if they are written out. g++ can warn of the implicit ones."""
    places = {
        f"{statement.file}:{statement.line}": None
        for function in device
        for statement in function.statements
        if statement.file in own_files and _mixes_float_and_unsigned(function, statement)
    }
    implicit = set(_IMPLICIT.findall(warn("-Wconversion"))) if places else set()
    for place in places:
        if place not in implicit:
            yield f"{place}: error: {_UNSIGNED_CAST}"


def _recursion(functions: Sequence[Function]) -> Iterator[str]:
    calls = {
        function.symbol: {statement.callee: statement for statement in function.statements}
        for function in functions
    }
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        callee, caller = error.args[1][:2]
        call = calls[caller][callee]
        yield f"{call.file}:{call.line}: error: the device has no recursion"

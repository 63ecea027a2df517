"""Edits to g++'s assembly, for x86-64 and aarch64, that no option of g++ can make."""

import functools
import re
from collections.abc import Sequence

from cannery.sim._device_source import DECLARED_INLINE, NOT_DECLARED_INLINE
from cannery.sim._dump import Function

# machine/traps.cpp knows these by their signals.
_TRAPS = {"jmp": "int3", "b": ".inst\t0"}
_ENDLESS_LOOP = re.compile(r"^((\.L\d+):\n(?:\t?\..*\n)*)\t(jmp|b)\t\2$", re.MULTILINE)
_FUNCTION = re.compile(r"^([A-Za-z_]\w*):$.*?^\t\.size\t\1,", re.MULTILINE | re.DOTALL)
_BLOCK_COUNT = re.compile(r"^\t(call|bl)\t__sanitizer_cov_trace_pc.*\n", re.MULTILINE)

# Instructions that are not counted. The device's compiler inlines every call and keeps values in registers,
# so it needs no moves, calls or stack frame. Nor does it have the code that maintains the sanitizer's shadow.
_PLUMBING = re.compile(
    r"mov|push|pop|call|ret|leave|nop|endbr|jmp|cltq|cltd|cqto|cwtl|pxor|xor\w*\t(%\w+), \1$|rep"  # x86-64
    r"|lea\w\t[^,]*\),|.*%rsp|.*\b21474\d{5}\b"
    r"|(ld|st)u?[rp]|fmov|adrp|bl?\t|[su]xt|.*\b(sp|x29)\b"  # aarch64
)
# These calls each count as one instruction: an access through a pointer, tensor[offset], and a conversion
# of a 16-bit float.
_ONE_INSTRUCTION_CALL = re.compile(
    r"(call|bl)\t(__asan_(load|store)|_ZNK7AscendC11LocalTensor\w+Eix|_ZNK?7cannery3sim7Float16)"
)
# No document gives the time of a division or a square root, so it is a guess.
_SLOW, _SLOW_INSTRUCTIONS = re.compile(r"[isuf]?div|f?sqrt"), 16


def _weight(instruction: str) -> int:
    if _SLOW.match(instruction):
        return _SLOW_INSTRUCTIONS
    return bool(_ONE_INSTRUCTION_CALL.match(instruction) or not _PLUMBING.match(instruction))


def _with_block_weights(assembly: str) -> str:
    """Tells the hook at the start of each basic block how many scalar instructions the block stands for."""
    lines, weight = assembly.split("\n"), 0
    weight_of = functools.cache(_weight)
    for number in reversed(range(len(lines))):
        line = lines[number]
        if line.startswith("\t.size"):
            weight = 0
        elif hook := "trace_pc" in line and _BLOCK_COUNT.match(f"{line}\n"):
            argument = f"movl\t${weight}, %edi" if hook[1] == "call" else f"mov\tw0, {min(weight, 65535)}"
            lines[number], weight = f"\t{argument}\n{line}", 0
        elif line[:1] == "\t" and line[1:2].isalpha():
            weight += weight_of(line[1:])
    return "\n".join(lines)


def edited(assembly: str, functions: Sequence[Function]) -> str:
    # A loop with nothing left in it calls no hook, so nothing could ever interrupt it. It traps instead.
    assembly = _ENDLESS_LOOP.sub(
        lambda loop: f"{loop[1]}\t{_TRAPS[loop[3]]}\n\t{loop[3]}\t{loop[2]}", assembly
    )

    # ascendc/entry.h tells the simulator where this section lies.
    out_of_line = {
        function.symbol
        for function in functions
        if NOT_DECLARED_INLINE in function.attributes and DECLARED_INLINE not in function.attributes
    }
    assembly = re.sub(
        r"\.section\t\.text\.(\w+)",
        lambda section: ".section\tcannery_out_of_line" if section[1] in out_of_line else section[0],
        assembly,
    )

    # Before version 12, g++ cannot be told to leave the basic blocks of the simulator's own code uncounted.
    uncounted = {
        function.symbol
        for function in functions
        if "no_sanitize" in function.attributes and "no_sanitize_coverage" not in function.attributes
    }
    if uncounted:
        assembly = _FUNCTION.sub(
            lambda code: _BLOCK_COUNT.sub("", code[0]) if code[1] in uncounted else code[0], assembly
        )

    # The linker would keep a template of host code that the simulator's library happens to use too.
    assembly = re.sub(r"^\t\.weak\t_Z.*\n", "", assembly, flags=re.MULTILINE)

    # The constructors of global variables are host code. Under another name the linker drops them.
    return _with_block_weights(assembly).replace("\t.section\t.init_array", "\t.section\t.data.constructors")

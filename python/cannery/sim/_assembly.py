"""Edits to g++'s assembly, for x86-64 and aarch64, that no option of g++ can make."""

import re
from collections.abc import Sequence

from cannery.sim._device_source import DECLARED_INLINE, NOT_DECLARED_INLINE
from cannery.sim._dump import Function

# machine/traps.cpp knows these by their signals.
_TRAPS = {"jmp": "int3", "b": ".inst\t0"}
_ENDLESS_LOOP = re.compile(r"^((\.L\d+):\n(?:\t?\..*\n)*)\t(jmp|b)\t\2$", re.MULTILINE)
_FUNCTION = re.compile(r"^([A-Za-z_]\w*):$.*?^\t\.size\t\1,", re.MULTILINE | re.DOTALL)
_BLOCK_COUNT = re.compile(r"^\t(call|bl)\t__sanitizer_cov_trace_pc.*\n", re.MULTILINE)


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

    # The constructors of global variables are host code. Under another name the linker drops them.
    return assembly.replace("\t.section\t.init_array", "\t.section\t.data.constructors")

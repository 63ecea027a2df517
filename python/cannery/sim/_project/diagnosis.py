"""Tells a fault in a source from a part of CANN that is not simulated."""

import re
from typing import NamedTuple

from cannery.sim._unsimulated import CUBE, REGISTERS, SIMT

WRONG, NOT_SIMULATED, NOT_VECTOR = "wrong", "not simulated", "not a vector kernel"
NOT_CHECKED = "not checked"  # The file compiles, but no kernel comes of it.


class Verdict(NamedTuple):
    outcome: str
    reason: str  # One line.
    messages: str = ""  # All that the compiler said.


FINE = Verdict("fine", "")

_OTHER_UNITS = {
    SIMT: r"\bSimt\s*::|\b__simt_\w+|\b(?:threadIdx|blockIdx)\s*\.\s*[xyz]\b|\basc_vf_call\b.*\bdim3\b",
    REGISTERS: r"\b(?:MicroAPI|Reg)\s*::|\bnamespace\s+(?:AscendC\s*::\s*)?MicroAPI\b"
    r"|\b__VEC_SCOPE__\b|\b__simd_vf__\b",
    CUBE: r"\b(?:Matmul(?:Impl|Type)?\s*<|(?:Mmad|LoadData|Fixpipe)\s*[(<]|__cube__\b)",
}
# Headers of CANN and its companion libraries, by how their names begin.
_OTHER_HEADERS = {
    r"(op_common/)?atvoss/": REGISTERS,  # These templates are built on it.
    r"simt_api/": SIMT,
    r"c_api/": "the C API",
    r"(tensor_api|catlass|act|cmct|blaze|tla)/": CUBE,
    r"(aicpu|cpu_kernel)": "the AI CPU",
    r"(acl|aclnn|adv_api|ascendc|base|basic_api|common|exe_graph|external|ge|graph|hccl|impl|lib"
    r"|nlohmann|op_common|op_host|op_kernel|opdev|platform|register|runtime|tiling|toolchain|torch|torch_npu"
    r"|ATen|pybind11|utils?)/": "",
}
_MISSING_HEADER = re.compile(r"fatal error: (\S+\.h(?:pp)?): No such file")
_SAID_SO = re.compile(r"error: (?:static assertion failed: )?(.*\bnot simulated.*)")
# Host code has no list of CANN's names to go by, so whatever its namespaces lack counts as not simulated.
_MISSING_HOST_NAME = re.compile(
    r"error: (?:'(\w+)' (?:is not a member of|in namespace) '(?:ge|gert|fe|Ops::Base|platform_ascendc)'"
    r"|'(matmul_tiling|TCubeTiling|Get\w+Tmp\w*Size|\w+TilingFunc)')"
)


def other_unit(code: str) -> Verdict | None:
    """Whether kernel code is written for something other than the vector unit's memory API."""
    units = (unit for unit, pattern in _OTHER_UNITS.items() if re.search(pattern, code))
    return next((Verdict(NOT_VECTOR, unit) for unit in units), None)


def of_errors(messages: str) -> Verdict:
    if header := _MISSING_HEADER.search(messages):
        for start, part in _OTHER_HEADERS.items():
            if re.match(start, header[1]):
                outcome = NOT_VECTOR if part in _OTHER_UNITS else NOT_SIMULATED
                return Verdict(outcome, part or f"the header {header[1]}", messages)
    if said := _SAID_SO.findall(messages):
        names = (re.sub(r" exists in AscendC, but is not simulated$", "", text) for text in said)
        return Verdict(NOT_SIMULATED, ", ".join(dict.fromkeys(names)), messages)
    if missing := _MISSING_HOST_NAME.findall(messages):
        return Verdict(NOT_SIMULATED, ", ".join(dict.fromkeys(map("".join, missing))), messages)
    lines = messages.strip().splitlines() or ["the compiler failed without a message"]
    return Verdict(WRONG, next((line for line in lines if " error: " in line), lines[0]), messages)

"""Rewrites a preprocessed file where AscendC means something that g++ does not know."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# These attributes serve as marks. They do not change a function's code, but g++ carries them from its
# declaration into the dump that _dump.py reads. The first is what ascendc/language.h makes of __aicore__.
DEVICE, DECLARED_INLINE, NOT_DECLARED_INLINE = "no_icf", "noplt", "no_profile_instrument_function"
_AICORE = f"__attribute__(({DEVICE}))"
_GLOBAL = f"__attribute__((used, noinline, {DEVICE}))"

_LINE_MARKER = re.compile(r'^# \d+ "((?:[^"\\]|\\.)*)"(.*)\n', re.MULTILINE)
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_ATTRIBUTE = rf"__attribute__\s*{_BRACKETS}|\[\[.*?\]\]"
_LITERAL = r""""(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'"""
_UP_TO_PARAMETERS = re.compile(rf"(?:^#.*\n|{_ATTRIBUTE}|[^(;{{])*", re.MULTILINE)
_DEFINITION = re.compile(rf"{_BRACKETS}(?:\s|^#.*\n)*\{{", re.MULTILINE)
_SCOPE = re.compile(rf"{_LITERAL}|\bnamespace\s+([\w:]+)\s*\{{|[{{}}]|{re.escape(_GLOBAL)}")
_UB_POINTER = r"(?:const\s+|volatile\s+)*__ubuf__[\w\s:<>,]*\*\s*"
# A cast is followed by its operand, which tells it from a parameter list and from sizeof.
_UB_CAST = re.compile(
    rf"\(\s*{_UB_POINTER}\)(?=\s*(?!const\b|noexcept\b|__attribute__)[\w(&])"
    rf"|\breinterpret_cast\s*<\s*({_UB_POINTER})>"
)
# What ascendc/tiling.h makes of TILING_KEY_IS and TILING_KEY_LIST.
_KEY_TEST = re.compile(r'LiteralKey<\s*"(\d+)|IsKeyAmong\([^,;]*,([\w\s,]*)\)')
LAUNCH = re.compile(rf"{_LITERAL}|(?<!operator)(<<<(?:(?!<<<)[^;])*?>>>)(?=\s*\()")


@dataclass(frozen=True)
class DeviceSource:
    text: str
    own_text: str  # Without the system's headers and the simulator's.
    kernels: list[str]  # The __global__ functions, with their namespaces.
    templates: list[str]  # Those of them that are templates, and so need arguments.
    files: list[str]  # All that were read, but for the system's.
    has_exceptions: bool

    @property
    def tiling_keys(self) -> list[int]:
        """Those that CANN compiles the file for: the ones that TILING_KEY_IS names, or else only 0.

        Like CANN, this reads a key's leading decimal digits, so 0x10 stands for 0.
        """
        tests = ",".join(map("".join, _KEY_TEST.findall(self.own_text)))
        return list(dict.fromkeys(map(int, re.findall(r"\b\d{1,20}", tests)))) or [0]


def read(preprocessed: str, api_folder: str) -> DeviceSource:
    pieces: list[str] = []
    own = ""
    is_system: dict[str, bool] = {}
    for name, in_system_file, piece in _stretches(preprocessed):
        is_system.setdefault(name, in_system_file)
        pieces.append(piece if is_system[name] else _rewritten_expressions(piece))
        if not is_system[name] and not name.startswith(api_folder):
            own += piece
    kernels = dict(_kernels(own))
    return DeviceSource(
        text=_marked_functions("".join(pieces)),
        own_text=_LINE_MARKER.sub("", own),
        kernels=[name for name, is_template in kernels.items() if not is_template],
        templates=[name for name, is_template in kernels.items() if is_template],
        files=[name for name, system in is_system.items() if not system and not name.startswith("<")],
        has_exceptions=bool(re.search(r"\btry\s*\{|\bthrow\b", own)),
    )


def _stretches(text: str) -> Iterator[tuple[str, bool, str]]:
    """Each line marker's file, whether it is the system's, and the text from the marker to the next."""
    markers = list(_LINE_MARKER.finditer(text))
    for marker, end in zip(markers, [*(later.start() for later in markers[1:]), len(text)], strict=True):
        yield re.sub(r"\\(.)", r"\1", marker[1]), "3" in marker[2], text[marker.start() : end]


def _rewritten_expressions(text: str) -> str:
    # `kernel<<<...>>>(...)` becomes a plain call. It never runs, but it instantiates a template kernel.
    if "<<<" in text:
        text = LAUNCH.sub(lambda found: re.sub(r"\S", " ", found[1]) if found[1] else found[0], text)
    # A pointer into UB is an offset on the device, and has to be an address in the core's UB here.
    if "__ubuf__" in text:
        text = _UB_CAST.sub(
            lambda cast: (
                f"::cannery::sim::UbCast<{cast[1]}>" if cast[1] else f"{cast[0]}(::cannery::sim::UbPointer)"
            ),
            text,
        )
        text = re.sub(r"\b__ubuf__\b", " " * len("__ubuf__"), text)
    return text


def _specifiers(text: str, position: int) -> tuple[str, str]:
    """The parts of a function's declaration before and after `position`, up to its parameters."""
    start = max(text.rfind(letter, 0, position) for letter in ";{}") + 1
    after = _UP_TO_PARAMETERS.match(text, position)
    assert after
    return _LINE_MARKER.sub("", text[start:position]), after[0]


def _kernels(text: str) -> Iterator[tuple[str, bool]]:
    scopes: list[str] = []
    for token in _SCOPE.finditer(text):
        if token[0] == _GLOBAL:
            before, after = _specifiers(text, token.start())
            name = re.search(r"(\w+)\s*$", after)
            if name and _DEFINITION.match(text, token.start() + len(after)):
                yield "::".join([*filter(None, scopes), name[1]]), bool(re.search(r"\btemplate\b", before))
        elif token[0] == "}":
            del scopes[-1:]
        elif token[0].endswith("{"):
            scopes.append(token[1] or "")


def _marked_functions(text: str) -> str:
    """The compiler's automatic sync covers only `inline` functions. The others are kept out of line."""

    def marked(mark: re.Match[str]) -> str:
        before, after = _specifiers(text, mark.start())
        words = set(re.findall(r"\w+", before + " " + _LINE_MARKER.sub("", after)))
        if _GLOBAL in before + after:
            return mark[0]
        is_lambda = re.match(r"\s*($|->|mutable\b)", re.sub(_ATTRIBUTE, "", after))
        if is_lambda:
            return ""
        if "noinline" not in words and words & {"inline", "__inline__", "constexpr", "always_inline"}:
            return f"__attribute__(({DEVICE}, {DECLARED_INLINE}))"
        return f"__attribute__(({DEVICE}, {NOT_DECLARED_INLINE}, noinline))"

    return re.sub(re.escape(_AICORE), marked, text)

"""The compiler options that a project builds a kernel with: automatic synchronisation, and macros."""

import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cannery._chips import PARTS
from cannery.sim._project.cpp_text import same_name
from cannery.sim._project.source_tree import SourceTree

_OPTION_CALL = re.compile(
    r"^[ \t]*(add_ops_compile_options|npu_op_kernel_options|add_kernel_sources)"
    r"\s*\(((?:[^()]|\([^()]*\))*)\)",
    re.MULTILINE | re.IGNORECASE,
)
_COMMENT_OR_STRING = re.compile(r'#\[(=*)\[.*?(?:\]\1\]|\Z)|#[^\n]*|("(?:\\.|[^"\\])*")', re.DOTALL)
_SWITCH = re.compile(r"(?:--cce-auto-sync=|\bAUTO_SYNC\s+\"?)(on|off|true|false)", re.IGNORECASE)
_MACRO = re.compile(r"(?<![\w-])-D(\w+)(?:=([\w.+-]+))?(?![^\s\";])")
_CHIP = re.compile(r"ascend\d|kirin|mc\d", re.IGNORECASE)


class BuildOptions(NamedTuple):
    auto_sync: bool
    defines: dict[str, object]


def build_options_of(tree: SourceTree, op_type: str, kernel: Path, soc: str) -> BuildOptions:
    """Of two settings, the one nearer to the kernel counts."""
    settings = list(_table_settings(tree, op_type, soc))
    build_files = list(tree.cmake_modules)
    for folder in reversed(kernel.parents):
        if folder.is_relative_to(tree.root):
            build_files += [folder / "CMakeLists.txt", folder / "op_host" / "CMakeLists.txt"]
    for path in build_files:
        settings += _cmake_settings(tree.checked_text(path), op_type, soc, path.name == "CMakeLists.txt")
    options = " ".join(settings)
    switch = ["on", *_SWITCH.findall(options)][-1]
    macros: dict[str, object] = {name: value or None for name, value in _MACRO.findall(options)}
    return BuildOptions(switch.lower() in ("on", "true"), macros)


def _table_settings(tree: SourceTree, op_type: str, soc: str) -> Iterator[str]:
    """The ops-* repositories list their operators in one file."""
    for table in tree.named("ascendc_config.json"):
        text = tree.checked_text(table)
        try:
            for entry in _parsed(text):
                if entry.get("name") == op_type and soc in entry.get("compute_units", [soc]):
                    yield f"AUTO_SYNC {_for_chip(entry.get('auto_sync'), soc)}"
                    options = _for_chip(entry.get("compile_options"), soc) or []
                    yield from [options] if isinstance(options, str) else map(str, options)
        except (AttributeError, RecursionError, TypeError, ValueError) as error:
            raise ValueError(f"{table} is no list of operators and their options: {error}") from None


_parsed = functools.lru_cache(4)(json.loads)


def _for_chip(setting: Any, soc: str) -> Any:
    return setting.get(soc) if isinstance(setting, dict) else setting


@functools.lru_cache(256)
def _option_calls(text: str) -> list[tuple[str, str]]:
    return _OPTION_CALL.findall(_COMMENT_OR_STRING.sub(lambda found: found[2] or "", text))


def _cmake_settings(text: str, op_type: str, soc: str, is_beside: bool) -> Iterator[str]:
    # A chip goes by the name of its family, or of any of its parts.
    names = {same_name(name) for name in (soc, *(part for part in PARTS if PARTS[part].soc == soc))}
    for command, arguments in _option_calls(text):
        words = {same_name(word) for word in re.findall(r"\w+", arguments)}
        chips = set(filter(_CHIP.match, words))
        # add_kernel_sources stands in the operator's own folder, and names no operator.
        is_own = is_beside and command.lower() == "add_kernel_sources"
        if (is_own or words & {"all", same_name(op_type)}) and (not chips or chips & names):
            yield arguments

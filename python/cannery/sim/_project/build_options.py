"""Whether a project builds a kernel with the compiler's automatic synchronisation."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from cannery.sim._project.cpp_text import same_name
from cannery.sim._project.source_tree import SourceTree

_CMAKE_CALL = re.compile(r"^\s*(\w+)\s*\(([^()]*)\)", re.MULTILINE)
_SWITCH = re.compile(r"--cce-auto-sync=(on|off)|\bAUTO_SYNC\s+\"?(true|false)", re.IGNORECASE)
_OPTION_CALLS = ("add_ops_compile_options", "npu_op_kernel_options", "add_kernel_sources")


def auto_sync_of(tree: SourceTree, op_type: str, kernel: Path, soc: str) -> bool | None:
    """None if the project does not say. The setting nearest to the kernel counts."""
    for folder in kernel.parents:
        if folder.is_relative_to(tree.root):
            for build_file in (folder / "CMakeLists.txt", folder / "op_host" / "CMakeLists.txt"):
                if settings := list(_cmake_settings(tree.text(build_file), op_type, soc)):
                    return settings[-1]
    for table in tree.named("ascendc_config.json"):
        try:
            entries = json.loads(tree.text(table))
        except json.JSONDecodeError as error:
            raise ValueError(f"{table}: {error}") from None
        for entry in entries:
            if entry.get("name") == op_type and soc in entry.get("compute_units", [soc]):
                setting = entry.get("auto_sync")
                setting = setting.get(soc) if isinstance(setting, dict) else setting
                return setting if isinstance(setting, bool) else None
    return None


def _cmake_settings(text: str, op_type: str, soc: str) -> Iterator[bool]:
    for command, arguments in _CMAKE_CALL.findall(re.sub(r"#.*", "", text)):
        switch = _SWITCH.search(arguments)
        if switch is None or command.lower() not in _OPTION_CALLS:
            continue
        words = [same_name(word) for word in re.findall(r"\w+", arguments)]
        chips = [word for word in words if re.match(r"ascend\d|kirin|mc\d", word)]
        # add_kernel_sources stands in the operator's own folder, and names none.
        for_operator = command == "add_kernel_sources" or "all" in words or same_name(op_type) in words
        if for_operator and (not chips or same_name(soc) in chips):
            yield (switch[1] or switch[2]).lower() in ("on", "true")

"""What CANN's build generates for a kernel: its macros, its tiling structs and its template arguments."""

import dataclasses
import functools
import re
from collections.abc import Mapping
from pathlib import Path

from cannery.sim import _toolchain
from cannery.sim._host import Field
from cannery.sim._project.cpp_text import evaluate, same_name
from cannery.sim._project.source_tree import HOST_HEADERS, KERNEL_HEADERS, SourceTree
from cannery.sim._project.template_keys import TemplateKeys
from cannery.sim._toolchain import Recipe

# The release of CANN whose interface the simulator has.
BUILD_MACROS = {"ASC_DEVKIT_MAJOR": 9, "ASC_DEVKIT_MINOR": 1, "ASC_DEVKIT_PATCH": 0, "ASCENDC_TPL_KERNEL": 1}
# This keeps the kernel's DT_ and FORMAT_ macros away from the host's enumerators.
WITH_HOST_CODE = {"__NPU_DEVICE__": 1}

_NOTE = re.compile(r'"cannery "\s*"([\w ]+)"\s*": "\s*"((?:[^"\\]|\\.)*)"')


@dataclasses.dataclass(frozen=True)
class TilingStructs:
    """Those that host code declares with BEGIN_TILING_DATA_DEF."""

    fields: Mapping[str, list[Field]]
    registered: Mapping[str, str]  # By "OpType" or "OpType_<tiling key>".

    def of_operator(self, op_type: str) -> dict[int | None, str]:
        """By tiling key. None stands for all other keys."""
        found = {name: re.fullmatch(rf"{op_type}(?:_(\d+))?", name) for name in self.registered}
        return {int(key[1]) if key[1] else None: self.registered[name] for name, key in found.items() if key}

    def declarations(self, names: list[str], known: set[str]) -> str:
        """Declares these structs for the kernel, inner ones first. Skips those in `known`, and adds to it."""
        text = ""
        for name in names:
            if name in self.fields and name not in known:
                known.add(name)
                text += self.declarations([field.type for field in self.fields[name]], known)
                members, follows_struct = "", False
                for field in self.fields[name]:
                    # The host aligns and pads every inner struct to 8 bytes, those of the API too.
                    is_struct = field.type in known
                    members += " alignas(8)" * (is_struct or follows_struct)
                    members += f" {field.type} {field.name}{f'[{field.length}]' if field.length else ''};"
                    follows_struct = is_struct
                text += f"struct alignas(8) {name} {{{members} }};\n"
        return text


def plain_recipe(tree: SourceTree, source: Path, soc: str, defines: Mapping[str, object]) -> Recipe:
    """Host code may stand in a kernel's file, so its headers are found too."""
    folders = [*tree.includes(source).search_path, *HOST_HEADERS]
    mixed = WITH_HOST_CODE if source.suffix == ".asc" else {}
    return Recipe(source, soc, {**BUILD_MACROS, **mixed, **defines}, folders, prelude="\n")


class KernelFile:
    """One kernel source, for one chip and one set of element types."""

    def __init__(self, tree: SourceTree, source: Path, soc: str, defines: Mapping[str, object]) -> None:
        self._plain = plain_recipe(tree, source, soc, defines)
        # CANN too reads a kernel's keys and structs from its preprocessed text.
        self._device = _toolchain.preprocess(self._with_key(0))
        self.own_text = self._device.own_text
        self._notes = [(topic, text.replace('\\"', '"')) for topic, text in _NOTE.findall(self.own_text)]

    @property
    def kernels(self) -> list[str]:
        return [*self._device.kernels, *self._device.templates]

    def kernel_named(self, name: str) -> str | None:
        matches = [each for each in self.kernels if same_name(each.rpartition("::")[2]) == same_name(name)]
        return next(iter(matches), None)

    def is_unused_template(self, kernel: str) -> bool:
        """Whether `kernel` is a template that the file neither launches nor instantiates."""
        mention = rf"\b{re.escape(kernel.rpartition('::')[2])}\s*[<(]"
        return kernel in self._device.templates and len(re.findall(mention, self.own_text)) < 2

    def first_key(self) -> int:
        return self._template_keys.first_key() if self._is_keyed_template else self._device.tiling_keys[0]

    def recipe(
        self, kernel: str | None, op_type: str, key: int, structs: TilingStructs
    ) -> tuple[Recipe, str | None]:
        """How CANN would compile the function `kernel` for this tiling key, and the name of the result."""
        instances, chosen = [], None
        if kernel in self._device.templates and self._is_keyed_template:
            arguments, chosen = self._template_keys.instance(key)
            instances = [kernel := f"{kernel}<{arguments}>"]
        elif not self._is_keyed_template and key not in self._device.tiling_keys:
            known = ", ".join(map(str, self._device.tiling_keys))
            raise ValueError(
                f"tiling chose the key {key}, and {self._plain.source} has only {known}: "
                "CANN compiles the keys that TILING_KEY_IS names, or else only 0"
            )

        by_key = structs.of_operator(op_type)
        own_structs = set(
            re.findall(r"\b(?:struct|class)\s+(?:alignas\(\d+\)\s*)?(\w+)\s*[:{]", self.own_text)
        )
        prelude = '#include "kernel_tiling/kernel_tiling.h"\n'
        prelude += structs.declarations(list(by_key.values()), own_structs | self._api_structs())
        chosen = chosen or self._struct_for_key(key) or next(iter(self._noted("default struct")), None)
        chosen = chosen or by_key.get(key) or by_key.get(None) or next(iter(by_key.values()), None)
        recipe = self._with_key(key)
        defines = {**recipe.defines, "CANNERY_SIM_TILING_STRUCT": chosen} if chosen else recipe.defines
        return dataclasses.replace(recipe, defines=defines, prelude=prelude, instances=instances), kernel

    def _with_key(self, key: int) -> Recipe:
        return dataclasses.replace(self._plain, defines={**self._plain.defines, "TILING_KEY_VAR": f"{key}UL"})

    def _noted(self, topic: str) -> list[str]:
        return [text for noted, text in self._notes if noted == topic]

    def _struct_for_key(self, key: int) -> str | None:
        for note in self._noted("struct if"):
            condition, _, struct = note.strip('" ').partition('"')
            if evaluate(condition, {"TILING_KEY_VAR": key}):
                return struct.strip(", ")
        return None

    @property
    def _is_keyed_template(self) -> bool:
        return bool(self._device.templates and self._noted("template parameters"))

    @functools.cached_property
    def _template_keys(self) -> TemplateKeys:
        return TemplateKeys(
            self._noted("template parameters")[0], ", ".join(self._noted("template instances"))
        )

    @staticmethod
    def _api_structs() -> set[str]:
        text = (KERNEL_HEADERS / "kernel_tiling" / "kernel_tiling.h").read_text(encoding="utf-8")
        return set(re.findall(r"\bstruct (?:alignas\(\d+\) )?(\w+)", text))

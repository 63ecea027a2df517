"""The tiling keys of a template kernel, from its ASCENDC_TPL declarations."""

from typing import NamedTuple

from cannery.sim._project.cpp_text import evaluate, split_list
from cannery.sim._project.element_types import BY_CODE, BY_ENUMERATOR, FORMAT_ND

_LIST = 1  # ASCENDC_TPL_UI_LIST
_OF_A_TENSOR = 100_000_000  # This value and larger ones are ASCENDC_TPL_INPUT or ASCENDC_TPL_OUTPUT.
_MAX_RANGE = 2**20
_CONSTANTS = {f"{prefix}{name}": each.code for name, each in BY_ENUMERATOR.items() for prefix in ("", "C_")}
_CONSTANTS |= {"C_FORMAT_ND": FORMAT_ND, "C_FORMAT_NCHW": 0, "C_FORMAT_NHWC": 1}


class _Parameter(NamedTuple):
    kind: str  # As in template_argument.h: "number", "type" or "index".
    name: str
    bits: int
    declared: list[str]

    def values(self, listed: list[str]) -> list[int]:
        numbers = [evaluate(item, _CONSTANTS) for item in listed]
        if self.kind != "index":
            return numbers
        if numbers[:1] == [_LIST]:
            return numbers[1:]
        if len(numbers) < 2 or not 0 <= 2 * numbers[1] <= len(numbers) - 2:
            raise ValueError(f"the template parameter {self.name} lacks the bounds of its ranges")
        bounds, rest = numbers[2 : 2 + 2 * numbers[1]], numbers[2 + 2 * numbers[1] :]
        ranges = [range(low, high + 1) for low, high in zip(bounds[::2], bounds[1::2], strict=True)]
        if any(each.stop - each.start > _MAX_RANGE for each in ranges):
            raise ValueError(f"the template parameter {self.name} has more than {_MAX_RANGE} values")
        return [*(value for each in ranges for value in each), *rest]

    def spelled(self, value: int) -> str:
        if self.kind != "type":
            return str(value)
        return BY_CODE[value].in_kernel if value in BY_CODE else "void"


class _Selection(NamedTuple):
    listed: dict[str, list[str]]
    struct: str | None


class Instance(NamedTuple):
    arguments: str  # Such as "half, 3".
    struct: str | None  # From ASCENDC_TPL_TILING_STRUCT_SEL.


class TemplateKeys:
    """Takes the two notes that template_argument.h leaves in a preprocessed kernel."""

    def __init__(self, parameters: str, instances: str) -> None:
        self._parameters = list(map(_parameter, split_list(parameters)))
        widths = [parameter.bits for parameter in self._parameters]
        if min(widths, default=0) < 0 or sum(widths) > 64:
            raise ValueError(f"a tiling key has 64 bits, and the template parameters take {widths}")
        self._selections = []
        for selection in split_list(instances):
            clauses = _groups(selection[1:-1])
            listed = {clause[1]: clause[2:] for clause in clauses if clause[:1] == ["values"] and clause[1:]}
            struct = next((", ".join(clause[1:]) for clause in clauses if clause[:1] == ["struct"]), None)
            self._selections.append(_Selection(listed, struct))

    def first_key(self) -> int:
        if not self._selections:
            raise ValueError("ASCENDC_TPL_SEL lists no instance")
        key = 0
        for parameter in reversed(self._parameters):
            value = self._selected(self._selections[0], parameter)[0]
            if parameter.kind == "index":
                declared = parameter.values(parameter.declared)
                if value not in declared:
                    raise ValueError(f"ASCENDC_TPL_SEL gives {parameter.name} the undeclared value {value}")
                value = declared.index(value)
            key = key << parameter.bits | (0 if value >= _OF_A_TENSOR else value)
        return key

    def instance(self, key: int) -> Instance:
        refusal = ValueError(f"the tiling key {key} is none of those that ASCENDC_TPL_SEL lists")
        values = []
        for parameter in self._parameters:
            key, field = divmod(key, 2**parameter.bits)
            choices = parameter.values(parameter.declared) if parameter.kind == "index" else range(field + 1)
            if field >= len(choices):
                raise refusal
            values.append(choices[field])
        for selection in self._selections:
            if key == 0 and all(map(self._allows, [selection] * len(values), self._parameters, values)):
                return Instance(
                    ", ".join(map(_Parameter.spelled, self._parameters, values)), selection.struct
                )
        raise refusal

    def _allows(self, selection: _Selection, parameter: _Parameter, value: int) -> bool:
        selected = self._selected(selection, parameter)
        return value in selected or (parameter.kind != "index" and min(selected) >= _OF_A_TENSOR)

    @staticmethod
    def _selected(selection: _Selection, parameter: _Parameter) -> list[int]:
        if not (values := parameter.values(selection.listed.get(parameter.name, parameter.declared))):
            raise ValueError(f"the template parameter {parameter.name} has no values")
        return values


def _parameter(declaration: str) -> _Parameter:
    items = split_list(declaration[1:-1])
    if len(items) < 4 or items[0] not in ("number", "type", "index"):
        raise ValueError(f"ASCENDC_TPL_ARGS_DECL has {declaration}, which is no parameter with values")
    kind, name, bits, *declared = items
    return _Parameter(kind, name, evaluate(bits, {}), declared)


def _groups(text: str) -> list[list[str]]:
    return [split_list(group[1:-1]) for group in split_list(text)]

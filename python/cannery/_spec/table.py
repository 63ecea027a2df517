"""Typed access to a spec's TOML. Every error names the file and the key."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NoReturn

import tomli

from cannery._spec import rules
from cannery._spec.names import NAME_RULE, is_valid_name

REQUIRED: Any = object()


class SpecError(ValueError):
    pass


class Table:
    """A TOML table that knows where it stands."""

    def __init__(self, values: dict[str, Any], path: Path, prefix: str = "") -> None:
        self.values, self.path, self._prefix = values, path, prefix

    @classmethod
    def read(cls, path: Path) -> "Table":
        try:
            return cls(tomli.loads(path.read_text(encoding="utf-8-sig")), path)
        except (RecursionError, ValueError) as error:
            raise SpecError(f"{path}: is not TOML in UTF-8: {error}") from None

    def fail(self, key: str, problem: str) -> NoReturn:
        raise SpecError(f"{self.path}: {self._prefix}{key}: {problem}")

    def only(self, keys: Collection[str]) -> "Table":
        for key in sorted(self.values.keys() - set(keys)):
            self.fail(key, f"unknown key; expected one of {', '.join(keys)}")
        return self

    def has(self, key: str) -> bool:
        return key in self.values

    def get(self, key: str, kind: type, default: Any = REQUIRED, among: Collection[str] = ()) -> Any:
        if key in self.values:
            return self._checked(key, self.values[key], kind, among)
        if default is REQUIRED:
            self.fail(key, "is missing")
        return default

    def items(self, key: str, kind: type, default: Any = REQUIRED, among: Collection[str] = ()) -> Any:
        values = tuple(self._checked(key, value, kind, among) for value in self.get(key, list, default))
        if kind is str and (len(set(values)) < len(values) or (default is REQUIRED and not values)):
            self.fail(key, "must list one or more values, each once")
        return values

    def table(self, key: str, default: Any = REQUIRED) -> "Table":
        return Table(self.get(key, dict, default), self.path, f"{self._prefix}{key}.")

    def names(self) -> Iterator[str]:
        """The keys of a table whose keys the spec's author chooses."""
        for name in self.values:
            if not is_valid_name(name):
                self.fail(name, f"the name {NAME_RULE}")
            yield name

    def listed_tables(self, key: str) -> Iterator["Table"]:
        for index, values in enumerate(self.items(key, dict, [])):
            yield Table(values, self.path, f"{key}[{index}].")

    def rule(self, key: str, translate: Callable[..., rules.Rule], *context: Any) -> rules.Rule:
        try:
            return translate(self.get(key, str), *context)
        except rules.RuleError as error:
            self.fail(key, str(error))

    def _checked(self, key: str, value: Any, kind: type, among: Collection[str]) -> Any:
        if type(value) is int and not -(1 << 63) <= value < 1 << 63:
            self.fail(key, "an integer must fit 64 bits")
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind:
            self.fail(key, f"must be of type {kind.__name__}, got {value!r}")
        if among and value not in among:
            self.fail(key, f"must be one of {', '.join(among)}, got {value!r}")
        return value

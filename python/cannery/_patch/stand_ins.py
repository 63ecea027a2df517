"""Modules that let a library import although its compiled extension is missing."""

from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn


class StandIn(ModuleType):
    """Has every name. Calling one raises an error that names it and says why it is missing."""

    def __init__(self, name: str, reason: str, answers: Mapping[str, object]) -> None:
        super().__init__(name)
        self._reason, self._answers = reason, answers

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in self._answers:
            return lambda *_: self._answers[name]

        def refuse(*args: Any, **kwargs: Any) -> NoReturn:
            raise NotImplementedError(
                f"{self.__name__}.{name} is not available: {self._reason}. cannery stands in only for the "
                "calls that `cannery patch --list` prints, on cpu and npu tensors"
            )

        refuse.__name__ = refuse.__qualname__ = name
        refuse.__module__ = self.__name__
        return refuse


def extension_or_stand_in(name: str, answers: Mapping[str, object], found: ModuleSpec | None) -> ModuleSpec:
    """`found` is the library's own extension, if it is installed."""
    spec = found or ModuleSpec(name, None)
    spec.loader = _Loader(spec.loader, answers)  # type: ignore[assignment]
    return spec


class _Loader:
    def __init__(self, real_loader: Any, answers: Mapping[str, object]) -> None:
        self._real_loader, self._answers = real_loader, answers

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        if self._real_loader is None:
            return StandIn(spec.name, f"{spec.name} is not installed", self._answers)
        try:
            return self._real_loader.create_module(spec)
        except ImportError as error:  # Such as a build for CUDA, on a machine without it.
            return StandIn(spec.name, f"{spec.name} does not load ({error})", self._answers)

    def exec_module(self, module: ModuleType) -> None:
        if not isinstance(module, StandIn):
            self._real_loader.exec_module(module)

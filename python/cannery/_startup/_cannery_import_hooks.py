"""Acts on other libraries' modules as they are imported, so that nothing has to be imported ahead."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Calls `action` on the module before any importer sees it, or at once if it is already imported."""
    if sys.modules.get(name) is not None:
        action(sys.modules[name])
    else:
        intercept(name, lambda spec: spec and _with_action(spec, action))


def intercept(name: str, choose: Callable[[ModuleSpec | None], ModuleSpec | None]) -> None:
    """`choose` gets what Python finds under `name`, or None, and returns what to import."""
    sys.meta_path.insert(0, _Finder(name, choose))


class _Finder:
    def __init__(self, name: str, choose: Callable[[ModuleSpec | None], ModuleSpec | None]) -> None:
        self._name, self._choose = name, choose

    def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
        if name != self._name:
            return None
        later_finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        return self._choose(
            next(filter(None, (finder.find_spec(name, *where) for finder in later_finders)), None)
        )


def _with_action(spec: ModuleSpec, action: Callable[[ModuleType], None]) -> ModuleSpec:
    spec.loader = _LoaderWithAction(spec.loader, action)  # type: ignore[assignment]
    return spec


class _LoaderWithAction:
    def __init__(self, loader: Any, action: Callable[[ModuleType], None]) -> None:
        self._loader, self._action = loader, action

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        self._action(module)

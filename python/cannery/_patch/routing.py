"""Replaces a library's call by one that chooses between it and cannery's drop-in."""

import functools
import importlib
import operator
import os
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

VERBOSE_VARIABLE = "CANNERY_PATCH_VERBOSE"

# How often cannery has served each call that it replaced in this process.
served: dict[str, int] = {}


class LeftToLibrary(NotImplementedError):
    """A drop-in raises this for a form of the call that only the original has."""


def take_over(calls: Mapping[str, str], module: ModuleType) -> None:
    """Replaces those of `calls` that this version of the module has."""
    for path, drop_in in calls.items():
        owner_name, _, name = path.rpartition(".")
        owner = getattr(module, owner_name, None) if owner_name else module
        original = getattr(owner, name, None)
        if original is None:
            continue
        routed = _routed(module.__name__, path, original, drop_in)
        setattr(owner, name, staticmethod(routed) if owner_name else routed)
        if not getattr(module.__spec__, "_initializing", False):
            _replace_imported_names(original, routed)


def _routed(module_name: str, path: str, original: Callable[..., Any], drop_in: str) -> Callable[..., Any]:
    full_name = f"{module_name}.{path}"
    served[full_name] = 0

    @functools.wraps(original, updated=())
    def routed(*args: Any, **kwargs: Any) -> Any:
        if any(map(_is_on_another_device, (*args, *kwargs.values()))):
            return original(*args, **kwargs)
        try:
            result = _drop_in(drop_in)(*args, **kwargs)
        except LeftToLibrary:
            return original(*args, **kwargs)
        served[full_name] += 1
        if served[full_name] == 1 and os.environ.get(VERBOSE_VARIABLE):
            print(f"cannery serves {full_name}", file=sys.stderr)
        return result

    # pickle looks a function up by these, when a loader's worker gets one.
    routed.__module__, routed.__qualname__ = module_name, path
    return routed


def _is_on_another_device(value: Any) -> bool:
    """`is_cuda` will not do: torch_npu's transfer_to_npu makes it true on an NPU."""
    return getattr(getattr(value, "device", None), "type", "cpu") not in ("cpu", "npu")


@functools.cache
def _drop_in(path: str) -> Callable[..., Any]:
    module, _, name = path.partition(".")
    return operator.attrgetter(name)(importlib.import_module(f"cannery.compat.{module}"))


def _replace_imported_names(original: object, routed: object) -> None:
    """For modules that ran `from library import call` before the call was replaced."""
    for module in list(sys.modules.values()):
        names = vars(module) if isinstance(module, ModuleType) else {}
        for name in [name for name, value in names.items() if value is original]:
            names[name] = routed

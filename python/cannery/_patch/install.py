"""`cannery.compat.install`, in this process and in its children."""

import os
from collections.abc import Iterable
from functools import partial

from cannery._options import require_choice
from cannery._patch import routing
from cannery._patch.libraries import LIBRARIES, Library
from cannery._patch.stand_ins import extension_or_stand_in
from cannery._runtime.children import STARTUP, prepended
from cannery._startup._cannery_import_hooks import after_import, intercept

_LIBRARIES_VARIABLE = "CANNERY_PATCH"

_installed: set[str] = set()


def install(*libraries: str, verbose: bool = False) -> None:
    """Makes unmodified libraries use cannery for the calls that it has, in child processes too.

    Args:
        libraries: any of "mmcv", "pcdet" and "mx_driving". None means all. They need not be imported yet.
        verbose: name each call on stderr when cannery first serves it.
    """
    for name in libraries:
        require_choice("library", name, list(LIBRARIES))
    os.environ.update(variables_for_children(libraries or LIBRARIES, verbose))
    install_as_the_parent_did()


def taken_over() -> dict[str, int]:
    """The calls that `install` has replaced in this process, each with how often cannery has served it."""
    return dict(routing.served)


def variables_for_children(libraries: Iterable[str], verbose: bool) -> dict[str, str]:
    variables = {
        _LIBRARIES_VARIABLE: " ".join(sorted({*_inherited_libraries(), *libraries})),
        "PYTHONPATH": prepended("PYTHONPATH", [STARTUP]),
    }
    return variables | ({routing.VERBOSE_VARIABLE: "1"} if verbose else {})


def install_as_the_parent_did() -> None:
    for name in _inherited_libraries() - _installed:
        _installed.add(name)
        _hook_into(LIBRARIES[name])


def _inherited_libraries() -> set[str]:
    return set(os.environ.get(_LIBRARIES_VARIABLE, "").split())


def _hook_into(library: Library) -> None:
    for module in library.extensions:
        intercept(module, partial(extension_or_stand_in, module, library.answers))
    for module in library.replaced_modules:
        intercept(module, lambda found: found and extension_or_stand_in(found.name, {}, None))
    for module, calls in library.calls.items():
        after_import(module, partial(routing.take_over, calls))

"""Exact, fast rotated-box IoU, NMS, histograms and reductions for Ascend NPUs and CPUs."""

import importlib as _importlib
import sys as _sys
import typing as _typing

from cannery._package import CANNERY as _CANNERY
from cannery._runtime.opp_path import expose_package as _expose_package

__version__ = "0.1.0"

_SUBPACKAGES = ("compat", "sim", "toolkit")

_expose_package(_CANNERY)

if _typing.TYPE_CHECKING:
    from cannery import compat as compat
    from cannery import sim as sim
    from cannery import toolkit as toolkit
    from cannery._built.exports import *  # noqa: F403
    from cannery._runtime.simulate import *  # noqa: F403
else:

    def _load_operators() -> list[str]:
        exports = vars(_importlib.import_module("cannery._built.exports"))
        public = {name: value for name, value in exports.items() if not name.startswith("_")}
        simulation = _importlib.import_module("cannery._runtime.simulate")
        public |= {name: getattr(simulation, name) for name in simulation.__all__}
        globals().update(public)
        return sorted(public)

    # The generator and `cannery npu` must start without torch, so operators load on first use.
    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return _importlib.import_module(f"cannery.{name}")
        if name == "__all__":
            return _load_operators()
        if not name.startswith("_") and name in _load_operators():
            return globals()[name]
        raise AttributeError(f"module 'cannery' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*_load_operators(), *_SUBPACKAGES]

    if "torch" in _sys.modules:
        _load_operators()

"""Run by every interpreter under `cannery npu`, which puts this folder on PYTHONPATH.

It loads nothing until torch_npu is imported, directly or by `import torch`.
"""

import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType


class _AfterTorchNpu:
    """An import hook that gives torch_npu its ordinary operators as soon as it has loaded."""

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name) if name == "torch_npu" else None
        if spec is not None and spec.origin is not None:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        importlib.import_module("_cannery_ordinary_ops").compute_on_cpu()


def _run_hidden_sitecustomize() -> None:
    """Python runs only the first sitecustomize on its path, and the user may have one too."""
    here = os.path.dirname(__file__)
    others = [folder for folder in sys.path if os.path.abspath(folder) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.meta_path.insert(0, _AfterTorchNpu())
_run_hidden_sitecustomize()

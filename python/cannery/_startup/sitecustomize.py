"""Run by every interpreter under `cannery npu` or `cannery patch`, which put this folder on PYTHONPATH.

It loads no library: each is adapted when the program imports it.
"""

import importlib.machinery
import importlib.util
import os
import sys

from _cannery_import_hooks import after_import


def _run_hidden_sitecustomize() -> None:
    """Python runs only the first sitecustomize on its path, and the user may have one too."""
    here = os.path.dirname(__file__)
    others = [folder for folder in sys.path if os.path.abspath(folder) != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if os.environ.get("CANNERY_VIRTUAL_NPU"):
    after_import("torch_npu", lambda _: importlib.import_module("_cannery_ordinary_ops").compute_on_cpu())
# A child may be another Python, which has no cannery.
if os.environ.get("CANNERY_PATCH") and importlib.util.find_spec("cannery"):
    importlib.import_module("cannery._patch.install").install_as_the_parent_did()
_run_hidden_sitecustomize()

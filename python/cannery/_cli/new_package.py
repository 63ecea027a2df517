"""`cannery new-package NAME`: a folder with an operator package of the user's own."""

import argparse
import ctypes
import importlib.util
from pathlib import Path

from cannery._generator.scaffolding import require_usable_name, scaffold, write_new_files
from cannery._package import announced_names

_FIRST_OPERATOR = "squared_difference"
# torch and torch_npu register their own operators under these.
_TORCH_NAMESPACES = {
    "atb",
    "aten",
    "c10d",
    "inductor",
    "npu",
    "onnx",
    "prim",
    "prims",
    "profiler",
    "quantized",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="lower-case words joined by _, such as acme_ops")


def run(args: argparse.Namespace) -> int:
    name, root = args.name, Path(args.name)
    require_usable_name("a package", name)
    if root.exists() and not (root.is_dir() and all(path.name == ".git" for path in root.iterdir())):
        raise ValueError(f"{root.absolute()} exists and is not an empty folder; nothing was written")
    if user := _user_of(name):
        raise ValueError(f"the name {name} is taken by {user}; nothing was written")
    texts = scaffold("package", name, _FIRST_OPERATOR) | scaffold("operator", name, _FIRST_OPERATOR)
    write_new_files({root / path: text for path, text in texts.items()}, Path.cwd())
    print(f"\nInstall it: pip install --no-build-isolation ./{name}\nInstall and test it: {name}/.ci/run")
    return 0


def _user_of(name: str) -> str | None:
    """The name becomes a Python module, a namespace of torch.ops and a global C++ namespace."""
    module = importlib.util.find_spec(name)
    if module and module.origin and name not in announced_names():
        return f"a Python module ({module.origin})"
    if name in _TORCH_NAMESPACES:
        return f"torch.ops.{name}"
    if name == _FIRST_OPERATOR:
        return "the package's first operator"
    return "a function of the C library" if hasattr(ctypes.CDLL("libm.so.6"), name) else None

"""Compiles framework/torch_npu/launcher.cpp against the installed torch_npu, and loads it."""

import atexit
import ctypes
import fcntl
import hashlib
import importlib.util
import os
import shlex
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

import torch

from cannery._npu import virtual_package
from cannery._npu.environment import virtual_soc
from cannery._runtime import cann as _cann
from cannery._runtime.element_types import row_on_chip
from cannery._runtime.paths import BUILT, cache_dir
from cannery._runtime.specs import specs

_SOURCES = BUILT / "framework"
_SOC_BY_PREFIX = {
    "Ascend910_93": "ascend910_93",
    "Ascend910B": "ascend910b",
    "Ascend950": "ascend950",
    "Ascend310P": "ascend310p",
}

_loading = threading.Lock()
_library = torch.library.Library("_cannery_npu", "DEF")
_library.define("require_types(str operator_name, Tensor?[] inputs) -> ()")


def load_launcher() -> None:
    """Gives every operator its kernel for `npu` tensors."""
    with _loading:
        _load_once()


@cache
def _load_once() -> None:
    package = virtual_package.prepared_library() if virtual_soc() else _cann.opapi_library()
    if package is None:
        raise RuntimeError(
            "this installation of cannery has no NPU kernels. With the CANN toolkit at ASCEND_HOME_PATH, run "
            "`scripts/build-cann` in a checkout and install the wheel that it gives (docs/npu-build.md)"
        )
    library = ctypes.CDLL(str(BUILT / "lib" / "libcannery_aclnn.so"))
    open_package = library.cannery_open_operator_library
    open_package.restype = ctypes.c_char_p
    if failure := open_package(os.fsencode(package)):
        raise RuntimeError(
            f"cannery cannot load its NPU kernels: {os.fsdecode(failure)}. Source CANN's set_env.sh; if that "
            "does not help, run `scripts/build-cann` again (docs/npu-build.md)"
        )
    torch.ops.load_library(str(build_launcher()))
    stop_reaper = atexit.register(library.cannery_stop_reaper)
    # A forked child lacks the thread that this would wait for.
    os.register_at_fork(after_in_child=lambda: atexit.unregister(stop_reaper))


def build_launcher() -> Path:
    """Returns the compiled launcher, from the cache if these sources, torch and torch_npu have met before."""
    torch_root, torch_npu_root = Path(torch.__file__).parent, _torch_npu_root()
    inputs = [*_SOURCES.rglob("*.*"), *(BUILT / "op_host" / "common").iterdir()]
    inputs += [torch_root / "version.py", torch_npu_root / "version.py"]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in [Path(__file__), *sorted(inputs)]))
    launcher = cache_dir() / "launcher" / f"{os.uname().machine}-{digest.hexdigest()[:24]}.so"
    if not launcher.exists():
        launcher.parent.mkdir(parents=True, exist_ok=True)
        # The ranks of a training job all come here at once.
        with launcher.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not launcher.exists():
                _compile(torch_root, torch_npu_root, launcher.with_suffix(".part")).replace(launcher)
    return launcher


def _torch_npu_root() -> Path:
    spec = importlib.util.find_spec("torch_npu")
    if spec is None or spec.origin is None:
        raise FileNotFoundError("torch_npu is not installed; run `pip install torch_npu`")
    return Path(spec.origin).parent


def _compile(torch_root: Path, torch_npu_root: Path, output: Path) -> Path:
    print("cannery: compiling the launcher for this torch_npu (once; about half a minute)", file=sys.stderr)
    compiler = shlex.split(os.environ.get("CXX") or "g++")
    command = [
        *compiler,
        *("-std=c++20", "-O1", "-fPIC", "-shared", "-fvisibility=hidden"),
        *(f"-I{folder}" for folder in (BUILT, _SOURCES / "aclnn" / "include")),
        *(f"-isystem{root / 'include'}" for root in (torch_root, torch_npu_root)),
        *(str(_SOURCES / "torch_npu" / "launcher.cpp"), "-o", str(output)),
        *(f"-L{root / 'lib'}" for root in (BUILT, torch_root, torch_npu_root)),
        *("-lcannery_aclnn", "-lc10", "-ltorch_cpu", "-ltorch_npu"),
    ]
    try:
        subprocess.run(command, capture_output=True, text=True, check=True)
    except FileNotFoundError:
        raise FileNotFoundError(f"the launcher needs {compiler[0]}; install it or set CXX") from None
    except subprocess.CalledProcessError as error:
        raise OSError(f"the launcher did not compile:\n{shlex.join(command)}\n{error.stderr}") from None
    return output


def device_soc(device: torch.device) -> str:
    name = torch.get_device_module("npu").get_device_name(device)
    for prefix, soc in _SOC_BY_PREFIX.items():
        if name.startswith(prefix):
            return soc
    raise ValueError(f"cannery has no kernels for {name}; it runs on {', '.join(_SOC_BY_PREFIX.values())}")


def _require_types(operator_name: str, inputs: list[torch.Tensor | None]) -> None:
    device = next(tensor.device for tensor in inputs if tensor is not None)
    types = [None if tensor is None else tensor.dtype for tensor in inputs]
    row_on_chip(specs()[operator_name], device_soc(device), types)


_library.impl("require_types", _require_types, "CompositeExplicitAutograd")

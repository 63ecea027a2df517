"""Compiles framework/torch_npu against the installed torch_npu, and loads it."""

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

from cannery._chips import chip_of_part
from cannery._npu import virtual_package
from cannery._package import Package, installed_package
from cannery._paths import BUILT, cache_dir
from cannery._runtime import opp_path
from cannery._runtime.element_types import row_on_chip
from cannery._runtime.opp_path import virtual_soc

_SOURCES = BUILT / "framework"

_loading = threading.Lock()
_library = torch.library.Library("_cannery_npu", "DEF")
_library.define("require_types(str package, str operator_name, Tensor?[] inputs) -> ()")


def load_launcher(package: Package) -> None:
    """Gives every operator of the package its kernel for `npu` tensors."""
    with _loading:
        _register_once(package)


@cache
def _register_once(package: Package) -> None:
    opapi = opp_path.opapi_library(package)
    if opapi is None:
        raise RuntimeError(
            f"this installation of {package.name} has no NPU kernels. With the CANN toolkit at "
            "ASCEND_HOME_PATH, run `cannery build-cann` in its checkout and install the wheel that it gives "
            "(docs/npu-build.md)"
        )
    opp_path.expose_package(package)
    if virtual_soc():
        virtual_package.install(package)
    register = _launcher().cannery_register_package
    register.restype = ctypes.c_char_p
    table = package.library("aclnn_table")
    arguments = (package.name, str(table), str(opapi), opp_path.why_not_found(package))
    if failure := register(*map(os.fsencode, arguments)):
        raise RuntimeError(
            f"{package.name} cannot load its NPU kernels: {os.fsdecode(failure)}. Source CANN's set_env.sh; "
            "if that does not help, run `cannery build-cann` again (docs/npu-build.md)"
        )


@cache
def _launcher() -> ctypes.CDLL:
    ctypes.CDLL(str(BUILT / "lib" / "libcannery_aclnn.so"))  # The launcher needs it, and has no path to it.
    launcher = ctypes.CDLL(str(build_launcher()))
    stop_reaper = atexit.register(launcher.cannery_stop_reaper)
    # A forked child lacks the thread that this would wait for.
    os.register_at_fork(after_in_child=lambda: atexit.unregister(stop_reaper))
    return launcher


def build_launcher() -> Path:
    """Returns the compiled launcher, from the cache if these sources, torch and torch_npu have met before."""
    torch_root, torch_npu_root = Path(torch.__file__).parent, _torch_npu_root()
    headers = [*(_SOURCES / "aclnn").rglob("*.h"), *(BUILT / "op_host" / "common").glob("*.h")]
    inputs = [*(_SOURCES / "torch_npu").iterdir(), *headers]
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
    # torch_npu's copy of ACL's headers comes before ours, which only adds aclnn.
    acl = torch_npu_root / "include" / "third_party" / "acl" / "inc"
    headers = [torch_root / "include", torch_npu_root / "include", acl, _SOURCES / "aclnn" / "include"]
    command = [
        *compiler,
        *("-std=c++20", "-O1", "-fPIC", "-shared", "-fvisibility=hidden", "-pthread"),
        f"-I{BUILT}",
        *(f"-isystem{folder}" for folder in headers),
        f"-idirafter{sys.base_prefix}/include",  # Where conda's builds keep torch's headers.
        *(str(_SOURCES / "torch_npu" / name) for name in ("launcher.cpp", "reaper.cpp")),
        *("-o", str(output)),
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
    return chip_of_part(torch.get_device_module("npu").get_device_name(device)).soc


def _require_types(package: str, operator_name: str, inputs: list[torch.Tensor | None]) -> None:
    device = next(tensor.device for tensor in inputs if tensor is not None)
    types = [None if tensor is None else tensor.dtype for tensor in inputs]
    row_on_chip(installed_package(package).specs[operator_name], device_soc(device), types)


_library.impl("require_types", _require_types, "CompositeExplicitAutograd")

"""The environment variables that put a process, and its children, on the virtual NPU."""

import importlib.machinery
import os
from pathlib import Path

from cannery._cann_versions import RELEASES, CannRelease
from cannery._paths import BUILT
from cannery._runtime.children import STARTUP, prepended
from cannery._runtime.opp_path import SOC_VARIABLE

# Laid out like a CANN installation, as far as torch_npu looks.
VIRTUAL_CANN = BUILT / "virtual_npu"

_VERSION_VARIABLE = "CANNERY_VIRTUAL_CANN"


def virtual_release() -> CannRelease:
    """The version of CANN that the virtual NPU of this process behaves like."""
    return RELEASES[os.environ[_VERSION_VARIABLE].rpartition(".")[0]]


def virtual_environment(soc: str, cann: str, torch_npu_dir: Path | None) -> dict[str, str]:
    """`torch_npu_dir` is where pip put torch_npu, if that is not on Python's path."""
    release = RELEASES[cann]
    if soc in release.missing_chips:
        raise ValueError(f"CANN {cann} does not support {soc}; choose a later version with --cann")
    packages = [torch_npu_dir.resolve()] if torch_npu_dir else []
    if not importlib.machinery.PathFinder.find_spec("torch_npu", [str(path) for path in packages] or None):
        where = f"in {torch_npu_dir}" if torch_npu_dir else "installed"
        raise FileNotFoundError(
            f"torch_npu is not {where}. Without CANN it breaks a plain `import torch`, so keep it apart:\n"
            "  pip install --no-deps --target DIR torch_npu==VERSION pyyaml   # the version of your torch\n"
            "  cannery npu --torch-npu DIR -- COMMAND"
        )
    libraries = ["strides", "runtime", "compiler"] if release.passes_strides else ["runtime", "compiler"]
    environment = os.environ | {
        SOC_VARIABLE: soc,
        _VERSION_VARIABLE: release.version,
        "ASCEND_HOME_PATH": str(VIRTUAL_CANN),
        "ASCEND_OPP_PATH": str(VIRTUAL_CANN / "opp"),
        "LD_LIBRARY_PATH": prepended("LD_LIBRARY_PATH", [VIRTUAL_CANN / folder for folder in libraries]),
        "PYTHONPATH": prepended("PYTHONPATH", [STARTUP, *packages]),
    }
    environment.pop("ASCEND_CUSTOM_OPP_PATH", None)  # Those packages need the real runtime.
    return environment

"""The environment variables that put a process, and its children, on the virtual NPU."""

import importlib.machinery
import os
from pathlib import Path

from cannery._runtime.paths import BUILT

# Laid out like a CANN installation, as far as torch_npu looks.
VIRTUAL_CANN = BUILT / "virtual_npu"

_SOC_VARIABLE = "CANNERY_VIRTUAL_NPU"


def virtual_soc() -> str | None:
    """The chip that this process simulates; None unless it runs under `cannery npu`."""
    return os.environ.get(_SOC_VARIABLE) or None


def virtual_environment(soc: str, torch_npu_dir: Path | None) -> dict[str, str]:
    """`torch_npu_dir` is where pip put torch_npu, if that is not on Python's path."""
    packages = [torch_npu_dir.resolve()] if torch_npu_dir else []
    if not importlib.machinery.PathFinder.find_spec("torch_npu", [str(path) for path in packages] or None):
        where = f"in {torch_npu_dir}" if torch_npu_dir else "installed"
        raise FileNotFoundError(
            f"torch_npu is not {where}. Without CANN it breaks a plain `import torch`, so keep it apart:\n"
            "  pip install --no-deps --target DIR torch_npu==2.13.0 pyyaml\n"
            "  cannery npu --torch-npu DIR -- COMMAND"
        )
    environment = os.environ | {
        _SOC_VARIABLE: soc,
        "ASCEND_HOME_PATH": str(VIRTUAL_CANN),
        "ASCEND_OPP_PATH": str(VIRTUAL_CANN / "opp"),
        "LD_LIBRARY_PATH": _prepended(
            "LD_LIBRARY_PATH", [VIRTUAL_CANN / "runtime", VIRTUAL_CANN / "compiler"]
        ),
        "PYTHONPATH": _prepended("PYTHONPATH", [Path(__file__).parent / "startup", *packages]),
    }
    environment.pop("ASCEND_CUSTOM_OPP_PATH", None)  # Those packages need the real runtime.
    return environment


def _prepended(variable: str, folders: list[Path]) -> str:
    inherited = os.environ.get(variable)
    return os.pathsep.join([*map(str, folders), *([inherited] if inherited else [])])

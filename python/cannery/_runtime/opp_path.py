"""Shows CANN, or the virtual NPU, where a package's NPU kernels are. Needs no torch."""

import os
import sys
from pathlib import Path

from cannery._package import Package

SOC_VARIABLE = "CANNERY_VIRTUAL_NPU"
_SEARCH_PATH = "ASCEND_CUSTOM_OPP_PATH"

# The packages that were put on that path only after torch_npu had started.
_exposed_late: set[str] = set()


def virtual_soc() -> str | None:
    """The chip that this process simulates; None unless it runs under `cannery npu`."""
    return os.environ.get(SOC_VARIABLE) or None


def vendor_folder(package: Package) -> Path:
    """What belongs on the search path: on hardware, the result of `cannery build-cann`."""
    return package.built / ("lib" if virtual_soc() else f"packages/vendors/{package.name}")


def opapi_library(package: Package) -> Path | None:
    """The library of aclnn entry points, if the package has one."""
    on_hardware = vendor_folder(package) / "op_api" / "lib" / "libcust_opapi.so"
    library = package.library("virtual_opapi") if virtual_soc() else on_hardware
    return library if library.exists() else None


def expose_package(package: Package) -> None:
    """Puts the package first on the path along which CANN looks for kernels and tiling code."""
    if opapi_library(package) is None:
        return
    folder, listed = str(vendor_folder(package)), os.environ.get(_SEARCH_PATH, "").split(os.pathsep)
    npu = sys.modules.get("torch_npu.npu")
    if folder not in listed and npu is not None and npu.is_initialized():
        _exposed_late.add(package.name)
    os.environ[_SEARCH_PATH] = os.pathsep.join(dict.fromkeys(filter(None, [folder, *listed])))


def why_not_found(package: Package) -> str:
    """The likely reason, should CANN not know the package's operators.

    A late import alone is no error: CANN reads the path at the first operator, which may be yet to come.
    """
    if package.name not in _exposed_late:
        return f"CANN has no kernels of {package.name} for this chip in {vendor_folder(package)}. "
    return (
        f"{package.name} was imported too late. CANN looks for operator packages once, when the first NPU "
        f"operator runs. Import {package.name} before that, or start Python with {vendor_folder(package)} "
        f"on {_SEARCH_PATH}. "
    )

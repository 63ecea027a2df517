"""Finds the operator package that scripts/build-cann compiled, if this installation has one."""

import os
from pathlib import Path

from cannery._npu.environment import virtual_soc
from cannery._runtime.paths import BUILT

PACKAGE = BUILT / "packages" / "vendors" / "cannery"
_SEARCH_PATH = "ASCEND_CUSTOM_OPP_PATH"


def opapi_library() -> Path | None:
    """The library of aclnn entry points."""
    library = PACKAGE / "op_api" / "lib" / "libcust_opapi.so"
    return library if library.exists() else None


def expose_package() -> None:
    """Puts the package first on the path along which CANN looks for kernels and tiling code."""
    if opapi_library() is None or virtual_soc():
        return
    folders = [str(PACKAGE), *os.environ.get(_SEARCH_PATH, "").split(os.pathsep)]
    os.environ[_SEARCH_PATH] = os.pathsep.join(dict.fromkeys(filter(None, folders)))

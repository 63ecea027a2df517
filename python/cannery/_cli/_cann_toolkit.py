"""Finds the CANN toolkit at ASCEND_HOME_PATH, and what it lacks for a build."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from cannery._cann_versions import OLDEST, STRIDES_SYMBOL, CannRelease, release_of

_EXECUTOR = "lib64/libnnopbase.so"
_FILES = ("tools/opbuild/op_build", "include/register/op_def.h", _EXECUTOR)
_PROGRAMS = ("asc_opc", "bisheng")


@dataclass(frozen=True)
class CannToolkit:
    home: Path
    release: CannRelease

    def problems(self) -> list[str]:
        files = [self.home / name for name in (f"lib64/cmake/{self.release.cmake_package_file}", *_FILES)]
        return [f"the toolkit lacks {file}" for file in files if not file.exists()] + [
            f"{name} is not on PATH: source {self.home / 'set_env.sh'}"
            for name in _PROGRAMS
            if not shutil.which(name)
        ]

    def host_defines(self) -> list[str]:
        """The macros that fit op_host and the OpDefs to this toolkit."""
        defines = [f"{name}={older}" for name, older in self.release.older_names.items()]
        # The library is searched, not loaded, since loading it takes a driver.
        if STRIDES_SYMBOL.encode() not in (self.home / _EXECUTOR).read_bytes():
            defines.append("CANNERY_CANN_DROPS_STRIDES")
        return defines


def find_toolkit() -> CannToolkit:
    needed = f"CANN {OLDEST} or later"
    if not os.environ.get("ASCEND_HOME_PATH"):
        raise ValueError(
            f"ASCEND_HOME_PATH is not set: install the toolkit of {needed} and source its set_env.sh"
        )
    home = Path(os.environ["ASCEND_HOME_PATH"])
    version_file = home / "compiler" / "version.info"
    version = version_file.is_file() and re.search(r"^Version=(\d+\.\d+.*)", version_file.read_text(), re.M)
    if not version:
        raise ValueError(f"ASCEND_HOME_PATH is not a CANN toolkit: found no version in {version_file}")
    release = release_of(version[1])
    if release is None:
        raise ValueError(
            f"the toolkit is too old: {version_file} says {version[0]}, and cannery needs {needed}"
        )
    return CannToolkit(home, release)

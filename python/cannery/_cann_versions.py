"""What differs between the versions of CANN, for the build and for the virtual NPU."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class CannRelease:
    version: str
    missing_chips: tuple[str, ...] = ()
    # Whether a view's strides reach tiling. They do not in the betas of 9.1.0, see STRIDES_SYMBOL.
    passes_strides: bool = True
    builds_onnx_parsers: bool = True
    # Below lib64/cmake.
    cmake_package_file: str = "asc-config.cmake"
    # Names that the host headers spell differently in this release, by their present spelling.
    older_names: dict[str, str] = field(default_factory=dict)


RELEASES = {
    "8.5": CannRelease(
        "8.5.0",
        missing_chips=("ascend950",),
        passes_strides=False,
        builds_onnx_parsers=False,
        cmake_package_file="ASCConfig.cmake",
        older_names={"ASCEND950": "ASCEND910_95"},
    ),
    "9.0": CannRelease("9.0.0", passes_strides=False),
    "9.1": CannRelease("9.1.0"),
}
OLDEST = next(iter(RELEASES))

# libnnopbase.so exports this exactly where strides reach tiling.
STRIDES_SYMBOL = "NnopbaseSupportTensorV2"


def release_of(version: str) -> CannRelease | None:
    """The latest release that is not newer than `version`, such as "9.1.0-beta.2" or "8.3.RC1"."""
    reached = [release for name, release in RELEASES.items() if _major_minor(name) <= _major_minor(version)]
    return reached[-1] if reached else None


def _major_minor(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]

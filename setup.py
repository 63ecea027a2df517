"""Builds the native part with CMake. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent.resolve()


class BuildWithCMake(build_ext):
    def run(self) -> None:
        packages = ROOT / "python" if self.inplace else Path(self.build_lib).resolve()
        build = str(Path(self.build_temp).resolve() / "cmake")
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        self.spawn(
            [
                *("cmake", "--fresh", "-G", "Ninja", "-S", str(ROOT), "-B", build),
                f"-DPython3_EXECUTABLE={sys.executable}",
                f"-DCMAKE_INSTALL_PREFIX={packages / 'cannery' / '_built'}",
            ]
        )
        self.spawn(["cmake", "--build", build, "--parallel", jobs, "--target", "install"])

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


class WheelForAnyPython(bdist_wheel):
    """The binding needs only Python's stable ABI, and nothing links to torch."""

    def get_tag(self) -> tuple[str, str, str]:
        return "cp310", "abi3", super().get_tag()[2]


setup(
    ext_modules=[Extension("cannery._built", sources=[])],
    cmdclass={"build_ext": BuildWithCMake, "bdist_wheel": WheelForAnyPython},
)

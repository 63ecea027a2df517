"""Compiles op_host and op_kernel with the CANN toolkit at ASCEND_HOME_PATH, and builds a wheel with them."""

import argparse
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from cannery._spec.spec import CHIPS

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "cann"
OLDEST_TOOLKIT = (9, 1)
_TOOLKIT_FILES = ("lib64/cmake/asc-config.cmake", "tools/opbuild/op_build", "include/register/op_def.h")
_TOOLKIT_PROGRAMS = ("asc_opc", "bisheng")
_HOST_PROGRAMS = ("cmake", "make", "c++")


def toolkit_problems() -> list[str]:
    needed = "CANN {}.{} or later".format(*OLDEST_TOOLKIT)
    if not os.environ.get("ASCEND_HOME_PATH"):
        return [f"ASCEND_HOME_PATH is not set: install the toolkit of {needed} and source its set_env.sh"]
    home = Path(os.environ["ASCEND_HOME_PATH"])
    version_file = home / "compiler" / "version.info"
    version = version_file.is_file() and re.search(r"^Version=(\d+)\.(\d+).*", version_file.read_text(), re.M)
    if not version:
        return [f"ASCEND_HOME_PATH is not a CANN toolkit: found no version in {version_file}"]
    if (int(version[1]), int(version[2])) < OLDEST_TOOLKIT:
        return [f"the toolkit is too old: {version_file} says {version[0]}, and cannery needs {needed}"]
    return [f"the toolkit lacks {home / name}" for name in _TOOLKIT_FILES if not (home / name).exists()] + [
        f"{name} is not on PATH: source {home / 'set_env.sh'}"
        for name in _TOOLKIT_PROGRAMS
        if not shutil.which(name)
    ]


def host_problems() -> list[str]:
    problems = [f"{name} is not on PATH: install it" for name in _HOST_PROGRAMS if not shutil.which(name)]
    if importlib.util.find_spec("jinja2") is None:
        problems.append(f"jinja2 is missing: {sys.executable} -m pip install jinja2")
    if " " in str(ROOT):
        problems.append(f"CANN's build scripts cannot handle the space in {ROOT}: move the checkout")
    return problems


def compile_package(socs: list[str], jobs: int) -> Path:
    # CANN's rules neither notice an edited kernel nor recover from an interrupted run.
    shutil.rmtree(BUILD, ignore_errors=True)
    installed = BUILD / "installed"
    # They also call $(MAKE), so Ninja will not do.
    _run(
        *("cmake", "-G", "Unix Makefiles", "-S", ROOT / "framework" / "cann", "-B", BUILD),
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_INSTALL_PREFIX={installed}",
        f"-DASCEND_COMPUTE_UNIT={';'.join(socs)}",
        f"-DASCEND_PYTHON_EXECUTABLE={sys.executable}",
    )
    _run("cmake", "--build", BUILD, "--parallel", str(jobs), "--target", "binary", "install")
    return installed / "packages"


def _run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        sys.exit(f"build-cann: this failed: {' '.join(map(str, command))}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/build-cann", description=__doc__)
    parser.add_argument(
        "--soc", nargs="+", action="extend", choices=CHIPS, required=True, help="target chips"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="compilers to run at once")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="folder for the wheel")
    args = parser.parse_args()
    if args.jobs < 1:
        parser.error(f"--jobs must be at least 1, got {args.jobs}")
    if problems := toolkit_problems() + host_problems():
        sys.exit("\n".join(f"build-cann: {problem}" for problem in problems))

    packages = compile_package(list(dict.fromkeys(args.soc)), args.jobs)
    os.environ.update(CANNERY_CANN_PACKAGES=str(packages), CMAKE_BUILD_PARALLEL_LEVEL=str(args.jobs))
    _run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", args.output, ROOT)
    print(f"The wheel is in {args.output}")


if __name__ == "__main__":
    main()

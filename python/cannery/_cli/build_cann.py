"""`cannery build-cann`: compiles a package's operators with the CANN toolkit, and builds its wheel."""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from cannery._cann_versions import RELEASES
from cannery._cli._cann_toolkit import CannToolkit, find_toolkit
from cannery._package import Package, source_package
from cannery._spec.spec import CHIPS

_HOST_PROGRAMS = ("cmake", "make", "c++")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), help="in the package's sources (default: here)"
    )
    parser.add_argument(
        "--soc", nargs="+", action="extend", choices=CHIPS, required=True, help="target chips"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="compilers to run at once")
    parser.add_argument("--output", type=Path, help="folder for the wheel (default: dist in the package)")


def run(args: argparse.Namespace) -> int:
    if args.jobs < 1:
        raise ValueError(f"--jobs must be at least 1, got {args.jobs}")
    package, toolkit, socs = source_package(args.folder), find_toolkit(), list(dict.fromkeys(args.soc))
    if problems := toolkit.problems() + _host_problems(package) + _chip_problems(package, toolkit, socs):
        raise ValueError("\n".join(problems))
    for omission in _omissions(package, toolkit, socs):
        print(omission, flush=True)

    compiled = _compile_operators(package, toolkit, socs, args.jobs)
    output = args.output or package.root / "dist"
    _build_wheel(package, compiled, output, args.jobs)
    print(f"The wheel is in {output}")
    return 0


def _host_problems(package: Package) -> list[str]:
    problems = [f"{name} is not on PATH: install it" for name in _HOST_PROGRAMS if not shutil.which(name)]
    if importlib.util.find_spec("jinja2") is None:
        problems.append(f"jinja2 is missing: {sys.executable} -m pip install jinja2")
    for folder in dict.fromkeys([package.root, package.toolkit]):
        if " " in str(folder):
            problems.append(f"CANN's build scripts cannot handle the space in {folder}: move the folder")
    return problems


def _chip_problems(package: Package, toolkit: CannToolkit, socs: list[str]) -> list[str]:
    problems = []
    for soc in socs:
        if soc in toolkit.release.missing_chips:
            first = next(name for name, release in RELEASES.items() if soc not in release.missing_chips)
            problems.append(f"{soc} needs CANN {first} or later, and this is {toolkit.release.version}")
        if not any(soc in spec.chips for spec in package.specs.values()):
            problems.append(f"no spec in {package.root / 'op_host'} lists {soc} among its chips")
    return problems


def _omissions(package: Package, toolkit: CannToolkit, socs: list[str]) -> list[str]:
    omissions = []
    if not toolkit.release.builds_onnx_parsers:
        first = next(name for name, release in RELEASES.items() if release.builds_onnx_parsers)
        omissions.append(f"Left out: the ONNX parsers for ATC, which need CANN {first} or later")
    for soc in socs:
        if unlisted := [name for name, spec in package.specs.items() if soc not in spec.chips]:
            omissions.append(f"Left out for {soc}, which their specs do not list: {', '.join(unlisted)}")
    return omissions


def _compile_operators(package: Package, toolkit: CannToolkit, socs: list[str], jobs: int) -> Path:
    """Returns the folder that holds vendors/<package>."""
    build = package.root / "build" / "cann"
    # CANN's rules neither notice an edited kernel nor recover from an interrupted run.
    shutil.rmtree(build, ignore_errors=True)
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": build / "installed",
        "ASCEND_COMPUTE_UNIT": ";".join(socs),
        "ASCEND_PYTHON_EXECUTABLE": sys.executable,
        "PACKAGE": package.name,
        "PACKAGE_ROOT": package.root,
        "HOST_DEFINES": ";".join(toolkit.host_defines()),
        "BUILD_ONNX_PARSERS": toolkit.release.builds_onnx_parsers,
    }
    # They also call $(MAKE), so Ninja will not do.
    _run(
        *("cmake", "-G", "Unix Makefiles", "-S", package.toolkit / "framework" / "cann", "-B", build),
        *(f"-D{name}={value}" for name, value in settings.items()),
    )
    _run("cmake", "--build", build, "--parallel", str(jobs), "--target", "binary", "install")
    return build / "installed" / "packages"


def _build_wheel(package: Package, compiled: Path, output: Path, jobs: int) -> None:
    os.environ.update(CANNERY_CANN_PACKAGES=str(compiled), CMAKE_BUILD_PARALLEL_LEVEL=str(jobs))
    # An isolated build would not see the installed cannery, which a package without a toolkit builds on.
    isolation = [] if package.toolkit == package.root else ["--no-build-isolation"]
    _run(sys.executable, "-m", "pip", "wheel", "--no-deps", *isolation, "--wheel-dir", output, package.root)


def _run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        raise ChildProcessError(f"this failed: {' '.join(map(str, command))}")

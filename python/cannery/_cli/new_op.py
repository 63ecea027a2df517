"""`cannery new-op NAME`: the spec, tiling, kernel, Python call and test of a small working operator."""

import argparse
import re
from pathlib import Path

from cannery._generator.scaffolding import require_usable_name, scaffold, write_new_files
from cannery._package import Package, source_package
from cannery._spec.spec import camel_case


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="lower-case words joined by _, such as squared_difference")


def run(args: argparse.Namespace) -> int:
    name, package = args.name, source_package(Path.cwd())
    require_usable_name("an operator", name)
    texts = scaffold("operator", package.name, name)
    existing = (path for path in texts if (package.root / path).exists())
    if user := next(existing, None) or _user_of(name, package):
        raise ValueError(f"the name {name} is taken by {user}; nothing was written")
    write_new_files(texts, package.root)
    has_script = (package.root / "scripts" / "test").exists()
    print(f"\nBuild and test it: {f'scripts/test -k {name}' if has_script else '.ci/run'}")
    return 0


def _user_of(name: str, package: Package) -> Path | None:
    """A file whose Python or C++ names would clash with the new operator's."""
    module = Path("python", package.name)
    if name == package.name:
        return module
    for submodule in (module / name, module / f"{name}.py"):
        if (package.root / submodule).exists():
            return submodule
    namespace = rf"namespace ({package.name}::)?{name}\b"
    clash = re.compile(rf'__all__ = \[[^\]]*"{name}"|{namespace}|struct {camel_case(name)}Tiling\b'.encode())
    for pattern in (f"{module}/_runtime/*.py", f"{module}/_ops/*.py", "op_*/**/*.h", "framework/**/*.h"):
        for path in package.root.glob(pattern):
            if clash.search(path.read_bytes()):
                return path.relative_to(package.root)
    return None

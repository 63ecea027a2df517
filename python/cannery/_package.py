"""Operator packages. cannery is one, and `cannery new-package` writes others. Needs no torch."""

import importlib.util
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from cannery._paths import BUILT
from cannery._spec.reader import read_specs
from cannery._spec.spec import Spec

# An installed package announces itself with an entry point of its own name in this group.
ENTRY_POINT_GROUP = "cannery.packages"


@dataclass(frozen=True)
class Package:
    name: str  # Of the Python module. Op types, kernel entries, namespaces and libraries start with it.
    root: Path  # Holds op_host and op_kernel. The build copies both, so once installed this is `built`.
    built: Path  # Holds what the build made.

    @cached_property
    def specs(self) -> dict[str, Spec]:
        return {spec.name: spec for spec in read_specs(self.root / "op_host", self.name)}

    @property
    def toolkit(self) -> Path:
        """The folder with the sources that every package builds on: framework and the `common` folders."""
        return self.root if (self.root / "framework" / "package.cmake").is_file() else BUILT

    def library(self, part: str) -> Path:
        return self.built / "lib" / f"lib{self.name}_{part}.so"


CANNERY = Package("cannery", BUILT, BUILT)


@cache
def installed_package(name: str) -> Package:
    """Finds the package without importing it."""
    if name == CANNERY.name:
        return CANNERY
    module = importlib.util.find_spec(name) if name.isidentifier() else None
    if module is None or module.origin is None:
        raise ValueError(f"no package {name!r} is installed")
    # An editable install has two folders: the sources, and what was built.
    for built in (Path(folder, "_built") for folder in module.submodule_search_locations or ()):
        if (built / "op_host").is_dir():
            return Package(name, built, built)
    raise ValueError(f"{name} ({module.origin}) is not a built operator package; pip install builds one")


def announced_names() -> list[str]:
    import importlib.metadata  # It would double the time of `import cannery`.

    return sorted(importlib.metadata.entry_points(group=ENTRY_POINT_GROUP).names - {CANNERY.name})


@cache
def installed_packages() -> tuple[Package, ...]:
    """cannery, then the others by name."""
    return (CANNERY, *map(installed_package, announced_names()))


def source_package(folder: Path) -> Package:
    """The package whose sources hold `folder`. Its name is that of the module python/<name> with `_ops`."""
    folder = folder.resolve()
    for root in (folder, *folder.parents):
        modules = [ops.parent for ops in root.glob("python/*/_ops")]
        if (root / "op_host").is_dir() and len(modules) == 1:
            return source_package_named(modules[0].name, root)
    raise ValueError(
        f"must be run inside a checkout of cannery or of a package from `cannery new-package`, "
        f"and {folder} is in neither"
    )


def source_package_named(name: str, root: Path) -> Package:
    return Package(name, root, root / "python" / name / "_built")


def package_of(spec: Spec) -> Package:
    return installed_package(spec.package)


def all_operators() -> dict[str, Spec]:
    """Every installed operator by the name that commands show: `hypot`, or `acme_ops.squared_difference`."""
    return {
        spec.full_name.removeprefix(f"{CANNERY.name}."): spec
        for package in installed_packages()
        for spec in package.specs.values()
    }


def find_operator(name: str) -> Spec:
    """`name` is `package.operator`. The operator alone will do where it is cannery's, or unique."""
    package, dot, operator = name.rpartition(".")
    if not dot and operator in CANNERY.specs:
        return CANNERY.specs[operator]
    packages = [installed_package(package)] if dot else installed_packages()
    found = [each.specs[operator] for each in packages if operator in each.specs]
    if not found:
        raise ValueError(f"there is no operator {name!r}; choose from {', '.join(all_operators())}")
    if len(found) > 1:
        raise ValueError(f"{name} is ambiguous: say {' or '.join(spec.full_name for spec in found)}")
    return found[0]

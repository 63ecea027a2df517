"""No folder depends on one that depends on it, by C++ includes or by Python imports."""

import ast
import graphlib
import re
from collections import defaultdict

import pytest

from support.checkout import ROOT

# Where the builds look for a header, after the folder of the file that includes it.
INCLUDE_PATH = [
    ROOT / folder
    for folder in (
        ".",
        "framework",
        "framework/sim",
        "framework/sim/include",
        "framework/cpu",
        "op_kernel",
        "op_host",
    )
] + sorted(ROOT.glob("framework/*/include"))


def places_of(path):
    """The folders and the file that a path leads through. `framework` only groups its parts, and the public
    headers of a part are one whole, since their layout is CANN's."""
    parts = [part for part in path.relative_to(ROOT).parts if part != "framework"]
    return tuple(parts[: parts.index("include") + 1] if "include" in parts else parts)


def includes():
    for top in ("framework", "op_kernel", "op_host"):
        for source in (ROOT / top).rglob("*"):
            if source.suffix in (".h", ".cpp", ".inc"):
                for name in re.findall(r'^#include ["<](.+?)[">]', source.read_text(), re.MULTILINE):
                    found = (folder / name for folder in (source.parent, *INCLUDE_PATH))
                    if header := next((path for path in found if path.is_file()), None):
                        yield source, header.resolve()


def imports():
    for top in (ROOT / "python", ROOT / "scripts"):
        for source in top.rglob("*.py"):
            # The package's front only names what the folders offer, and loads it when it is asked for.
            if "_built" in source.parts or source == top / "cannery" / "__init__.py":
                continue
            for node in ast.walk(ast.parse(source.read_text())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    for name in node.names:
                        if module := module_of(top, (package + name.name).split(".")):
                            yield source, module


def module_of(top, parts):
    while parts:
        path = top.joinpath(*parts)
        if found := next(
            (file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()), None
        ):
            return found
        parts = parts[:-1]
    return None


def cycle_among(dependencies):
    """Compares the folders and files that stand side by side where the two paths part."""
    graph, reasons = defaultdict(set), {}
    for source, target in dependencies:
        near, far = places_of(source), places_of(target)
        if near == far:
            continue
        depth = next(n for n, (a, b) in enumerate(zip(near, far, strict=False)) if a != b)
        edge = near[: depth + 1], far[: depth + 1]
        graph[edge[0]].add(edge[1])
        reasons[edge] = f"{source} needs {target}"
    assert graph
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        return [reasons[edge] for edge in zip(cycle[1:], cycle, strict=False)]
    return []


@pytest.mark.parametrize("dependencies", [includes, imports])
def test_no_folder_depends_on_one_that_depends_on_it(dependencies):
    assert cycle_among(dependencies()) == []


def test_a_cycle_through_different_files_is_found():
    pairs = [("a/x.h", "b/y.h"), ("b/deep/z.h", "a/w.h")]
    assert len(cycle_among((ROOT / source, ROOT / target) for source, target in pairs)) == 2

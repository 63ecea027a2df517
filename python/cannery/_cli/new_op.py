"""`cannery new-op NAME`: the spec, tiling, kernel, Python call and test of a small working operator."""

import argparse
import re
from pathlib import Path

from cannery import _SUBPACKAGES
from cannery._generator.render import environment
from cannery._spec import names
from cannery._spec.fragments import FORMAT_VERSION
from cannery._spec.spec import camel_case

_SCAFFOLD = Path(__file__).parents[1] / "_generator" / "scaffold"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="lower-case words joined by _, such as squared_difference")


def run(args: argparse.Namespace) -> int:
    name, checkout = args.name, _find_checkout()
    if not names.is_valid_name(name):
        raise ValueError(f"an operator's name {names.NAME_RULE}, got {name!r}")
    templates = environment(_SCAFFOLD)
    texts = {
        Path(source.removesuffix(".j2").replace("OP", name)): templates.get_template(source).render(
            name=name, format_version=FORMAT_VERSION
        )
        for source in templates.list_templates(extensions=["j2"])
    }
    if user := next((path for path in texts if (checkout / path).exists()), None) or _user_of(name, checkout):
        raise ValueError(f"the name {name} is taken by {user}; nothing was written")
    for path, text in texts.items():
        (checkout / path).write_text(text, encoding="utf-8")
        print(path)
    print(f"\nBuild and test it: scripts/test -k {name}")
    return 0


def _find_checkout() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "op_host").is_dir() and (folder / "python" / "cannery").is_dir():
            return folder
    raise ValueError(f"must be run inside a checkout of cannery, and {Path.cwd()} is not in one")


def _user_of(name: str, checkout: Path) -> Path | None:
    """A file whose Python or C++ names would clash with the new operator's."""
    if name in _SUBPACKAGES:
        return Path("python/cannery", name)
    clash = re.compile(
        rf'__all__ = \[[^\]]*"{name}"|namespace (cannery::)?{name}\b|struct {camel_case(name)}Tiling\b'
    )
    for pattern in (
        "python/cannery/_runtime/*.py",
        "python/cannery/_ops/*.py",
        "op_*/**/*.h",
        "framework/**/*.h",
    ):
        for path in checkout.glob(pattern):
            if clash.search(path.read_text(encoding="utf-8")):
                return path.relative_to(checkout)
    return None

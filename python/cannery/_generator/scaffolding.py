"""The files that `cannery new-op` and `cannery new-package` write, from the templates in scaffold/."""

from pathlib import Path

from cannery._generator.render import environment, target_name
from cannery._package import ENTRY_POINT_GROUP
from cannery._spec.fragments import FORMAT_VERSION
from cannery._spec.names import NAME_RULE, is_valid_name

_SCAFFOLD = Path(__file__).parent / "scaffold"
# Generated code refers to these modules and C++ namespaces, which a package or operator would hide.
_USED_NAMES = {"cannery", "domi", "fe", "ge", "gert", "half", "ops", "optiling", "pytest", "std", "torch"}


def require_usable_name(kind: str, name: str) -> None:
    if not is_valid_name(name) or name in _USED_NAMES:
        raise ValueError(f"the name of {kind} {NAME_RULE}, got {name!r}")


def scaffold(part: str, package: str, operator: str) -> dict[Path, str]:
    """The texts of `part`, "operator" or "package", by their paths from the package's root."""
    templates = environment(_SCAFFOLD / part)
    names = {"package": package, "name": operator}
    return {
        # A wheel would leave out templates whose names start with a dot.
        Path(target_name(source.replace("dot_", "."), package, operator)): templates.get_template(
            source
        ).render(**names, format_version=FORMAT_VERSION, entry_point_group=ENTRY_POINT_GROUP)
        for source in templates.list_templates(extensions=["j2"])
    }


def write_new_files(texts: dict[Path, str], root: Path) -> None:
    for name, text in texts.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o777 if text.startswith("#!") else 0o666, exist_ok=False)
        path.write_text(text, encoding="utf-8")
        print(name)

"""Renders every template. One with OP in its file name is rendered per operator, the others once."""

from pathlib import Path

import jinja2

from cannery._spec.spec import ELEMENT_TYPES, Spec, camel_case

_TEMPLATES = Path(__file__).parent / "templates"


def environment(folder: Path) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["camel_case"] = camel_case
    templates.globals["element_types"] = ELEMENT_TYPES
    return templates


def render(specs: list[Spec], folder: Path) -> None:
    templates = environment(_TEMPLATES)
    texts: dict[Path, str] = {}
    for name in templates.list_templates(extensions=["j2"]):
        template, target = templates.get_template(name), name.removesuffix(".j2")
        if "OP" in target:
            texts |= {folder / target.replace("OP", spec.name): template.render(op=spec) for spec in specs}
        else:
            texts[folder / target] = template.render(ops=specs)

    for path in list(folder.rglob("*")):
        if path.is_file() and path not in texts:
            path.unlink()
    for path, text in texts.items():
        # An untouched file keeps its time, so nothing is compiled again.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

"""Renders a package's generated sources from the templates.

A template with OP in its file name is rendered for each operator and gets `op`. The others are rendered once
and get `ops`. All get `package`, whose name replaces PACKAGE in a file name.
"""

import hashlib
import json
import re
from pathlib import Path

import jinja2

import cannery
from cannery._package import Package
from cannery._spec.spec import ELEMENT_TYPES, camel_case

_TEMPLATES = Path(__file__).parent / "templates"
# Lists the files of the last run with their digests, so that no other file is ever removed.
_RECORD = ".cannery-generated.json"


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
    templates.globals["version"] = cannery.__version__
    return templates


def target_name(template: str, package: str, operator: str = "") -> str:
    names = {"PACKAGE": package, "OP": operator}
    return re.sub("PACKAGE|OP", lambda word: names[word[0]], template.removesuffix(".j2"))


def render(package: Package, folder: Path) -> None:
    templates, specs = environment(_TEMPLATES), list(package.specs.values())
    texts: dict[str, str] = {}
    for name in templates.list_templates(extensions=["j2"]):
        template = templates.get_template(name)
        if "OP" in name:
            for spec in specs:
                texts[target_name(name, package.name, spec.name)] = template.render(package=package, op=spec)
        else:
            texts[target_name(name, package.name)] = template.render(package=package, ops=specs)
    _write({name: text.encode() for name, text in texts.items()}, folder)


def _write(contents: dict[str, bytes], folder: Path) -> None:
    record = folder / _RECORD
    for name, digest in (json.loads(record.read_bytes()) if record.exists() else {}).items():
        path = folder / name
        if name not in contents and path.is_file() and _digest(path.read_bytes()) == digest:
            path.unlink()
    for name, content in contents.items():
        path = folder / name
        # An untouched file keeps its time, so nothing is compiled again.
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    record.write_text(json.dumps({name: _digest(content) for name, content in contents.items()}, indent=0))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

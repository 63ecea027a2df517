"""The generator rewrites only what changed, and removes only what it wrote."""

import re
import subprocess
import sys

from cannery._generator.render import render
from cannery._package import source_package_named
from support.specs import SPEC, write_spec


def generate(root):
    render(source_package_named("acme", root), root / "out")


def test_rendering_again_touches_nothing_and_drops_a_removed_operator(tmp_path):
    _, removed = (write_spec(tmp_path / "op_host", name=name) for name in ("kept", "removed"))
    generate(tmp_path)
    header = tmp_path / "out/host/kept_call.h"
    written = header.stat().st_mtime_ns
    assert list((tmp_path / "out").rglob("*removed*"))
    removed.unlink()
    generate(tmp_path)
    assert header.stat().st_mtime_ns == written
    assert not list((tmp_path / "out").rglob("*removed*"))


def test_files_that_someone_else_wrote_or_edited_stay(tmp_path):
    _, removed = (write_spec(tmp_path / "op_host", name=name) for name in ("kept", "removed"))
    (tmp_path / "out/host").mkdir(parents=True)
    foreign = [tmp_path / "out/thesis.tex", tmp_path / "out/host/mine_call.h"]
    for path in foreign:
        path.write_text("mine")
    generate(tmp_path)
    edited = tmp_path / "out/host/removed_call.h"
    edited.write_text("mine")
    removed.unlink()
    generate(tmp_path)
    assert [path.read_text() for path in (*foreign, edited)] == ["mine"] * 3


def test_the_generator_reports_without_a_traceback_and_needs_no_torch(tmp_path):
    path = write_spec(tmp_path / "op_host", SPEC.replace("summary", "sumary"))
    generator = [sys.executable, "-X", "importtime", "-m", "cannery._generator"]
    result = subprocess.run([*generator, "acme", tmp_path, tmp_path / "out"], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"{path}: sumary: unknown key")
    assert "Traceback" not in result.stderr
    assert not re.search(r"\| +torch\b", result.stderr)  # Nested imports are indented.

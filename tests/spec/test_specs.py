"""A wrong spec gets an error that names the file and the key."""

import re
import subprocess
import sys

import pytest

from cannery._generator.render import render
from cannery._package import source_package_named
from cannery._spec.reader import SpecError, read_spec

SPEC = """\
format_version = 1
summary = "Scales x."
chips = ["ascend910b", "ascend310p"]

[types.value]
npu = ["float32", "bfloat16"]
cpu_only = ["float64"]

[inputs.x]
type = "value"

[inputs.weights]
type = "int32"
optional = true

[outputs.y]
type = "value"
shape = "x[:-1] + [count]"

[attributes.count]
type = "int"

[attributes.mode]
type = "choice"
choices = ["up", "down"]

[[checks]]
holds = "mode == 'up' or count > 0"
message = "count must be positive, got {count}"

[[samples]]
x = { shape = [3, 4] }
count = 2
mode = "up"
"""


def write_spec(folder, text=SPEC, name="scale_rows", **options):
    path = folder / f"{name}.toml"
    path.write_text(text, **options)
    return path


def test_a_spec_gives_names_schema_and_type_rows(tmp_path):
    spec = read_spec(write_spec(tmp_path))
    assert (spec.op_type, spec.entry) == ("CanneryScaleRows", "cannery_scale_rows")
    assert spec.schema == "scale_rows(Tensor x, Tensor? weights, int count, str mode) -> Tensor"
    assert [row["y"] for row in spec.cpu_rows] == ["float32", "bfloat16", "float64"]
    assert [row["y"] for row in spec.rows_on("ascend910b")] == ["float32", "bfloat16"]
    assert spec.rows_on("ascend310p") == [{"x": "float32", "weights": "int32", "y": "float32"}]


def test_a_spec_saved_on_windows_reads_the_same(tmp_path):
    plain = read_spec(write_spec(tmp_path))
    assert read_spec(write_spec(tmp_path, encoding="utf-8-sig", newline="\r\n")) == plain


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("format_version = 1", "", "format_version: is missing"),
        (
            "format_version = 1",
            "format_version = 2\nnovelty = 1",
            "format_version: this release reads version 1",
        ),
        ("summary", "sumary", "sumary: unknown key"),
        ('"Scales x."', "3", "summary: must be of type str"),
        ('"Scales x."', '"Scales\\nx."', "summary: must be one line"),
        ('"ascend310p"', '"ascend999"', "chips: must be one of ascend910b"),
        ('"ascend310p"', '"ascend910b"', "chips: must list one or more values, each once"),
        ('"float32", "bfloat16"', '"bfloat16"', "chips: ascend310p has none"),
        ('"float32", "bfloat16"', '"float64"', "types.value.npu: must be one of"),
        ('type = "int32"', 'type = "int"', "inputs.weights.type: must be one of value"),
        ("optional = true", "optional = 1", "inputs.weights.optional: must be of type bool"),
        ('[inputs.x]\ntype = "value"', '[inputs.x]\ntype = "int8"', "types.value: no required input"),
        ("[inputs.x]", "[inputs.x]\noptional = true", "inputs.x.optional: the first input"),
        ("[inputs.x]", "[inputs.x]\nstrided_from = 1", "inputs.x.strided_from: must be 0, or at least 2"),
        ("inputs.weights", "inputs.class", "inputs.class: the name must be"),
        ("outputs.y", "outputs.x", "outputs.x: the name is already taken"),
        ("x[:-1] + [count]", "x[:-1] + count", "outputs.y.shape: count must be a shape"),
        ("x[:-1] + [count]", "z", "outputs.y.shape: z is not one of x"),
        ("x[:-1] + [count]", "x[", "outputs.y.shape: 'x[' is not an expression"),
        ("x[:-1] + [count]", "sorted(x)", "outputs.y.shape: sorted(x) is outside the language"),
        ("x[:-1] + [count]", "longest(x)", "outputs.y.shape: longest takes 2"),
        ('type = "int"', 'type = "int"\nchoices = ["a"]', "attributes.count.choices: goes only with"),
        ('choices = ["up", "down"]', "", "attributes.mode.choices: is missing"),
        ("mode == 'up'", "mode == 'left'", "checks[0].holds: 'left' must be one of up, down"),
        ("mode == 'up'", "x < x", "checks[0].holds: x cannot be compared"),
        ("got {count}", "got {counts}", "checks[0].message: counts is not one of"),
        ("count = 2", "", "samples[0].count: is missing"),
        ("shape = [3, 4]", "shape = [3, 0.5]", "samples[0].x.shape: must be of type int"),
        ("[[samples]]", "[[samples]", "is not TOML"),
    ],
)
def test_a_wrong_spec_names_the_file_and_the_key(tmp_path, old, new, complaint):
    assert old in SPEC
    path = write_spec(tmp_path, SPEC.replace(old, new))
    with pytest.raises(SpecError) as error:
        read_spec(path)
    assert str(error.value).startswith(f"{path}: {complaint}")


def test_rendering_again_touches_nothing_and_drops_a_removed_operator(tmp_path):
    (tmp_path / "op_host").mkdir()
    _, removed = (write_spec(tmp_path / "op_host", name=name) for name in ("kept", "removed"))
    render(source_package_named("acme", tmp_path), tmp_path / "out")
    header = tmp_path / "out/host/kept_call.h"
    written = header.stat().st_mtime_ns
    assert list((tmp_path / "out").rglob("*removed*"))
    removed.unlink()
    render(source_package_named("acme", tmp_path), tmp_path / "out")
    assert header.stat().st_mtime_ns == written
    assert not list((tmp_path / "out").rglob("*removed*"))


def test_the_generator_reports_without_a_traceback_and_needs_no_torch(tmp_path):
    (tmp_path / "op_host").mkdir()
    path = write_spec(tmp_path / "op_host", SPEC.replace("summary", "sumary"))
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "cannery._generator",
        "acme",
        tmp_path,
        tmp_path / "out",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"{path}: sumary: unknown key")
    assert "Traceback" not in result.stderr
    assert not re.search(r"\| +torch\b", result.stderr)  # Nested imports are indented.

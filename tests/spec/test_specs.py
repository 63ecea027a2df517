"""A wrong spec gets an error that names the file and the key."""

import pytest

from cannery._spec.reader import read_spec
from cannery._spec.table import SpecError
from support.specs import SPEC, write_spec


def test_a_spec_gives_names_schema_and_type_rows(tmp_path):
    spec = read_spec(write_spec(tmp_path))
    assert (spec.op_type, spec.entry) == ("CanneryScaleRows", "cannery_scale_rows")
    assert spec.schema == "scale_rows(Tensor x, Tensor? weights, int count, str mode) -> Tensor"
    assert [row["y"] for row in spec.cpu_rows] == ["float32", "bfloat16", "float64"]
    assert [row["y"] for row in spec.rows_on("ascend910b")] == ["float32", "bfloat16"]
    assert spec.rows_on("ascend310p") == [{"x": "float32", "weights": "int32", "y": "float32"}]


def test_defaults_fill_samples_and_short_calls(tmp_path):
    text = SPEC.replace('mode = "up"\n', "").replace('"down"]', '"down"]\ndefault = "down"')
    spec = read_spec(
        write_spec(tmp_path, text + '[attributes.steps]\ntype = "float_list"\ndefault = [1, 0.5]')
    )
    assert spec.schema.endswith("int count, str mode, float[] steps) -> Tensor")
    assert list(spec.samples[0].values())[2:] == [2, "down", (1.0, 0.5)]
    assert spec.with_defaults(["x", None, 3]) == ("x", None, 3, "down", (1.0, 0.5))
    with pytest.raises(TypeError, match="missing the argument count"):
        spec.with_defaults(["x"])


def test_names_start_with_the_package(tmp_path):
    spec = read_spec(write_spec(tmp_path), "acme_ops")
    assert (spec.op_type, spec.entry) == ("AcmeOpsScaleRows", "acme_ops_scale_rows")
    assert (spec.torch_name, spec.onnx_name) == ("acme_ops::scale_rows", "acme_ops::1::AcmeOpsScaleRows")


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
        ("chips =", 'torch_overload = "new one"\nchips =', "torch_overload: must be a version such as"),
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
        ("shape = [3, 4]", "shape = [3, -4]", "samples[0].x.shape: a size cannot be negative"),
        (
            "shape = [3, 4]",
            "shape = [3, 4], low = [0, 1]",
            "samples[0].x.low: must be one number, or one for",
        ),
        ("count = 2", f"count = {1 << 63}", "samples[0].count: an integer must fit 64 bits"),
        ("[count]", "[count / 2]", "outputs.y.shape: count / 2 must be an integer"),
        ("[count]", f"[{1 << 63}]", "outputs.y.shape: holds a number that does not fit"),
        pytest.param("[count]", f"[{'-' * 5000}1]", "outputs.y.shape: is nested too deeply", id="deep"),
        ('type = "int"', 'type = "int"\ndefault = 0.5', "attributes.count.default: must be of type int"),
        (
            'type = "choice"',
            'type = "choice"\ndefault = "left"',
            "attributes.mode.default: must be one of up",
        ),
        (
            "[attributes.mode]",
            '[attributes.z]\ntype = "float"\ndefault = nan\n[attributes.mode]',
            "attributes.z.default: must be finite",
        ),
        ("[[checks]]", '[rules]\ncount = "1"\n[[checks]]', "rules.count: the name is already taken"),
        ("[[checks]]", '[rules]\nrows = "rows + 1"\n[[checks]]', "rules.rows: rows is not one of"),
        (
            "chips",
            'arguments = ["x", "count"]\nchips',
            "arguments: must list every input and attribute, and lacks weights, mode",
        ),
        (
            "chips",
            'arguments = ["x", "count", "weights", "mode"]\nchips',
            "arguments: must list the inputs before",
        ),
    ],
)
def test_a_wrong_spec_names_the_file_and_the_key(tmp_path, old, new, complaint):
    assert old in SPEC
    path = write_spec(tmp_path, SPEC.replace(old, new))
    with pytest.raises(SpecError) as error:
        read_spec(path)
    assert str(error.value).startswith(f"{path}: {complaint}")

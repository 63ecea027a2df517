"""A small spec for the tests of the reader and the generator to vary."""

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
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, **options)
    return path

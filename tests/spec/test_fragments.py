"""Specs that include fragments."""

import pytest

from cannery._runtime import rules
from cannery._spec.reader import read_spec, read_specs
from cannery._spec.table import SpecError
from support.specs import SPEC, write_spec

BASE = """
tolerance = 0.5
chips = ["ascend950"]
attributes.mode = { type = "choice", choices = ["left"] }
attributes.flag = { type = "bool", default = true }
rules.rows = "x[0]"
checks = [{ holds = "rows > 0", message = "base" }]
"""


def including(*names):
    return f"include = {list(names)}\n"


def test_fragments_come_first_and_once_and_the_spec_has_the_last_word(tmp_path):
    write_spec(tmp_path / "shared", BASE, "base")
    write_spec(tmp_path / "shared", including("base.toml") + "tolerance = 0.25", "more")
    write_spec(tmp_path, including("shared/more.toml", "./shared/base.toml") + SPEC)
    (spec,) = read_specs(tmp_path, "acme")
    assert (spec.tolerance, spec.chips) == (0.25, ("ascend910b", "ascend310p"))
    assert [(a.name, a.choices) for a in spec.attributes] == [
        ("mode", ("up", "down")),
        ("flag", ()),
        ("count", ()),
    ]
    messages = [eval(check.message.python, {"count": 0, "rules": rules}) for check in spec.checks]
    assert messages == ["base", "count must be positive, got 0"]


def test_arguments_sets_the_order(tmp_path):
    write_spec(tmp_path / "shared", BASE, "base")
    order = ["x", "weights", "count", "flag", "mode"]
    spec = read_spec(write_spec(tmp_path, f"arguments = {order}\n" + including("shared/base.toml") + SPEC))
    assert [argument.name for argument in spec.arguments] == list(spec.samples[0]) == order


@pytest.mark.parametrize(
    ("fragment", "complaint"),
    [
        (BASE.replace("x[0]", "z[0]"), "rules.rows: z is not one of"),
        (BASE.replace("rows > 0", "rows"), "checks[0].holds: rows must be true or false"),
        ('summary = "x"', "summary: unknown key"),
        (including("base.toml"), "include: base.toml ends up including itself"),
        (including("absent.toml"), "include: there is no file"),
        (including("../scale_rows.toml"), "include: a fragment must lie in a subfolder of op_host"),
        (including("../../outside/base.toml"), "include: a fragment must lie in a subfolder of op_host"),
    ],
)
def test_an_error_names_the_fragment(tmp_path, fragment, complaint):
    path = write_spec(tmp_path / "shared", fragment, "base")
    with pytest.raises(SpecError) as error:
        read_spec(write_spec(tmp_path, including("shared/base.toml") + SPEC))
    assert str(error.value).startswith(f"{path}: {complaint}")


def test_rules_that_double_at_each_step_are_refused(tmp_path):
    doubling = "".join(f'r{step + 1} = "r{step} + r{step}"\n' for step in range(80))
    with pytest.raises(SpecError, match="is too long"):
        read_spec(write_spec(tmp_path, f'{SPEC}[rules]\nr0 = "count"\n{doubling}'))

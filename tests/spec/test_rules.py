"""A rule means the same in Python and in C++, and keeps an unknown size unknown in CANN's inference."""

import random
import subprocess

import pytest

from cannery._runtime import rules as _rules
from cannery._spec.rules import attribute_rule, input_rule, translate, translate_message
from support.checkout import ROOT

ATTRIBUTES = {
    "count": "int",
    "scale": "float",
    "flag": "bool",
    "sizes": "int_list",
    "steps": "float_list",
    "mode": ("up", "down"),
}
NAMES = {name: input_rule(name) for name in ("a", "b", "absent", "some", "any")}
NAMES |= {name: attribute_rule(name, kind) for name, kind in ATTRIBUTES.items()}
PYTHON_VALUES = {
    "a": object(),
    "_a_shape": (2, 3, 5),
    "_b_shape": (2, 7, 5),
    "absent": None,
    "count": 9,
    "scale": 0.3,
    "flag": False,
    "sizes": [4, -1],
    "steps": [0.5, 2.0],
    "mode": "down",
}
# `some` has one unknown size, and `any` an unknown rank.
PROGRAM = """#include "op_host/common/call.h"
using namespace cannery;
template <class Rule> void Print(Rule rule) {
  try { std::puts(rule().c_str()); } catch (const std::invalid_argument&) { std::puts("refused"); }
}
std::string AsInGraph(Dims shape) {
  std::replace(shape.begin(), shape.end(), rules::kUnknownSize, int64_t(-1));
  return shape == Dims{rules::kUnknownRank} ? "[-2]" : Show(shape);
}
int main() {
  Tensor a, b, absent, some, any;
  a.SetShape({2, 3, 5}); b.SetShape({2, 7, 5});
  some.SetShape({2, rules::kUnknownSize, 5}); any.SetShape({rules::kUnknownRank});
  const int64_t count = 9; const double scale = 0.3; const bool flag = false;
  const Dims sizes{4, -1}; const std::vector<double> steps{0.5, 2.0};
  enum class Mode { kUp, kDown }; const Mode mode = Mode::kDown;
  %s
}"""
EXPECTED = {
    "a": "[2, 3, 5]",
    "[]": "[]",
    "[count]": "[9]",
    "a[-1] * b[1] - 1": "34",
    "a[1:]": "[3, 5]",
    "a[:-5]": "[]",
    "a[2:1] + b[-9:9]": "[2, 7, 5]",
    "a[:-1] if flag else a[:-1] + [b[-2]]": "[2, 3, 7]",
    "[len(a), numel(b), count // 2, count % 2, 1 << 40]": "[3, 70, 4, 1, 1099511627776]",
    "[-count // 2, -count % 4]": "[-5, 3]",
    "[min(count, 4), max(count, 4)]": "[4, 9]",
    "longest(a, b)": "[2, 7, 5]",
    "count_unequal(a, b)": "1",
    "1 <= count < 9": "False",
    "a[:-2] == b[:-2] and not a == b": "True",
    "flag or a[-1] in (5, 7)": "True",
    "absent is None and a is not None": "True",
    "count > 8.5": "True",
    "broadcast([2, 1, 5], [0, 1])": "[2, 0, 5]",
    "broadcast([], a) + broadcast(a[:1], [1])": "[2, 3, 5, 2]",
    "broadcastable(a, [1, 5]) and not broadcastable(a, b)": "True",
    "a[:1] + sizes": "[2, 4, -1]",
    "sizes == [4, -1] and sizes[-1] < 0 and len(sizes) == len(steps)": "True",
    "steps": "[0.5, 2.0]",
    "scale": "0.3",
    "min(scale, 1) + count / 2": "4.8",
    "[floor(-steps[0]), ceil(count / 2), round(count / 2), round(3.5)]": "[-1, 5, 4, 4]",
    "-scale // 0.25": "-2.0",
    "mode": "down",
    "mode if flag else 'up'": "up",
    "mode not in ['up'] and mode != 'up'": "True",
    "'what??!' if flag else 'größe'": "größe",
}
UNKNOWN = {
    "some": "[2, -1, 5]",
    "some[1:] + [some[0] * 2, some[1] * 2, some[1] + 1, some[1] // 2]": "[-1, 5, 4, -1, -1, -1]",
    "[min(some[1], 4), max(some[1], 4), numel(some), numel(some + [0]), len(some)]": "[-1, -1, -1, 0, 3]",
    "[4 if some[1] > 4 else 0, 4 if flag else count, ceil(some[1] / 2)]": "[-1, 9, -1]",
    "[count_unequal(a, some), 1 if a == some else 2]": "[-1, -1]",
    "a if some[1] > 4 else []": "[-2]",
    "longest(a, some)": "[2, -1, 5]",
    "broadcast(some, a) + broadcast([1, 1], some) + broadcast(some, some)": "[2, 3, 5, 2, -1, 5, 2, -1, 5]",
    "any": "[-2]",
    "any[:-1] + [count]": "[-2]",
    "[any[0], len(any), count]": "[-1, -1, 9]",
    "any if flag else a": "[2, 3, 5]",
}
REFUSED = ["count // 0", "scale / 0", "count << 62", "count * (1 << 62)", "a[3]", "steps[-3]", "floor(1e300)"]


def random_number(chance, depth):
    if depth == 0:
        return chance.choice(("count", "scale", "a[1]", "sizes[1]", "steps[0]", "-7", "2", "2.5"))
    left, right = (random_number(chance, depth - 1) for _ in range(2))
    form = chance.choice(("{} + {}", "{} - {}", "{} * {}", "{} // {}", "{} % {}", "{} / {}", "min({}, {})"))
    return f"({form.format(left, right)})"


def in_python(text):
    try:
        return eval(translate_message(f"{{{text}}}", NAMES).python, {"rules": _rules, **PYTHON_VALUES})
    except ZeroDivisionError:
        return "refused"


RANDOM = [f"floor(64 * {random_number(random.Random(seed), 2)})" for seed in range(60)]


@pytest.fixture(scope="module")
def in_cpp(tmp_path_factory):
    texts = {text: translate_message(f"{{{text}}}", NAMES).cpp for text in (*EXPECTED, *REFUSED, *RANDOM)}
    for text in UNKNOWN:
        texts[text] = f"AsInGraph(rules::ShapeOrUnknown([&] {{ return {translate(text, NAMES).cpp}; }}))"
    source = PROGRAM % "\n".join(f"Print([&] {{ return {cpp}; }});" for cpp in texts.values())
    program = tmp_path_factory.mktemp("rules") / "rules"
    subprocess.run(
        ["g++", "-std=c++11", f"-I{ROOT}", "-xc++", "-", "-o", program], input=source.encode(), check=True
    )
    return dict(zip(texts, subprocess.check_output(program, encoding="utf-8").splitlines(), strict=True))


def test_python_and_cpp_give_the_expected_values(in_cpp):
    assert {text: in_python(text) for text in EXPECTED} == EXPECTED
    assert {text: in_cpp[text] for text in EXPECTED} == EXPECTED


def test_random_arithmetic_in_cpp_is_that_of_python(in_cpp):
    assert {text: in_cpp[text] for text in RANDOM} == {text: in_python(text) for text in RANDOM}


def test_what_depends_on_an_unknown_size_is_unknown(in_cpp):
    assert {text: in_cpp[text] for text in UNKNOWN} == UNKNOWN


def test_cpp_refuses_what_has_no_value_in_64_bits(in_cpp):
    assert [text for text in REFUSED if in_cpp[text] != "refused"] == []

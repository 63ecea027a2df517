"""A rule means the same in Python and in C++."""

import subprocess

from cannery._runtime import rules as _rules
from cannery._spec.rules import translate_message
from support.checkout import ROOT

NAMES = {"a": "shape", "b": "shape", "absent": "shape", "count": "number", "flag": "bool"}
PYTHON_VALUES = {
    "a": object(),
    "_a_shape": (2, 3, 5),
    "_b_shape": (2, 7, 5),
    "absent": None,
    "count": 9,
    "flag": False,
}
CPP_VALUES = """Tensor a, b, absent; a.SetShape({2, 3, 5}); b.SetShape({2, 7, 5});
const int64_t count = 9; const bool flag = false;"""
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
}


def test_python_and_cpp_give_the_expected_values(tmp_path):
    rules = [translate_message(f"{{{text}}}", NAMES) for text in EXPECTED]
    assert [eval(rule.python, {"rules": _rules, **PYTHON_VALUES}) for rule in rules] == list(
        EXPECTED.values()
    )

    prints = "\n".join(f"std::puts(({rule.cpp}).c_str());" for rule in rules)
    source = (
        f'#include "op_host/common/call.h"\nusing namespace cannery;\nint main() {{ {CPP_VALUES} {prints} }}'
    )
    program = tmp_path / "rules"
    subprocess.run(
        ["g++", "-std=c++11", f"-I{ROOT}", "-xc++", "-", "-o", program], input=source.encode(), check=True
    )
    assert subprocess.check_output(program, text=True).splitlines() == list(EXPECTED.values())

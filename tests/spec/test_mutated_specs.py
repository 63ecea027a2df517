"""However a spec is damaged, the reader gives a message, or a spec whose rules are valid Python."""

import random
import re
import shutil

from cannery._spec.reader import read_spec
from cannery._spec.table import SpecError
from support.checkout import ROOT

ODD_TOKENS = [
    *("", "0", "-1", "0.5", "1e999", "nan", "inf", "9" * 30, "9" * 5000, "true", "None", "1979-05-27"),
    *(
        '""',
        "''",
        '"\\u0000"',
        "'\\ud800'",
        "\\",
        "\0",
        "\r",
        "é",
        "[]",
        "{}",
        "[[]]",
        "{ a = 1 }",
        "()",
        "...",
    ),
    *(
        "(" * 300,
        "[" * 3000,
        "not " * 3000,
        "a[::2]",
        "a[0, 1]",
        "*a",
        "lambda: a",
        "len()",
        "min(a, a)",
        "b'a'",
    ),
    *("/", "//", "%", "<<", "**", " is ", " in ", " not in ", " if ", "{", "}", "..", "default", "int_list"),
]


def mutated(text, chance):
    tokens = re.findall(r"\w+|\s+|.", text)
    lines = text.splitlines(keepends=True)
    pieces, others = chance.choice([(tokens, tokens), (tokens, ODD_TOKENS), (lines, [*lines, ""])])
    for _ in range(chance.choice((1, 1, 2, 4))):
        at = chance.randrange(len(pieces))
        pieces[at] = chance.choice(others) + chance.choice(("", "", pieces[at]))
    return "".join(pieces)


def test_a_mutated_spec_reads_or_gets_a_message(tmp_path):
    folder = shutil.copytree(ROOT / "op_host", tmp_path / "op_host")
    specs, fragments = sorted(folder.glob("*.toml")), sorted(folder.glob("boxes/*.toml"))
    outcomes = {"read": 0, "refused": 0}
    for seed in range(500):
        chance = random.Random(seed)
        path = chance.choice(specs + fragments)
        original = path.read_text(encoding="utf-8")
        path.write_text(mutated(original, chance), encoding="utf-8")
        try:
            spec = read_spec(path if path in specs else folder / "boxes_overlap_grad.toml")
        except SpecError as error:
            assert re.match(rf"{re.escape(str(folder))}/[\w/]+\.toml: .", str(error))
            outcomes["refused"] += 1
        else:
            rules = [output.shape for output in spec.outputs]
            for rule in rules + [rule for check in spec.checks for rule in (check.holds, check.message)]:
                compile(rule.python, f"seed {seed}", "eval")
            outcomes["read"] += 1
        path.write_text(original, encoding="utf-8")
    assert min(outcomes.values()) > 30

"""Tests and benchmarks both import scripts/reference, and neither imports the other."""

import re

import pytest

from support.checkout import ROOT


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("tests", "benchmarks"),
        ("scripts/benchmarks", "support"),
        ("scripts/reference", "benchmarks|support"),
        ("python/cannery", "benchmarks|reference|support"),
    ],
)
def test_a_folder_does_not_import(folder, forbidden):
    statement = re.compile(rf"^\s*(from|import) ({forbidden})\b", re.MULTILINE)
    sources = list((ROOT / folder).rglob("*.py"))
    assert sources
    assert [path for path in sources if statement.search(path.read_text(encoding="utf-8"))] == []

"""The examples of the README and the manual run, and their links lead somewhere."""

import doctest
import re
import shlex

import pytest
import torch

import cannery
from cannery._cli import main
from support.checkout import ROOT

each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@each_page
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    monkeypatch.chdir(tmp_path)
    names = {"torch": torch, "cannery": cannery}
    for code in blocks(page, "python"):
        exec(code, names)
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), names, page.name, None, 0)
    assert doctest.DocTestRunner().run(session).failed == 0
    # Other commands need the reader's files or machine, or are this suite itself.
    for command in re.findall(r"^cannery (profile [^.\n]*)$", "".join(blocks(page, "sh")), re.MULTILINE):
        assert main(shlex.split(command, comments=True)) == 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_and_named_files_exist(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    for path in re.findall(r"\b(?:scripts|framework|op_host|op_kernel|tests)/[\w/.-]*\w(?=[`\s])", text):
        assert (ROOT / path).exists() or path in ("framework/onnx",), path

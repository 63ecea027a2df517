"""What `cannery new-package` writes and refuses. tests/test_packages.py builds and runs such a package."""

import os

import pytest

from cannery._cli import main
from cannery._runtime.loading import prepare
from support.checkout import ROOT, run


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_package_is_written_clean_and_takes_more_operators(tmp_path, monkeypatch, capsys):
    root = tmp_path / "acme_ops"
    (root / ".git").mkdir(parents=True)
    assert main(["new-package", "acme_ops"]) == 0
    assert os.access(root / ".ci/run", os.X_OK)
    monkeypatch.chdir(root / "tests")
    assert main(["new-op", "hypot"]) == 0
    assert "void acme_ops_hypot(" in (root / "op_kernel/hypot.cpp").read_text()
    for taken in ("hypot", "acme_ops"):
        assert main(["new-op", taken]) == 2
        assert f"the name {taken} is taken" in capsys.readouterr().err

    run("ruff", "check", "--isolated", "--select=E,F", "--line-length=110", cwd=root)
    run("ruff", "format", "--isolated", "--check", "--line-length=110", "python", "tests", cwd=root)
    style = f"--style=file:{ROOT / '.clang-format'}"
    run("clang-format", style, "--dry-run", "--Werror", *root.glob("op_*/*.[ch]*"), cwd=root)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("acme-ops", "lower-case words"),
        ("../acme", "lower-case words"),
        ("cannery", "reserved word"),
        ("ops", "reserved word"),
        ("json", "taken by a Python module"),
        ("npu", "taken by torch.ops.npu"),
        ("index", "taken by a function of the C library"),
        ("mine", "exists and is not an empty folder"),
    ],
)
def test_a_bad_or_taken_name_writes_nothing(tmp_path, capsys, name, complaint):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("mine")
    assert main(["new-package", name]) == 2
    assert complaint in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_a_package_built_with_another_cannery_asks_for_a_rebuild():
    with pytest.raises(ImportError, match=r"acme_ops was built with cannery 0\.0\.1.*Build it again"):
        prepare("acme_ops", built_with="0.0.1")

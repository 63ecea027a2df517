"""The sdist, the wheel and a git URL each install into a clean environment, and work there."""

import os
import re
import shutil
import sys
import zipfile

import pytest
import torch

from support.checkout import QUICK_BUILD, ROOT, copy_checkout, run

# The tests share an environment with torch in it, which is slow to make.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packages")]

OWN_KERNEL = f"""
import struct, torch, cannery.sim
x, y, z = torch.ones(2048), torch.arange(2048.0), torch.empty(2048)
cannery.sim.compile({str(ROOT / "tests/sim/kernels/add.cpp")!r}, "add").launch(x, y, z, struct.pack("I", 1))
print(torch.equal(z, x + y), cannery.__file__)
"""
ON_THE_NPU = (
    "import torch, cannery; x = torch.tensor([3.0, 4.0]).npu(); print(cannery.hypot(x[0], x[1]).item())"
)

NEW_OPERATOR = "scaled_square"
# The six files that `cannery new-op` of release 0.1.0 wrote for this name are in tests/released_operator.
RELEASED_OPERATOR = "squared_difference"
WITHOUT_CPU_PATH = f"""
import pytest, torch, cannery
with pytest.raises(NotImplementedError, match="cannery.simulate"):
    cannery.{NEW_OPERATOR}(torch.ones(1), torch.ones(1))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("packages")


@pytest.fixture(scope="module")
def source(folder):
    """A checkout to which its user has added two operators, so that one build serves every test."""
    source, released = copy_checkout(folder / "source"), ROOT / "tests/released_operator"
    run(sys.executable, "-m", "cannery", "new-op", NEW_OPERATOR, cwd=source, PYTHONPATH=str(ROOT / "python"))
    for path in released.rglob("*.txt"):
        shutil.copy(path, source / path.relative_to(released).with_suffix(""))
    return source


@pytest.fixture(scope="module")
def tools(folder):
    """The bin folder of a new environment. torch comes first, or pip would choose a build for CUDA."""
    run(sys.executable, "-m", "venv", "environment", cwd=folder)
    tools = folder / "environment" / "bin"
    run(tools / "pip", "install", "--no-compile", f"torch=={torch.__version__.split('+')[0]}", cwd=folder)
    return tools


@pytest.fixture(scope="module")
def wheel(folder, source, tools):
    """Made from the sdist, as `pip install` of the sdist makes it."""
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, cwd=source)
    # scripts/build too makes warnings errors.
    variables = QUICK_BUILD | {"CXXFLAGS": "-Werror"}
    run(tools / "pip", "wheel", "--no-deps", *folder.glob("cannery-*.tar.gz"), cwd=folder, **variables)
    return next(folder.glob("cannery-*.whl"))


def install_and_use(package, tools, cwd, **variables):
    run(tools / "pip", "uninstall", "--yes", "cannery", cwd=cwd)
    run(tools / "pip", "install", "--no-compile", package, cwd=cwd, **variables)
    assert "true boxes found" in run(tools / "cannery", "demo", cwd=cwd, **variables)
    assert (cwd / "cannery-demo.svg").exists()
    assert "modelled cycles" in run(tools / "cannery", "profile", "hypot", cwd=cwd, **variables)
    assert run(tools / "python", "-c", OWN_KERNEL, cwd=cwd).startswith(f"True {tools.parent}")


def test_the_sdist_and_its_wheel(wheel, tools, tmp_path, torch_npu_dir):
    install_and_use(wheel, tools, tmp_path, **QUICK_BUILD)
    on_virtual_npu = (tools / "cannery", "npu", "--torch-npu", torch_npu_dir, "--", tools / "python")
    assert run(*on_virtual_npu, "-c", ON_THE_NPU, cwd=tmp_path, **QUICK_BUILD) == "5.0\n"

    (tmp_path / "user.py").write_text("import cannery\nreveal_type(cannery.histc)\n")
    mypy = (sys.executable, "-m", "mypy", "--python-executable", tools / "python", "--no-incremental")
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-torch.*,numpy.*]\nfollow_imports = skip\n")
    assert "bins: int" in run(*mypy, "user.py", cwd=tmp_path).replace("builtins.", "")


def test_a_new_operator_and_a_released_one_run_with_no_other_edit(source, wheel, tmp_path, torch_npu_dir):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)

    def python(*arguments):
        return run(sys.executable, *arguments, cwd=source, PYTHONPATH=str(tmp_path), **QUICK_BUILD)

    python("-c", WITHOUT_CPU_PATH)
    # The tests of every operator meet a new one in the user's package, below.
    chosen = ("-k", f"{RELEASED_OPERATOR} or test_{NEW_OPERATOR}", "tests/test_every_operator.py")
    tests = (
        "-m",
        "pytest",
        *chosen,
        *(f"tests/ops/test_{name}.py" for name in (NEW_OPERATOR, RELEASED_OPERATOR)),
    )
    assert int(re.search(r"(\d+) passed", python(*tests))[1]) > 35
    on_npu = ("-m", "cannery", "npu", "--torch-npu", torch_npu_dir, "--", sys.executable)
    assert "12 passed" in python(*on_npu, *tests, "--backend=npu")


def test_a_package_of_the_users_own(wheel, tools, tmp_path, torch_npu_dir):
    """tests/own_package adds an operator with lists, a default, bool tensors and a zeroed output."""
    run(tools / "pip", "install", "--no-compile", wheel, cwd=tmp_path)
    folder = tmp_path / "my work"
    folder.mkdir()
    run(tools / "cannery", "new-package", "acme_ops", cwd=folder)
    root = folder / "acme_ops"
    run(tools / "cannery", "new-op", "weighted_sums", cwd=root / "op_kernel")
    shutil.copytree(ROOT / "tests/own_package", root, dirs_exist_ok=True)
    variables = {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "CANNERY_TORCH_NPU_DIR": str(torch_npu_dir),
        "CANNERY_CPU_ISAS": "baseline",
        "ATEN_CPU_CAPABILITY": "default",
    }
    simulated, on_npu = map(int, re.findall(r"(\d+) passed", run(root / ".ci/run", cwd=folder, **variables)))
    assert simulated > 40 and on_npu > 10

    shutil.rmtree(root)
    assert "modelled cycles" in run(
        "cannery", "profile", "acme_ops.squared_difference", cwd=folder, **variables
    )
    assert "modelled cycles" in run(
        "cannery", "profile", "weighted_sums", "sizes=4,4", cwd=folder, **variables
    )
    report = run(
        "cannery",
        "npu",
        "--",
        "cannery",
        "selftest",
        "hypot",
        "acme_ops.squared_difference",
        cwd=folder,
        **variables,
    )
    assert re.findall(r"\| ([\w.]+) \| float32 \| ok", report) == ["hypot", "acme_ops.squared_difference"]
    run(tools / "pip", "uninstall", "--yes", "acme_ops", cwd=folder)


@pytest.mark.by_hand
def test_a_git_url(source, tools, tmp_path):
    install_and_use(f"git+{source.as_uri()}", tools, tmp_path, **QUICK_BUILD)

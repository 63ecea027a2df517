import os
from pathlib import Path

import pytest
import torch

from support.backends import Backend
from support.checkout import ROOT

DEFAULT_BACKENDS = ("cpu", "ascend910b", "ascend910b-perturbed")


def pytest_addoption(parser):
    parser.addoption("--backend", help="run only the tests that take `backend`, there: npu, cpu or a chip")


def pytest_configure(config):
    if torch.__version__ < "2.10":
        # Newer versions take this from fullgraph=True.
        os.environ["TORCHDYNAMO_CAPTURE_SCALAR_OUTPUTS"] = "1"
        os.environ["TORCHDYNAMO_CAPTURE_DYNAMIC_OUTPUT_SHAPE_OPS"] = "1"
    config.addinivalue_line("markers", "backends(*names): where a test runs, in place of the defaults")


def pytest_generate_tests(metafunc):
    if "backend" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("backends")
    names = marker.args if marker else DEFAULT_BACKENDS
    chosen = metafunc.config.getoption("backend")
    if chosen:
        # An NPU can stand in for the simulated chip of the defaults, and for no other place.
        names = [chosen] if chosen in names or "ascend910b" in names else []
    metafunc.parametrize("backend", names, indirect=True)


def pytest_collection_modifyitems(config, items):
    chosen = config.getoption("backend")
    if chosen:
        items[:] = [i for i in items if hasattr(i, "callspec") and i.callspec.params.get("backend") == chosen]


@pytest.fixture(autouse=True)
def same_random_input_on_every_run():
    torch.manual_seed(0)


@pytest.fixture
def backend(request):
    return Backend(request.param)


@pytest.fixture(scope="session")
def torch_npu_dir():
    folder = Path(os.environ.get("CANNERY_TORCH_NPU_DIR") or ROOT / "build" / "torch_npu")
    if not (folder / "torch_npu").is_dir():
        pytest.fail(f"torch_npu is not in {folder}; run scripts/install-torch-npu")
    return folder

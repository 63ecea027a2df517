import os
import signal
from pathlib import Path

import pytest
import torch

import cannery
from support.checkout import ROOT

# These belong to a package that a test makes.
collect_ignore = ["own_package"]

if torch.__version__ < "2.10":
    # Newer versions take this from fullgraph=True.
    os.environ["TORCHDYNAMO_CAPTURE_SCALAR_OUTPUTS"] = "1"
    os.environ["TORCHDYNAMO_CAPTURE_DYNAMIC_OUTPUT_SHAPE_OPS"] = "1"

# A shell starts background jobs with Ctrl-C ignored, and several tests press it. Children inherit this too.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Looking the calls up registers torch.ops.cannery, which some tests use directly.
assert cannery.__all__


@pytest.fixture(autouse=True)
def same_random_input_on_every_run():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def torch_npu_dir():
    folder = Path(os.environ.get("CANNERY_TORCH_NPU_DIR") or ROOT / "build" / "torch_npu")
    if not (folder / "torch_npu").is_dir():
        pytest.fail(f"torch_npu is not in {folder}; run scripts/install-torch-npu")
    return folder

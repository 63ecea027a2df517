import os
import subprocess
import sys

import pytest

from cannery._cann_versions import RELEASES
from support.checkout import ROOT

# The oldest stack is tested with the oldest CANN.
CANN = os.environ.get("CANNERY_TEST_CANN", list(RELEASES)[-1])

# These need torch_npu, so test_route.py runs them in a process of their own.
collect_ignore = ["on_npu"]


@pytest.fixture(scope="session")
def run_cannery():
    def run(*arguments, **variables):
        return subprocess.run(
            [sys.executable, "-m", "cannery", *map(str, arguments)],
            env=os.environ | variables,
            cwd=ROOT,
            capture_output=True,
            text=True,
            timeout=800,
        )

    return run


@pytest.fixture(scope="session")
def virtual_python(run_cannery, torch_npu_dir):
    """Runs `python ARGUMENTS` on the virtual NPU; other keywords are environment variables."""

    def run(*arguments, soc="ascend910b", cann=CANN, status=0, **variables):
        command = (
            "npu",
            "--soc",
            soc,
            "--cann",
            cann,
            "--torch-npu",
            torch_npu_dir,
            "--",
            sys.executable,
            *arguments,
        )
        process = run_cannery(*command, **variables)
        assert process.returncode == status, process.stdout[-8000:] + process.stderr[-4000:]
        return process

    return run

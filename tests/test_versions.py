"""What an older torch lacks is refused with a message, and installing leaves the user's torch alone."""

import subprocess
import sys

import pytest
import tomli
import torch
from packaging.requirements import Requirement

import cannery
from support.checkout import ROOT
from support.onnx_export import HAS_NEW_EXPORTER, export, ignore_exporter_warnings


def test_a_torch_that_is_too_old_is_named():
    script = "import torch; torch.__version__ = torch.torch_version.TorchVersion('2.6.0+cpu'); import cannery"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ImportError: cannery needs torch 2.7.1 or later, and this is torch 2.6.0+cpu" in done.stderr


@pytest.mark.skipif(HAS_NEW_EXPORTER, reason="only before torch 2.8")
@ignore_exporter_warnings
def test_an_exporter_without_custom_nodes_points_to_the_other(tmp_path):
    with pytest.raises(torch.onnx.OnnxExporterError, match=r"needs torch 2\.8 .* pass dynamo=False"):
        export(cannery.hypot, torch.ones(2, 3), tmp_path, dynamo=True)


def test_no_requirement_can_replace_torch():
    project = tomli.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = [project["dependencies"], *project["optional-dependencies"].values()]
    requirements = [Requirement(line) for lines in listed for line in lines]
    assert [str(each) for each in requirements if each.name.startswith("torch")] == ["torch"]

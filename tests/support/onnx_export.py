"""Exports a function with either of torch's ONNX exporters."""

import onnx
import pytest
import torch

HAS_NEW_EXPORTER = torch.__version__ >= "2.8"
_NEW_EXPORTER = pytest.param(True, marks=pytest.mark.skipif(not HAS_NEW_EXPORTER, reason="needs torch 2.8"))
each_exporter = pytest.mark.parametrize(
    "dynamo", [_NEW_EXPORTER, False], ids=["dynamo", "torchscript"], scope="module"
)
ignore_exporter_warnings = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::FutureWarning", "ignore::torch.jit.TracerWarning"
)


class _Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *tensors):
        return self.function(*tensors)


def export(function, tensors, folder, **options):
    """Returns the model once it has passed onnx.checker."""
    torch.onnx.export(
        _Model(function).eval(), tuple(tensors), folder / "model.onnx", verbose=False, **options
    )
    model = onnx.load(folder / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    return model

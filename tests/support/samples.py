"""Every operator's first sample, for the tests that hold for all of them."""

import pytest

from cannery._package import CANNERY
from cannery._runtime.samples import assert_results_agree, reference_place, sample_arguments, torch_op
from cannery._runtime.torch_internals import on_tensors

each_operator = pytest.mark.parametrize("spec", CANNERY.specs.values(), ids=lambda spec: spec.name)


class Sample:
    def __init__(self, spec, row=None):
        self.spec = spec
        self.op = torch_op(spec)
        self.arguments = next(sample_arguments(spec, row or spec.npu_rows[0]))

    def on(self, device):
        return on_tensors(lambda tensor: tensor.to(device), self.arguments)

    def check(self, result):
        with reference_place(self.spec):
            assert_results_agree(self.spec, result, self.op(*self.arguments))

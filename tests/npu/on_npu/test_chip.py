"""Run once for each chip."""

import pytest
import torch

from cannery._npu.launcher import device_soc
from support.samples import Sample, each_operator

SOC = device_soc(torch.device("npu"))


@each_operator
def test_an_operator_runs_or_is_refused_by_name(spec):
    if SOC in spec.chips:
        sample = Sample(spec, spec.rows_on(SOC)[0])
        sample.check(sample.op(*sample.on("npu")))
    else:
        sample = Sample(spec)
        with pytest.raises(ValueError, match=f"{spec.name} has no kernel for {SOC}"):
            sample.op(*sample.on("npu"))


def test_strided_copies_work():
    values = torch.arange(6.0).view(2, 3)
    assert torch.equal(values.npu().T.contiguous().cpu(), values.T)

"""A stream may limit the cores. A kernel that calls SyncAll hangs if it then starts more blocks than that."""

from functools import partial

import pytest

import cannery
from cannery._package import CANNERY
from cannery._runtime.samples import assert_results_agree, sample_arguments, torch_op
from cannery.sim import _host

REQUEST = _host.Request


def request_with_limit(limit, *arguments, cores):
    return REQUEST(*arguments, cores=limit)


@pytest.mark.parametrize("name", CANNERY.specs)
def test_an_operator_keeps_to_the_cores_that_tiling_is_told_of(monkeypatch, name):
    spec = CANNERY.specs[name]
    for arguments in sample_arguments(spec, spec.cpu_rows[0]):
        expected = torch_op(spec)(*arguments)
        for cores in (1, 2, 5):
            monkeypatch.setattr(_host, "Request", partial(request_with_limit, cores))
            with cannery.simulate() as run:
                assert_results_agree(spec, torch_op(spec)(*arguments), expected)
            assert all(len(launch.core_cycles) <= cores for launch in run.launches)

"""Importing a package puts its NPU kernels where CANN looks."""

import os

import pytest

from cannery._package import Package
from cannery._runtime import opp_path

VARIABLE = "ASCEND_CUSTOM_OPP_PATH"


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, "/theirs")
    monkeypatch.delenv("CANNERY_VIRTUAL_NPU", raising=False)
    library = tmp_path / "packages/vendors/acme_ops/op_api/lib/libcust_opapi.so"
    library.parent.mkdir(parents=True)
    library.touch()
    return Package("acme_ops", tmp_path, tmp_path)


@pytest.mark.parametrize("before", ["", "/theirs", "/theirs:/others"])
def test_the_package_goes_first_on_the_search_path_and_only_once(package, monkeypatch, before):
    monkeypatch.setenv(VARIABLE, before)
    opp_path.expose_package(package)
    opp_path.expose_package(package)
    assert os.environ[VARIABLE] == f"{package.built}/packages/vendors/acme_ops:{before}".rstrip(":")


def test_without_a_package_the_search_path_is_left_alone(package):
    opp_path.opapi_library(package).unlink()
    opp_path.expose_package(package)
    assert opp_path.opapi_library(package) is None
    assert os.environ[VARIABLE] == "/theirs"


def test_the_virtual_npu_does_not_see_the_package(package, monkeypatch):
    monkeypatch.setenv("CANNERY_VIRTUAL_NPU", "ascend910b")
    opp_path.expose_package(package)
    assert os.environ[VARIABLE] == "/theirs"

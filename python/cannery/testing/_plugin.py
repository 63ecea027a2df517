"""The `backend` fixture, with its marker and its option, and the parameters of EveryOperator's tests."""

import pytest

from cannery._package import installed_package
from cannery.testing._backend import Backend
from cannery.testing._every_operator import EveryOperator, chip_cases

DEFAULT_BACKENDS = ("cpu", "ascend910b", "ascend910b-perturbed")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--backend", help="run only the tests that take `backend`, there: npu, cpu or a chip")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "backends(*names): where a test runs, in place of the defaults")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.cls is not None and issubclass(metafunc.cls, EveryOperator):
        specs = installed_package(metafunc.cls.package).specs
        if "soc" in metafunc.fixturenames:
            metafunc.parametrize(("spec", "soc", "row"), list(chip_cases(specs.values())))
        elif "spec" in metafunc.fixturenames:
            metafunc.parametrize("spec", specs.values(), ids=list(specs))
    if "backend" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("backends")
        names = marker.args if marker else DEFAULT_BACKENDS
        if chosen := metafunc.config.getoption("backend"):
            # An NPU can stand in for the simulated chip of the defaults, and for no other place.
            names = (chosen,) if chosen in names or "ascend910b" in names else ()
        metafunc.parametrize("backend", names, indirect=True)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if chosen := config.getoption("backend"):
        items[:] = [i for i in items if hasattr(i, "callspec") and i.callspec.params.get("backend") == chosen]


@pytest.fixture
def backend(request: pytest.FixtureRequest) -> Backend:
    return Backend(request.param)

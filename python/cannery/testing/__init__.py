"""A pytest plugin for operator packages: `pytest -p cannery.testing`. See docs/packages.md."""

import pytest as _pytest

_pytest.register_assert_rewrite("cannery.testing._every_operator")

from cannery.testing._every_operator import EveryOperator  # noqa: E402

__all__ = ["EveryOperator"]

pytest_plugins = ["cannery.testing._plugin"]

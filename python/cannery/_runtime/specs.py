"""The specs of the operators in this build."""

from functools import cache

from cannery._runtime.paths import BUILT
from cannery._spec.reader import read_specs
from cannery._spec.spec import Spec


@cache
def specs() -> dict[str, Spec]:
    return {spec.name: spec for spec in read_specs(BUILT / "op_host")}

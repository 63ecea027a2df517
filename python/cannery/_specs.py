"""The specs of the operators in this build."""

from functools import cache

from cannery._opgen.reader import read_specs
from cannery._opgen.spec import Spec
from cannery._paths import BUILT


@cache
def specs() -> dict[str, Spec]:
    return {spec.name: spec for spec in read_specs(BUILT / "op_host")}

"""The specs of cannery's own operators."""

from cannery._package import CANNERY
from cannery._spec.spec import Spec


def specs() -> dict[str, Spec]:
    return CANNERY.specs

from cannery.testing import EveryOperator


class TestEveryOperator(EveryOperator):
    package = "cannery"

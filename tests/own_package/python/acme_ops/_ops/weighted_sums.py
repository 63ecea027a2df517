from cannery.toolkit import Operator

__all__ = ["weighted_sums"]

weighted_sums = Operator("weighted_sums", package="acme_ops")

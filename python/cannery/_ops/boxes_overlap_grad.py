"""The backward pass of the overlap calls."""

from cannery._operator import Operator
from cannery._runtime.autograd import refuse_second_derivative

__all__: list[str] = []

OVERLAP_GRADIENT = Operator("boxes_overlap_grad", backward=refuse_second_derivative)

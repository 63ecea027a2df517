"""The backward pass of the overlap calls."""

from cannery._autograd import refuse_second_derivative
from cannery._operator import Operator

__all__: list[str] = []

OVERLAP_GRADIENT = Operator("boxes_overlap_grad", backward=refuse_second_derivative)

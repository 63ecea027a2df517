"""The gradient of rotated RoIAlign."""

from cannery._operator import Operator
from cannery._runtime.autograd import refuse_second_derivative

__all__: list[str] = []

ROI_ALIGN_GRADIENT = Operator("roi_align_rotated_grad", backward=refuse_second_derivative)

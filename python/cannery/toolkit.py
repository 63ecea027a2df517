"""What the Python calls of an operator package are written with. See docs/packages.md."""

from cannery._operator import Operator
from cannery._options import checked_number
from cannery._tensors import require_tensor

__all__ = ["Operator", "checked_number", "require_tensor"]

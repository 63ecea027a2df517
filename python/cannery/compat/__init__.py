"""Other libraries' detection calls, under their own names and conventions. See docs/switching.md."""

from cannery._patch.install import install, taken_over
from cannery.compat import bevfusion, detectron2, mmcv, mx_driving, pcdet, torchvision

__all__ = ["bevfusion", "detectron2", "install", "mmcv", "mx_driving", "pcdet", "taken_over", "torchvision"]

"""Other libraries' rotated-box calls, under their own names and conventions. See docs/switching.md."""

from cannery.compat import bevfusion, detectron2, mmcv, mx_driving, pcdet

__all__ = ["bevfusion", "detectron2", "mmcv", "mx_driving", "pcdet"]

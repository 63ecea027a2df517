"""mmcv's rotated RoIAlign, which turns counter-clockwise by default."""

import torch
from torch import Tensor

import cannery
from cannery._options import checked_integer
from cannery.compat import _arguments


def roi_align_rotated(
    input: Tensor,
    rois: Tensor,
    output_size: int | tuple[int, int],
    spatial_scale: float,
    sampling_ratio: int = 0,
    aligned: bool = True,
    clockwise: bool = False,
) -> Tensor:
    """Any `sampling_ratio` below 1 adapts to each RoI."""
    samples = max(checked_integer("sampling_ratio", sampling_ratio), 0)
    flags = _arguments.flags(aligned=aligned, clockwise=clockwise)
    return cannery.roi_align_rotated(
        input, rois, output_size, spatial_scale, sampling_ratio=samples, **flags
    ).contiguous()


class RoIAlignRotated(torch.nn.Module):
    @_arguments.former_names(out_size="output_size", sample_num="sampling_ratio")
    def __init__(
        self,
        output_size: int | tuple[int, int],
        spatial_scale: float,
        sampling_ratio: int = 0,
        aligned: bool = True,
        clockwise: bool = False,
    ) -> None:
        super().__init__()
        self.output_size = _arguments.pair(output_size)
        self.spatial_scale, self.sampling_ratio = float(spatial_scale), int(sampling_ratio)
        self.aligned, self.clockwise = aligned, clockwise

    def forward(self, input: Tensor, rois: Tensor) -> Tensor:
        return roi_align_rotated(
            input,
            rois,
            self.output_size,
            self.spatial_scale,
            self.sampling_ratio,
            self.aligned,
            self.clockwise,
        )

"""RoIAlign with its backward pass, beside the vendor's kernels.

On both sides torch moves the channels last, and for the vendor it clears the gradient. That is not modelled.
"""

from functools import partial

import torch
from torch import Tensor

import cannery
from benchmarks import vendor
from benchmarks.npu._measure import Comparison, Contender
from benchmarks.roi_contenders import BINS, SAMPLING_RATIO, TOLERANCE, both_passes, roi_error
from reference.roi_oracle import oriented_rcnn

FORWARD = vendor.driving_sdk("roi_align_rotated", "RoiAlignRotatedV2")
BACKWARD = vendor.driving_sdk("roi_align_rotated", "RoiAlignRotatedGradV2")


def vendors_passes(features: Tensor, rois: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    maps, bins = (each.permute(0, 2, 3, 1).contiguous() for each in (features, grad))
    options = {"pooled_height": BINS[0], "pooled_width": BINS[1], "spatial_scale": 1.0}
    options |= {"sampling_ratio": SAMPLING_RATIO, "aligned": True, "clockwise": True}
    (pooled,) = FORWARD(maps, rois.T.contiguous(), outputs=[torch.zeros_like(bins)], **options)
    (spread,) = BACKWARD(features, rois.T.contiguous(), bins, outputs=[torch.zeros_like(maps)], **options)
    return pooled.permute(0, 3, 1, 2), spread.permute(0, 3, 1, 2)


def beside_vendor() -> Comparison:
    workload = oriented_rcnn()
    error = roi_error(*workload)
    pool = partial(cannery.roi_align_rotated, output_size=BINS, sampling_ratio=SAMPLING_RATIO)
    ours = Contender("cannery", partial(both_passes, pool, *workload), error)
    peer = Contender("roi_align_rotated_v2", partial(vendors_passes, *workload), error, operator=FORWARD)
    return Comparison(ours, [peer], len(workload[1]), "RoI", TOLERANCE, 2)


ROWS = {"roi align": beside_vendor}

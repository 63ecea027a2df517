"""GIoU and DIoU beside our IoU, and the IoU of quadrilaterals beside the vendor's and that of our boxes."""

from functools import partial

import torch
from torch import Tensor

from benchmarks import measure_contenders as contenders
from benchmarks.foreign import CORES
from benchmarks.npu._measure import Comparison, Contender
from benchmarks.npu.boxes import our_iou
from benchmarks.vendor import driving_sdk
from reference import workloads

BOX_IOU = driving_sdk("box_iou", "BoxIou")
SLICE_COLUMNS = 40  # The vendor's kernel runs on one row for each core, against so many columns.


def penalised(mode: str, name: str) -> Comparison:
    (a, b), aligned = contenders.WORKLOADS[name](), name == "aligned"
    ours = Contender("cannery", *contenders.penalised_iou(a, b, mode, aligned))
    pairs, target = len(a) * (1 if aligned else len(b)), 1 / contenders.MOST_TIMES_IOU[mode]
    iou = our_iou("our IoU", a, b, aligned=aligned)
    return Comparison(ours, [iou], pairs, "pair", contenders.PENALISED_TOLERANCE, target)


def vendor_iou(a: Tensor, b: Tensor) -> Tensor:
    return BOX_IOU(a, b, outputs=[torch.empty(len(a), len(b))], mode_flag=0, aligned=False)[0]


def vendor(a: Tensor, b: Tensor) -> Contender:
    rows = a[:CORES]
    (call, share), smaller = (
        (partial(vendor_iou, rows, b[:columns]), CORES * columns / (len(a) * len(b)))
        for columns in (SLICE_COLUMNS, SLICE_COLUMNS // 5)
    )
    return Contender(
        "box_iou", call, contenders.quad_iou(rows, b[:SLICE_COLUMNS])[1], share, smaller, BOX_IOU
    )


def quadrilaterals(name: str, target: float) -> Comparison:
    a, b = contenders.quads(name)
    ours = Contender("cannery", *contenders.quad_iou(a, b))
    peers = [vendor(a, b), our_iou("our boxes", *workloads.PAIRWISE[name]())]
    peers = peers if name == "dense" else peers[::-1]
    return Comparison(ours, peers, len(a) * len(b), "pair", contenders.QUAD_TOLERANCE, target)


ROWS = {
    **{
        f"{mode} {name}": partial(penalised, mode, name)
        for mode in contenders.MOST_TIMES_IOU
        for name in contenders.WORKLOADS
    },
    "quadrilaterals dense": partial(quadrilaterals, "dense", 50),
    "quadrilaterals scene": partial(quadrilaterals, "scene", 1 / 3),
}

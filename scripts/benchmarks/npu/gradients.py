"""Forward plus backward of the IoU, beside the forward call alone."""

from functools import partial

from benchmarks.gradients import GRADIENT_TOLERANCE, TARGET, WORKLOADS, training_step
from benchmarks.npu._measure import Comparison, Contender
from benchmarks.npu.boxes import our_iou


def forward_and_backward(name: str) -> Comparison:
    (a, b), aligned = WORKLOADS[name](), name == "aligned"
    forward = our_iou("our forward", a, b, aligned=aligned)
    ours = Contender("cannery", *training_step(a, b, aligned))
    return Comparison(
        ours, [forward], len(a) * (1 if aligned else len(b)), "pair", GRADIENT_TOLERANCE, TARGET
    )


ROWS = {f"grad {name}": partial(forward_and_backward, name) for name in WORKLOADS}

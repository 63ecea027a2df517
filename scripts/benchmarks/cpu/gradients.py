"""Forward plus backward of the IoU, beside the forward call alone."""

from functools import partial

from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.cpu.boxes import our_iou
from benchmarks.gradients import GRADIENT_TOLERANCE, TARGET, WORKLOADS, training_step


def forward_and_backward(name: str) -> Comparison:
    (a, b), aligned = WORKLOADS[name](), name == "aligned"
    forward = our_iou("our forward", a, b, aligned=aligned)
    ours = Contender("cannery", *training_step(a, b, aligned), forward.units)
    return Comparison(ours, [forward], "pair", GRADIENT_TOLERANCE, TARGET)


ROWS = {f"grad {name}": partial(forward_and_backward, name) for name in WORKLOADS}

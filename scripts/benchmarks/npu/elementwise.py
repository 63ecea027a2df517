"""hypot and the pair reductions, beside a plain Add that moves as many bytes."""

import struct
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

import cannery
from benchmarks import foreign, vendor
from benchmarks.elementwise import CASES, Case, broadcast_hypot
from benchmarks.foreign import CORES
from benchmarks.npu._measure import SOC, Comparison, Contender
from reference.workloads import ELEMENTS, normal_values

LINE = 128  # floats in 512 bytes
L2_BYTES = 128 << 20  # above this the yardstick loads past L2, as our kernels do


def plain_add(moved_bytes: int) -> Contender:
    length = moved_bytes // (3 * 4 * LINE) * LINE
    x, y = normal_values(length, 0), normal_values(length, 1)
    kernel = cannery.sim.compile(Path(__file__).with_name("plain_add.cpp"), "plain_add", soc=SOC)

    def call() -> Tensor:
        z = torch.empty_like(x)
        foreign.launch(kernel, x, y, z, struct.pack("Q?7x", length, moved_bytes > L2_BYTES), blocks=CORES)
        return z

    return Contender("plain Add", call, lambda z: (z - (x + y)).abs().max().item())


def vendor_hypot(case: Case) -> Contender:
    hypot, (x, y) = vendor.driving_sdk("hypot", "Hypot"), case.arguments
    return Contender(
        "mx-driving hypot", lambda: hypot(x, y, outputs=[torch.empty_like(x)])[0], case.error, operator=hypot
    )


def beside_add(name: str, count: int = ELEMENTS) -> Comparison:
    case = CASES[name](count)
    moved_bytes = sum(tensor.nbytes for tensor in case.arguments) + sum(a.nbytes for a, _ in case.addends)
    peers = [plain_add(moved_bytes), *([vendor_hypot(case)] if (name, count) == ("hypot", ELEMENTS) else [])]
    return Comparison(
        Contender("cannery", case.run, case.error), peers, count, "element", case.tolerance, 1 / 1.15
    )


def unaligned_rows() -> Comparison:
    """Rows that end inside a 32-byte block, on the chip that copies only whole blocks."""
    count = 64 * 65 * 250
    uneven, even = broadcast_hypot(65, count), broadcast_hypot(64, count)
    ours = Contender("cannery", uneven.run, uneven.error, soc="ascend310p")
    neighbour = Contender("cannery, a row of 64", even.run, even.error, soc="ascend310p")
    return Comparison(ours, [neighbour], count, "element", uneven.tolerance, 1 / 2)


ROWS = {
    **{name: partial(beside_add, name) for name in CASES},
    "hypot, 1e8 elements": partial(beside_add, "hypot", 10 * ELEMENTS),
    "hypot on ascend310p, a broadcast row of 65": unaligned_rows,
}

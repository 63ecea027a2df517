"""Times the CPU backend beside its peers and prints a Markdown table. Every timed result is checked."""

import dataclasses
import json

import torch

from benchmarks import table
from benchmarks.cpu._measure import Measurement, measure

COLUMNS = ("Workload", "cannery", "Error", "Peer", "Its time", "Its error", "Ratio", "Target", "2 threads")


def cells(result: Measurement) -> tuple[str, ...]:
    return (
        result.row,
        f"{table.format_microseconds(result.nanoseconds / 1000)}/{result.unit}",
        f"{result.error:.2g}",
        result.peer,
        table.format_microseconds(result.peer_nanoseconds / 1000),
        f"{result.peer_error:.2g}",
        table.format_ratio(result.ratio),
        table.format_target(result.ratio, result.target),
        f"{result.two_thread_speedup:.1f}x",
    )


def main() -> None:
    parser = table.make_parser("scripts/bench-cpu", __doc__)
    parser.add_argument("--seconds", type=float, default=2, help="time to spend on each row (default: 2)")
    args = parser.parse_args()

    results = [measure(*row, args.seconds) for row in table.chosen_rows("benchmarks.cpu", args.names)]
    instruction_set = torch.backends.cpu.get_cpu_capability()
    print(f"Measured on one thread, instruction set {instruction_set}.\n")
    print(table.results(COLUMNS, map(cells, results), args.targets))
    if args.json:
        report = {"instruction_set": instruction_set, "rows": [dataclasses.asdict(each) for each in results]}
        args.json.write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    main()

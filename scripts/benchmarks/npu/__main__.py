"""Models our kernels beside their peers on ascend910b and prints a Markdown table. Results are checked."""

import dataclasses
import json
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks import table
from benchmarks.npu._measure import BASELINE, SOC, Comparison, Measurement, measure, model

COLUMNS = (
    "Workload",
    "cannery",
    "Less launch",
    "Error",
    "Peer",
    "Its cycles",
    "Its error",
    "Ratio",
    "Target",
)
UNCERTAIN = (
    "vector_startup",
    "bank_conflict",
    "gather",
    "scalar",
    "sync",
    "copy_latency",
    "bandwidth",
    "launch",
)


def lines(result: Measurement) -> Iterator[tuple[str, ...]]:
    ours = result.ours
    own = (
        result.row,
        f"{table.figure(ours.cycles)}/{result.unit}",
        table.figure(ours.cycles_without_launch),
        f"{ours.error:.2g}",
    )
    targets = [table.format_target(peer.cycles / ours.cycles, result.target) for peer in result.peers[:1]]
    if result.most is not None:
        targets.append(table.mark_missed(f"at most {result.most:g}", ours.cycles <= result.most))
    theirs = [
        (
            peer.name,
            table.figure(peer.cycles),
            f"{peer.error:.2g}",
            table.format_ratio(peer.cycles / ours.cycles),
        )
        for peer in result.peers
    ] or [("",) * 4]
    yield (*own, *theirs[0], ", ".join(filter(None, targets)))
    yield from (("",) * len(own) + further + ("",) for further in theirs[1:])


def sensitivity(row: str, comparison: Comparison) -> dict[str, list[float]]:
    """The ratio to the first peer, with each group of constants halved and then doubled."""

    def ratio(**launch_options: Any) -> float:
        print(f"  {launch_options or 'as it stands'}", file=sys.stderr, flush=True)
        result = measure(row, dataclasses.replace(comparison, peers=comparison.peers[:1]), **launch_options)
        return result.peers[0].cycles / result.ours.cycles

    ratios = {"as it stands": [ratio()], "a barrier always": [ratio(barrier_always=True)]}
    return ratios | {group: [ratio(scale={group: factor}) for factor in (0.5, 2)] for group in UNCERTAIN}


def rewrite_baseline() -> None:
    rows, cycles = table.discover_rows("benchmarks.npu"), json.loads(BASELINE.read_text())
    for row, before in cycles.items():
        comparison = rows[row]()
        cycles[row] = float(f"{model(comparison.ours, comparison.units).cycles:.4g}")
        print(f"{row}: {before} -> {cycles[row]}", flush=True)
    BASELINE.write_text(json.dumps(cycles, indent=2) + "\n")


def main() -> None:
    parser = table.make_parser("scripts/bench-npu", __doc__)
    parser.add_argument("--sensitivity", action="store_true", help="halve and double the uncertain constants")
    parser.add_argument("--baseline", action="store_true", help="rewrite the figures that the tests hold")
    args = parser.parse_args()
    if args.baseline:
        return rewrite_baseline()

    rows = table.chosen_rows("benchmarks.npu", args.names)
    report: Any
    if args.sensitivity:
        report = {row: sensitivity(row, comparison) for row, comparison in rows if comparison.peers}
        cells = [
            [change, *(" / ".join(map(table.figure, ratios[change])) for ratios in report.values())]
            for change in next(iter(report.values()), ())
        ]
        print(f"Modelled speed-up over the peer on {SOC}, with constants halved / doubled.\n")
        print(table.markdown(["Constants", *report], cells))
    else:
        results = [measure(*row) for row in rows]
        report = [
            dataclasses.asdict(each)
            | {"ours": each.ours._asdict(), "peers": [p._asdict() for p in each.peers]}
            for each in results
        ]
        print(f"Modelled core cycles on {SOC}, launch included.\n")
        print(table.markdown(COLUMNS, [line for result in results for line in lines(result)]))
    if args.json:
        args.json.write_text(json.dumps({"soc": SOC, "modelled": report}, indent=2) + "\n")


if __name__ == "__main__":
    main()

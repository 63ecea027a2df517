"""Models our kernels beside their peers on ascend910b and prints a Markdown table. Results are checked."""

import dataclasses
import json
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks import table
from benchmarks.npu._measure import BASELINE, SOC, Comparison, Measurement, measure, model

COLUMNS = ("Workload", "cannery", "Core cycles", "Error", "Peer", "Its time", "Its error", "Ratio", "Target")
UNCERTAIN = (
    *("vector_startup", "bank_conflict", "gather", "scalar", "cache_miss"),
    *("sync", "copy_latency", "bandwidth", "launch"),
)
# For each change of the model, our time and perhaps the ratio, once or twice.
Sensitivity = dict[str, list[dict[str, float]]]


def lines(result: Measurement) -> Iterator[tuple[str, ...]]:
    ours = result.ours
    own = (
        result.row,
        table.format_microseconds(ours.microseconds),
        f"{table.figure(ours.cycles)}/{result.unit}",
        f"{ours.error:.2g}",
    )
    targets = [table.format_target(result.ratio(peer), result.target) for peer in result.peers[:1]]
    if result.most is not None:
        targets.append(table.mark_missed(f"at most {result.most:g}", ours.cycles <= result.most))
    theirs = [
        (
            peer.name + (f", scaled from 1/{table.figure(1 / peer.share)}" if peer.share < 1 else ""),
            table.format_microseconds(peer.microseconds),
            f"{peer.error:.2g}",
            table.format_ratio(result.ratio(peer)),
        )
        for peer in result.peers
    ] or [("",) * 4]
    yield (*own, *theirs[0], ", ".join(filter(None, targets)))
    yield from (("",) * len(own) + further + ("",) for further in theirs[1:])


def sensitivity(row: str, comparison: Comparison) -> Sensitivity:
    """Our time and the ratio to the first peer, with each group of constants halved and then doubled."""
    comparison = dataclasses.replace(comparison, peers=comparison.peers[:1])

    def figures(**launch_options: Any) -> dict[str, float]:
        print(f"  {launch_options or 'as it stands'}", file=sys.stderr, flush=True)
        result = measure(row, comparison, **launch_options)
        ratio = {"ratio": result.ratio(result.peers[0])} if result.peers else {}
        return {"microseconds": result.ours.microseconds} | ratio

    changes = {"as it stands": [figures()], "a barrier always": [figures(barrier_always=True)]}
    return changes | {group: [figures(scale={group: factor}) for factor in (0.5, 2)] for group in UNCERTAIN}


def sensitivity_table(report: dict[str, Sensitivity], figure: str) -> str:
    rows = {row: changes for row, changes in report.items() if figure in changes["as it stands"][0]}
    cells = [
        [change, *(" / ".join(table.figure(each[figure]) for each in row[change]) for row in rows.values())]
        for change in next(iter(rows.values()), ())
    ]
    return table.markdown(["Constants", *rows], cells)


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
    parser.add_argument("--no-peers", action="store_true", help="model only our own kernels")
    args = parser.parse_args()
    if args.baseline:
        return rewrite_baseline()

    rows = table.chosen_rows("benchmarks.npu", args.names)
    if args.no_peers:
        rows = ((row, dataclasses.replace(comparison, peers=())) for row, comparison in rows)
    report: Any
    if args.sensitivity:
        report = {row: sensitivity(row, comparison) for row, comparison in rows}
        for figure, title in (("microseconds", "microseconds"), ("ratio", "speed-up over the peer")):
            if any(figure in changes["as it stands"][0] for changes in report.values()):
                print(f"Modelled {title} on {SOC}, with constants halved / doubled.\n")
                print(sensitivity_table(report, figure), end="\n\n")
    else:
        results = [measure(*row) for row in rows]
        report = [
            dataclasses.asdict(each)
            | {"ours": each.ours._asdict(), "peers": [p._asdict() for p in each.peers]}
            for each in results
        ]
        print(f"Modelled times on {SOC}, launch included.\n")
        print(table.results(COLUMNS, [line for result in results for line in lines(result)], args.targets))
    if args.json:
        args.json.write_text(json.dumps({"soc": SOC, "modelled": report}, indent=2) + "\n")


if __name__ == "__main__":
    main()

"""Draws the chart of docs/performance.md: python scripts/benchmarks/chart.py NPU.json CPU.json > CHART.svg"""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

ROWS = ("iou dense", "iou scene", "iou anchors", "iou anchors-t")
OURS, THEIRS = "#1f6fb2", "#b4b9c0"
BAR_HEIGHT = 0.4


def draw_panel(axes: Axes, title: str, peer: str, costs: dict[str, tuple[float, float]]) -> None:
    """A pair of bars for each row, on a logarithmic axis."""
    for side, (name, colour) in enumerate((("cannery", OURS), (peer, THEIRS))):
        values = [costs[row][side] for row in ROWS]
        places = [index + (side - 0.5) * BAR_HEIGHT for index in range(len(ROWS))]
        bars = axes.barh(places, values, BAR_HEIGHT, color=colour, log=True)
        axes.bar_label(bars, [f"{float(f'{value:.3g}'):g}  {name}" for value in values], padding=4)
    axes.set_title(f"{title} (log scale)", loc="left", fontsize="medium", fontweight="bold")
    axes.set_yticks(range(len(ROWS)), [row.removeprefix("iou ") for row in ROWS])
    axes.set_xlim(0.1, 2e4)
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    npu, cpu = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
    modelled = {
        r["row"]: (r["ours"]["cycles"], r["peers"][0]["cycles"]) for r in npu["modelled"] if r["peers"]
    }
    measured = {r["row"]: (r["nanoseconds"], r["peer_nanoseconds"]) for r in cpu["rows"]}
    figure = Figure(figsize=(8, 5), layout="constrained")
    top, bottom = figure.subplots(2)
    draw_panel(top, "ascend910b, modelled: core cycles a pair", "mx-driving", modelled)
    draw_panel(bottom, "One CPU thread, measured: nanoseconds a pair", "powerboxes", measured)
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure.savefig(sys.stdout, format="svg", metadata={"Date": None})


if __name__ == "__main__":
    main()

"""Draws the chart of docs/performance.md: python scripts/benchmarks/chart.py NPU.json CPU.json > CHART.svg"""

import json
import math
import sys
from pathlib import Path

ROWS = ("iou dense", "iou scene", "iou anchors", "iou anchors-t")
LEFT, DECADE, ROW_HEIGHT, PANEL_HEIGHT = 110, 130, 42, 215
OURS, THEIRS = "#1f6fb2", "#b4b9c0"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def panel(top: int, title: str, peer: str, costs: dict[str, tuple[float, float]]) -> list[str]:
    """A pair of bars for each row, on a logarithmic axis that starts at 0.1."""
    shapes = [text(10, top + 20, title, 'font-weight="bold"')]
    for index, row in enumerate(ROWS):
        y = top + 34 + index * ROW_HEIGHT
        shapes.append(text(10, y + 21, row.removeprefix("iou ")))
        for offset, name, colour, cost in zip(
            (0, 17), ("cannery", peer), (OURS, THEIRS), costs[row], strict=True
        ):
            width = DECADE * math.log10(cost / 0.1)
            shapes.append(
                f'<rect x="{LEFT}" y="{y + offset}" width="{width:.0f}" height="15" fill="{colour}"/>'
            )
            shapes.append(text(LEFT + width + 6, y + offset + 12, f"{float(f'{cost:.3g}'):g}  {name}"))
    return shapes


def main() -> None:
    npu, cpu = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
    modelled = {
        r["row"]: (r["ours"]["cycles"], r["peers"][0]["cycles"]) for r in npu["modelled"] if r["peers"]
    }
    measured = {r["row"]: (r["nanoseconds"], r["peer_nanoseconds"]) for r in cpu["rows"]}
    size = f'width="760" height="{2 * PANEL_HEIGHT}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f'<rect {size} fill="white"/>',
        *panel(0, "ascend910b, modelled: core cycles a pair (log scale)", "mx-driving", modelled),
        *panel(
            PANEL_HEIGHT, "One CPU thread, measured: nanoseconds a pair (log scale)", "powerboxes", measured
        ),
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main()

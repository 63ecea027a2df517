"""Draws the demo's result as SVG: the scene from above, and the histogram of IoU."""

import colorsys

import torch

_WIDTH, _MARGIN, _CHART_HEIGHT, _MAX_MAP_HEIGHT = 1200, 30, 150, 800
_MAX_DRAWN = 5000


def draw(
    truth: torch.Tensor, proposals: torch.Tensor, kept: torch.Tensor, iou: torch.Tensor, counts: torch.Tensor
) -> str:
    """`iou` is each kept box's best, and `counts` its histogram over [0, 1]."""
    outlines = [_corners(boxes[:_MAX_DRAWN]) for boxes in (proposals, truth, kept)]
    points = torch.cat([corners.flatten(0, 1) for corners in outlines])
    points = points[points.isfinite().all(dim=1)]
    low, high = points.aminmax(dim=0) if len(points) else (torch.zeros(2), torch.ones(2))
    extent = (high - low).clamp(min=1e-9)
    scale = (torch.tensor([_WIDTH - 2 * _MARGIN, _MAX_MAP_HEIGHT]) / extent).min()
    proposed, true, found = ((corners - low) * scale + torch.tensor([_MARGIN, 50]) for corners in outlines)
    chart_top = 110 + round(float(extent[1] * scale))
    height = chart_top + _CHART_HEIGHT + 40

    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif">',
        f'<rect width="{_WIDTH}" height="{height}" fill="white"/>',
        _text(_MARGIN, 30, "Grey: the truth. Faint: all detections. Bold: those kept, coloured by IoU."),
        *(_polygon(box, 'fill="#c8ccd2"') for box in true),
        *(_polygon(box, 'fill="none" stroke="#4a6fa5" stroke-opacity="0.12"') for box in proposed),
        *(
            _polygon(box, f'fill="none" stroke="{_colour(value)}" stroke-width="2"')
            for box, value in zip(found, iou.nan_to_num().tolist(), strict=False)
        ),
        _text(_MARGIN, chart_top - 25, "Kept detections by IoU with the best true box"),
        *_bars(counts.tolist(), chart_top),
        "</svg>",
    ]
    return "\n".join(shapes) + "\n"


def _corners(boxes: torch.Tensor) -> torch.Tensor:
    local = boxes[:, None, 2:4] * torch.tensor([[1, 1], [-1, 1], [-1, -1], [1, -1]]) / 2
    turned = torch.view_as_complex(local) * torch.exp(1j * boxes[:, 4:])
    return boxes[:, None, :2] + torch.view_as_real(turned)


def _colour(iou: float) -> str:
    """From red at 0 to blue at 1."""
    return "#" + "".join(f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(0.55 * iou, 0.42, 0.75))


def _polygon(corners: torch.Tensor, style: str) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners.tolist())
    return f'<polygon points="{points}" {style}/>' if corners.isfinite().all() else ""


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="16">{text}</text>'


def _bars(counts: list[int], top: int) -> list[str]:
    step, floor = (_WIDTH - 2 * _MARGIN) / len(counts), top + _CHART_HEIGHT
    shapes = []
    for index, count in enumerate(counts):
        x, height = _MARGIN + index * step, _CHART_HEIGHT * count / max(*counts, 1)
        place = f'x="{x + 2:.0f}" y="{floor - height:.0f}" width="{step - 4:.0f}" height="{height:.0f}"'
        shapes.append(f'<rect {place} fill="{_colour((index + 0.5) / len(counts))}"/>')
        shapes.append(_text(x + step / 2, floor - height - 4, str(count), "middle"))
    for edge in range(len(counts) + 1):
        shapes.append(_text(_MARGIN + edge * step, floor + 22, f"{edge / len(counts):.1f}", "middle"))
    return shapes

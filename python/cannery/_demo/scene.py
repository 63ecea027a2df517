"""The demo's input: a generated street, or the user's own files."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from cannery._npy import load_numbers
from cannery._ops._boxes import FORMAT_COLUMNS

_PROPOSALS_PER_CAR = 25
_FALSE_ALARMS = 12
_NOISE = (0.5, 0.5, 0.2, 0.1, 0.15)


class Scene(NamedTuple):
    detections: torch.Tensor
    scores: torch.Tensor | None
    truth: torch.Tensor


def street(seed: int) -> Scene:
    """Four lanes and two rows of angled parking, as a noisy detector would report them."""
    generator = torch.Generator().manual_seed(seed % 2**64)

    def noise(*shape: int) -> torch.Tensor:
        return torch.randn(shape, generator=generator)

    lanes = [(x, y, 0 if y < 0 else math.pi) for y in (-5.4, -1.8, 1.8, 5.4) for x in range(4, 100, 8)]
    parking = [(x, y, math.copysign(1.0, y)) for y in (-11.5, 11.5) for x in range(4, 100, 4)]
    places = torch.tensor([(x, y, 4.4, 1.8, heading) for x, y, heading in lanes + parking])
    truth = places[noise(len(places)) > -0.2]
    truth += noise(*truth.shape) * torch.tensor([0.3, 0.15, 0.25, 0.08, 0.04])

    errors = noise(len(truth), _PROPOSALS_PER_CAR, 5) * (0.5 + noise(len(truth), 1, 1).abs())
    proposals = (truth[:, None] + 0.6 * errors * torch.tensor(_NOISE)).flatten(0, 1)
    quality = torch.sigmoid(2 - errors.norm(dim=-1) + noise(*errors.shape[:2])).flatten()
    ghosts = torch.tensor([50, 0, 4, 1.7, 0]) + noise(_FALSE_ALARMS, 5) * torch.tensor([22, 7, 0.3, 0.1, 2])
    scores = torch.cat([quality, torch.full((_FALSE_ALARMS,), 0.01)])
    return Scene(torch.cat([proposals, ghosts]), scores, truth)


def from_files(
    paths: list[Path], scores: Path | None, box_format: str | None, clockwise: bool, degrees: bool
) -> Scene:
    detections, truth = (_footprints(path, box_format) for path in paths)
    # The NPU computes in float32, which would round map coordinates to decimetres.
    centres = torch.cat([detections, truth])[:, :2]
    origin = centres.nanmedian(dim=0).values.nan_to_num(0, 0, 0) if len(centres) else 0
    for boxes in (detections, truth):
        boxes[:, :2] -= origin
        boxes[:, 4] *= (math.pi / 180 if degrees else 1) * (1 if clockwise else -1)
    return Scene(detections.float(), _load(scores).float() if scores else None, truth.float())


def _load(path: Path) -> torch.Tensor:
    return torch.from_numpy(load_numbers(path).astype(np.float64))


def _footprints(path: Path, box_format: str | None) -> torch.Tensor:
    boxes = _load(path)
    columns = FORMAT_COLUMNS[box_format or "xyzwhdr"]
    if boxes.shape[1:] == (5,) and box_format is None:
        raise ValueError(f"{path} has 5 columns: pass --box-format xywhr or --box-format xyxyr")
    if boxes.shape[1:] != (columns,):
        raise ValueError(f"{path} must have shape [N, {columns}], got {list(boxes.shape)}")
    if box_format == "xyxy":
        boxes, box_format = torch.nn.functional.pad(boxes, (0, 1)), "xyxyr"
    first, second = (half[:, :2] for half in boxes[:, :-1].chunk(2, dim=1))
    if box_format in ("xyxyr", "xyzxyzr"):
        first, second = (first + second) / 2, second - first
    return torch.cat([first, second, boxes[:, -1:]], dim=1)

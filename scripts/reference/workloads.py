"""The seeded inputs of the CPU and NPU benchmark tables. Boxes are float32 `xywhr` in radians."""

import csv
import math
import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

Pair = tuple[Tensor, Tensor]

JITTER = (0.5, 0.5, 0.2, 0.1, 0.15)
# Labelled KITTI and Argoverse boxes, whose licences keep them out of this repository.
LABEL_FOLDER = Path(os.environ.get("CANNERY_SHARED", Path(__file__).parents[3] / "shared"), "data")
LABEL_FILES = ("kitti_labels.csv", "av2_city_labels.csv")


def _seeded(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def cars(count: int, side: float, seed: int = 0) -> Tensor:
    """Car-sized boxes with any heading, their centres uniform in a square of the given side."""
    low = torch.tensor([0, 0, 3.5, 1.5, -math.pi])
    high = torch.tensor([side, side, 5, 2, math.pi])
    return low + (high - low) * torch.rand(count, 5, generator=_seeded(seed))


def jitter(boxes: Tensor, scale: float = 1, seed: int = 1) -> Tensor:
    return boxes + scale * torch.tensor(JITTER) * torch.randn(boxes.shape, generator=_seeded(seed))


def with_heights(boxes: Tensor, seed: int = 2) -> Tensor:
    """The same footprints as `xyzwhdr`, about as high as cars on a road."""
    noise = torch.rand(2, len(boxes), 1, generator=_seeded(seed))
    z, height = 0.4 * noise[0] - 1, 0.4 * noise[1] + 1.4
    return torch.cat([boxes[:, :2], z, boxes[:, 2:4], height, boxes[:, 4:]], dim=1)


def dense() -> Pair:
    return cars(1000, 2), cars(1000, 2, seed=1)


def scene() -> Pair:
    return cars(2000, 100), cars(2000, 100, seed=1)


def anchors() -> Pair:
    """A 176 x 200 grid over 70.4 x 80 m with two headings, against 40 cars."""
    x, y = (torch.arange(176) + 0.5) * 0.4, (torch.arange(200) + 0.5) * 0.4
    length, width, headings = torch.tensor([3.9]), torch.tensor([1.6]), torch.tensor([0, math.pi / 2])
    return torch.cartesian_prod(x, y, length, width, headings), cars(40, 70.4)


def anchors_transposed() -> Pair:
    return anchors()[::-1]


def aligned(count: int = 1_000_000) -> Pair:
    boxes = cars(count, 100)
    return boxes, jitter(boxes)


def small() -> Pair:
    boxes = cars(30, 50)
    return boxes, jitter(boxes)


PAIRWISE: dict[str, Callable[[], Pair]] = {
    "dense": dense,
    "scene": scene,
    "anchors": anchors,
    "anchors-t": anchors_transposed,
    "small": small,
}


def consecutive_frames(path: Path) -> list[Pair]:
    """Each frame of a file of tracking labels with the next one, as `xyzwhdr`."""
    frames = defaultdict(list)
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            frames[int(row["frame"])].append(
                [float(row[key]) for key in ("x", "y", "z", "dx", "dy", "dz", "yaw")]
            )
    return [(torch.tensor(frames[t]), torch.tensor(frames[t + 1])) for t in sorted(frames) if t + 1 in frames]


def tracks() -> list[Pair]:
    """Consecutive frames of the real labels, where they are present."""
    paths = [LABEL_FOLDER / name for name in LABEL_FILES]
    return [pair for path in paths if path.exists() for pair in consecutive_frames(path)]


def _scored(boxes: Tensor) -> Pair:
    return boxes, torch.rand(len(boxes), generator=_seeded(3))


def clustered_detections(count: int = 4096) -> Pair:
    """Boxes and scores, crowding around 40 cars."""
    return _scored(jitter(cars(40, 100)[torch.arange(count) % 40], scale=0.6))


def scattered_detections(count: int = 4096) -> Pair:
    return _scored(cars(count, 100))


# name -> (boxes and scores, IoU threshold)
NMS: dict[str, tuple[Callable[[], Pair], float]] = {
    "nms clustered 0.1": (clustered_detections, 0.1),
    "nms clustered 0.7": (clustered_detections, 0.7),
    "nms scattered 0.1": (scattered_detections, 0.1),
}

ELEMENTS = 10_000_000


def normal_values(count: int = ELEMENTS, seed: int = 0) -> Tensor:
    return torch.randn(count, generator=_seeded(seed))


def equal_values(count: int = ELEMENTS) -> Tensor:
    return torch.full((count,), 0.3)


HIST_VALUES = {"normal": normal_values, "equal": equal_values}
HIST_BINS = (100, 2048, 100_000)
HIST_RANGE = (-4, 4)

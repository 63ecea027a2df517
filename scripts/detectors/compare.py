"""Holds the results of a run with cannery to those of one with compiled mmcv, and prints the gaps."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

# The two runs use different builds of torch, whose convolutions round differently.
LOSS_TOLERANCE = 1e-3  # relative
DETECTION_TOLERANCE = 1e-2  # in each column: pixels or metres, radians, score and label
METRIC_TOLERANCE = 1e-3


def differences(ours: dict[str, Any], theirs: dict[str, Any]) -> tuple[float, float, float]:
    """The largest in the losses, the detections and the metrics."""
    steps = zip(ours["losses"], theirs["losses"], strict=True)
    losses = [abs(a[name] - b[name]) / abs(b[name]) for a, b in steps for name in b]
    detections = [_distance(a, b) for a, b in zip(ours["detections"], theirs["detections"], strict=True)]
    metrics = [abs(ours["metrics"][name] - value) for name, value in theirs["metrics"].items()]
    return np.max(losses), np.max(detections), np.max(metrics)


def _distance(ours: list[list[float]], theirs: list[list[float]]) -> float:
    """From any detection to the nearest of the other run. Those of nearly one score may come in any order."""
    if len(ours) != len(theirs):
        return np.inf
    gaps = np.abs(np.array(ours)[:, None] - np.array(theirs)).max(axis=-1)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max())


def main(our_file: str, their_file: str) -> int:
    ours, theirs = (json.loads(Path(name).read_text()) for name in (our_file, their_file))
    tolerances = (LOSS_TOLERANCE, DETECTION_TOLERANCE, METRIC_TOLERANCE)
    failed = False
    for name, results in ours.items():
        found = differences(results, theirs[name])
        # Metrics that are all 0 would agree whatever the overlaps were.
        agrees = np.less_equal(found, tolerances).all() and max(results["metrics"].values()) > 0
        failed |= not agrees
        print(
            f"{name} {'agrees' if agrees else 'DISAGREES'}: losses within {found[0]:.1e},",
            f"{sum(map(len, results['detections']))} detections within {found[1]:.1e},",
            f"metrics within {found[2]:.1e}",
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""Trains, predicts and evaluates each detector with whatever mmcv is there. Writes the results as JSON."""

import argparse
import importlib
import json
import os
from pathlib import Path

DETECTORS = {"rtmdet_r": "aerial", "oriented_rcnn": "aerial", "point_pillars": "lidar"}

# Outside main, because spawned evaluation workers need it too.
if os.environ.get("CANNERY_COMPILED_MMCV"):
    importlib.import_module("detectors.compiled_mmcv").prepare()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", nargs="+", choices=DETECTORS, default=list(DETECTORS))
    args = parser.parse_args()
    results = {
        name: getattr(importlib.import_module(f"detectors.{DETECTORS[name]}"), name)(args.device)
        for name in args.only
    }
    args.output.write_text(json.dumps(results))


if __name__ == "__main__":
    main()

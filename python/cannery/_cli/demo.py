"""`cannery demo`: NMS, IoU, matching and a histogram, each on the CPU backend and on the simulator."""

import argparse
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

import cannery
from cannery._demo import picture, scene
from cannery._ops._boxes import BOX_FORMATS
from cannery._package import CANNERY

_ROW = "{:<14} {:<44} {:>12} {:>16} {:>11}"
_NMS_THRESHOLD, _HIT_THRESHOLD, _BINS = 0.1, 0.5, 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE.npy", help="detections, then true boxes; or a street")
    add("--scores", type=Path, metavar="FILE.npy", help="one score per detection, which turns NMS on")
    add("--box-format", choices=BOX_FORMATS, help="of both files; 7 columns mean xyzwhdr")
    add("--degrees", action="store_true", help="the files' angles are degrees")
    add("--counter-clockwise", action="store_true", help="as clockwise=False")
    add(
        "--soc",
        default="ascend910b",
        choices=CANNERY.specs["boxes_overlap"].chips,
        help="the chip to simulate",
    )
    add("--seed", type=int, default=0, help="of the generated street")
    add("--picture", type=Path, default=Path("cannery-demo.svg"), metavar="FILE.svg", help="to write")


def run(args: argparse.Namespace) -> int:
    detections, scores, truth = _read_scene(args)
    print(f"{len(detections)} detections, {len(truth)} true boxes. Simulating {args.soc}; a kernel's first")
    print("use compiles it. Cycles are modelled, not measured on an NPU.\n")
    print(_ROW.format("call", "result", "CPU, us", "modelled cycles", "difference"), flush=True)

    def step(call: Callable[..., Any], describe: Callable[[Any], str], *arguments: Any) -> Any:
        return _run_on_both(args.soc, call, arguments, describe)

    step(cannery.boxes_iou_bev, _describe_matrix, detections, truth, "xywhr")
    kept = detections
    if scores is not None:
        arguments = (detections, scores, _NMS_THRESHOLD, "xywhr")
        kept = kept[step(cannery.nms_rotated, lambda keep: f"{len(keep)} detections kept", *arguments)]
    iou = step(cannery.match_boxes, _describe_matches, kept, truth, "xywhr")[0]
    counts = step(cannery.histc, lambda counts: f"IoU in tenths: {counts.tolist()}", iou, _BINS, 0, 1)

    args.picture.write_text(picture.draw(truth, detections, kept, iou, counts), encoding="utf-8")
    print(f"\nPicture: {args.picture}")
    return 0


def _read_scene(args: argparse.Namespace) -> scene.Scene:
    if len(args.files) == 2:
        return scene.from_files(
            args.files, args.scores, args.box_format, not args.counter_clockwise, args.degrees
        )
    if args.files or args.scores or args.box_format or args.degrees or args.counter_clockwise:
        raise ValueError(f"needs two files, the detections and the true boxes; got {len(args.files)}")
    return scene.street(args.seed)


def _run_on_both(
    soc: str, call: Callable[..., Any], arguments: tuple[Any, ...], describe: Callable[[Any], str]
) -> Any:
    result = call(*arguments)
    seconds = min(timeit.repeat(lambda: call(*arguments), number=1, repeat=5))
    with cannery.simulate(soc) as simulation:
        simulated = call(*arguments)
    on_cpu, on_npu = (value[0] if isinstance(value, tuple) else value for value in (result, simulated))
    figures = (f"{seconds * 1e6:,.0f}", f"{simulation.cycles:,.0f}", _difference(on_cpu, on_npu))
    print(_ROW.format(call.__name__, describe(simulated), *figures), flush=True)
    return simulated


def _difference(first: torch.Tensor, second: torch.Tensor) -> str:
    if first.shape != second.shape:
        return "in length"
    gaps = (first - second).abs().masked_fill(first.isnan() & second.isnan(), 0)
    return f"{float(gaps.max()) if gaps.numel() else 0:.1g}"


def _describe_matrix(iou: torch.Tensor) -> str:
    return f"{int((iou > 0).sum()):,} of {iou.numel():,} pairs overlap"


def _describe_matches(matches: tuple[torch.Tensor, ...]) -> str:
    best = matches[2]
    return f"{int((best >= _HIT_THRESHOLD).sum())} of {len(best)} true boxes found at IoU {_HIT_THRESHOLD}"

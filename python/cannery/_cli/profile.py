"""`cannery profile`: modelled cycles by pipe and source line, for an operator, a script or any kernel."""

import argparse
import dataclasses
import runpy
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import cannery
from cannery._cli._build_options import add_build_options, defines_of
from cannery._npy import load_numbers
from cannery._package import all_operators, find_operator
from cannery._spec.spec import CHIPS, RandomTensor, Spec
from cannery.sim import CompileError, KernelError, Launch

_EXAMPLES = """examples:
  cannery profile hypot                                    the first sample of an operator's spec
  cannery profile boxes_overlap a=1000x7 b=1000x7:0:50     with other shapes, and values from 0 to 50
  cannery profile boxes_overlap a=a.npy b=b.npy mode=iof   with your own data and attributes
  cannery profile train_step.py                            every operator that a script calls
  cannery profile add.cpp x.npy y.npy 4096 tiling.bin      any kernel: files, sizes in bytes, or none
"""

_PARSERS: dict[str, Callable[[str], object]] = {
    "int": lambda text: int(np.int64(text)),
    "float": float,
    "choice": str,
    "bool": lambda text: {"true": True, "false": False}[text.lower()],
    "int_list": lambda text: [int(np.int64(item)) for item in text.split(",")],
    "float_list": lambda text: [float(item) for item in text.split(",")],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("target", help=f"a .py script, a .cpp kernel, or one of: {', '.join(all_operators())}")
    add("arguments", nargs="*", help="NAME=VALUE for an operator; those of the script or the kernel")
    add_build_options(parser, CHIPS[0], "%(default)s by default")
    add("--timeline", type=Path, metavar="FILE.json", help="write a trace of the longest launch for Perfetto")
    add("--threshold", type=float, default=2, metavar="PERCENT", help="hide cheaper lines (default: 2)")
    add("--scale", action="append", default=[], metavar="GROUP=FACTOR", help="on the model's constants")
    add = parser.add_argument_group("an operator").add_argument
    add("--sample", type=int, default=0, help="which sample of the spec to start from")
    add("--dtype", help="the type of the first input, such as float16")
    add = parser.add_argument_group("a kernel").add_argument
    add("--entry", help="the __global__ function (default: the only one, or that of the file's name)")
    add("--blocks", type=int, default=1, help="how many to launch (default: 1)")
    add("--tiling-key", type=int, default=0, help="for TILING_KEY_IS (default: 0)")


def run(args: argparse.Namespace) -> int:
    scale = {group: float(factor) for group, factor in _assignments(args.scale).items()}
    options = {"profile": True, "timeline": bool(args.timeline), "scale": scale, "progress": _Progress()}
    try:
        launches = _launch_kernel(args, options) if args.target.endswith(".cpp") else _simulate(args, options)
    except (CompileError, KernelError) as error:
        print(error, file=sys.stderr)
        return 1
    if not launches:
        raise ValueError(f"{args.target} launched no kernel")
    print("\n\n".join(launch.summary(args.threshold / 100) for launch in launches))
    if args.timeline:
        max(launches, key=lambda launch: launch.cycles).save_timeline(args.timeline)
        print(f"\nTimeline: {args.timeline} (open it at ui.perfetto.dev)")
    return 0


class _Progress:
    def __init__(self) -> None:
        self._last_shown = time.monotonic()

    def __call__(self, finished: int, blocks: int) -> None:
        if time.monotonic() - self._last_shown > 2:
            print(f"{finished} of {blocks} blocks simulated", file=sys.stderr)
            self._last_shown = time.monotonic()


def _assignments(words: list[str]) -> dict[str, str]:
    if wrong := [word for word in words if "=" not in word]:
        raise ValueError(f"expected NAME=VALUE, got {wrong[0]!r}")
    return dict(word.split("=", 1) for word in words)


def _launch_kernel(args: argparse.Namespace, options: dict[str, Any]) -> list[Launch]:
    def memory(word: str) -> Any:
        if word.endswith(".npy"):
            return load_numbers(word)
        return None if word == "none" else bytes(int(word)) if word.isdigit() else Path(word).read_bytes()

    kernel = cannery.sim.compile(
        args.target, args.entry, soc=args.soc, defines=defines_of(args), include_dirs=args.include
    )
    buffers = map(memory, args.arguments)
    return [kernel.launch(*buffers, blocks=args.blocks, tiling_key=args.tiling_key, **options)]


def _simulate(args: argparse.Namespace, options: dict[str, Any]) -> list[Launch]:
    with cannery.simulate(args.soc, **options) as simulation:
        if args.target.endswith(".py"):
            _run_script(args.target, args.arguments)
        else:
            _call_operator(_target_operator(args.target), args)
    return simulation.launches


def _target_operator(target: str) -> Spec:
    if all(target not in (spec.name, spec.full_name) for spec in all_operators().values()):
        raise ValueError(
            f"target must be a .py or .cpp file or one of {', '.join(all_operators())}, got {target!r}"
        )
    return find_operator(target)


def _run_script(path: str, arguments: list[str]) -> None:
    Path(path).resolve(strict=True)
    sys.argv = [path, *arguments]
    sys.path.insert(0, str(Path(path).parent))
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as leaving:
        if leaving.code:
            raise
    except (CompileError, KernelError):
        raise
    except Exception as error:
        # A fault in the user's own code needs its traceback.
        traceback.print_exc()
        raise ValueError(f"{path} raised {type(error).__name__}") from None


def _call_operator(spec: Spec, args: argparse.Namespace) -> None:
    # A kernel of the user's own is profiled without torch.
    import torch

    from cannery._runtime.samples import sample_arguments, torch_op

    rows = {row[spec.inputs[0].name]: row for row in reversed(spec.npu_rows)}
    if args.dtype not in (None, *rows):
        raise ValueError(f"--dtype must be one of {', '.join(rows)}, got {args.dtype!r}")
    if not 0 <= args.sample < len(spec.samples):
        raise ValueError(f"--sample must be 0 to {len(spec.samples) - 1}, got {args.sample}")
    row, sample = rows.get(args.dtype, spec.npu_rows[0]), dict(spec.samples[args.sample])
    for name, text in _assignments(args.arguments).items():
        if name not in sample:
            raise ValueError(f"{spec.name} takes {', '.join(sample)}, got {name!r}")
        if name not in (tensor.name for tensor in spec.inputs):
            sample[name] = _attribute(name, text, next(a.type for a in spec.attributes if a.name == name))
        elif text.endswith(".npy"):
            values = torch.from_numpy(load_numbers(text))
            # NumPy's default type is one that no chip has.
            is_cast = args.dtype or values.dtype == torch.float64
            sample[name] = values.to(getattr(torch, row[name])) if is_cast else values
        else:
            sample[name] = _random(text, sample[name])
    try:
        arguments = next(sample_arguments(dataclasses.replace(spec, samples=(sample,)), row))
    except (RuntimeError, TypeError) as error:
        raise ValueError(f"cannot make those tensors: {str(error).splitlines()[0]}") from None
    torch_op(spec)(*arguments)


def _attribute(name: str, text: str, kind: str) -> object:
    try:
        return _PARSERS[kind](text)
    except (KeyError, OverflowError, ValueError):
        raise ValueError(f"{name} must be of type {kind}, got {text!r}") from None


def _random(text: str, sample: RandomTensor | None) -> RandomTensor:
    shape, *bounds = text.split(":")
    if len(bounds) not in (0, 2) or not all(size.isdigit() for size in shape.split("x")):
        raise ValueError(f"a tensor is FILE.npy, a shape like 100x5, or 100x5:LOW:HIGH, got {text!r}")
    low, high = map(float, bounds) if bounds else (sample.low, sample.high) if sample else (0, 1)
    return RandomTensor(tuple(map(int, shape.split("x"))), low, high)

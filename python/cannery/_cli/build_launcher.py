"""`cannery build-launcher`: what the first call on an NPU would otherwise do."""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    # Compiling needs only torch_npu's files, so it also works where no driver lets it load.
    os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"
    from cannery._npu.launcher import build_launcher

    print(build_launcher())
    return 0

"""`cannery npu -- COMMAND...`"""

import argparse
import os
from pathlib import Path

from cannery._cann_versions import RELEASES
from cannery._npu.environment import virtual_environment
from cannery._runtime.children import become, checked_command
from cannery._spec.spec import CHIPS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--soc", choices=CHIPS, default=CHIPS[0], help="the chip (default: %(default)s)")
    parser.add_argument(
        "--cann",
        choices=RELEASES,
        default=list(RELEASES)[-1],
        help="behave like this version of CANN (default: %(default)s)",
    )
    parser.add_argument(
        "--torch-npu",
        type=Path,
        default=os.environ.get("CANNERY_TORCH_NPU_DIR") or None,
        metavar="DIR",
        help="the folder that holds torch_npu (default: $CANNERY_TORCH_NPU_DIR, else Python's path)",
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND...")


def run(args: argparse.Namespace) -> int:
    become(checked_command(args.command, "npu"), virtual_environment(args.soc, args.cann, args.torch_npu))

"""`cannery patch -- COMMAND...`"""

import argparse
import os

from cannery._patch.install import variables_for_children
from cannery._patch.libraries import LIBRARIES
from cannery._runtime.children import become, checked_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only",
        action="append",
        choices=LIBRARIES,
        help="patch this library; may be repeated (default: all)",
    )
    parser.add_argument("--verbose", action="store_true", help="name each call when cannery first serves it")
    parser.add_argument("--list", action="store_true", help="print the calls that are taken over, and stop")
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND...")


def run(args: argparse.Namespace) -> int:
    names = args.only or list(LIBRARIES)
    if args.list:
        print("\n".join(call for name in names for call in LIBRARIES[name].call_names))
        return 0
    become(checked_command(args.command, "patch"), os.environ | variables_for_children(names, args.verbose))

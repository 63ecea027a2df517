"""The options of the commands that compile other people's sources."""

import argparse
from pathlib import Path

from cannery._chips import CHIPS


def add_build_options(parser: argparse.ArgumentParser, soc: str | None, about_soc: str) -> None:
    parser.add_argument("--soc", choices=CHIPS, default=soc, help=f"the chip; {about_soc}")
    parser.add_argument("-D", "--define", action="append", default=[], metavar="NAME[=VALUE]", help="a macro")
    parser.add_argument(
        "-I", "--include", action="append", default=[], type=Path, metavar="FOLDER", help="more headers"
    )


def defines_of(args: argparse.Namespace) -> dict[str, object]:
    return {
        name: value if equals else None
        for name, equals, value in (text.partition("=") for text in args.define)
    }

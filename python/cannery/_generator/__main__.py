"""Run by CMake at configure time: python -m cannery._generator NAME ROOT OUTPUT_DIR."""

import argparse
import sys
from pathlib import Path

from cannery._generator.render import render
from cannery._package import source_package_named
from cannery._spec.table import SpecError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cannery._generator")
    parser.add_argument("name", help="the package's name")
    parser.add_argument("root", type=Path, help="the folder that holds its op_host")
    parser.add_argument("output_dir", type=Path)
    args = parser.parse_args()
    try:
        render(source_package_named(args.name, args.root), args.output_dir)
    except (OSError, SpecError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

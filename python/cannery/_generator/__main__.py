"""Run by CMake at configure time: python -m cannery._generator SPEC_DIR OUTPUT_DIR."""

import argparse
import sys
from pathlib import Path

from cannery._generator.render import render
from cannery._spec.reader import SpecError, read_specs


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cannery._generator")
    parser.add_argument("spec_dir", type=Path)
    parser.add_argument("output_dir", type=Path)
    args = parser.parse_args()
    try:
        render(read_specs(args.spec_dir), args.output_dir)
    except SpecError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

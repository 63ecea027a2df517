"""Run by CMake at configure time: python -m cannery._opgen SPEC_DIR OUTPUT_DIR."""

import argparse
import sys
from pathlib import Path

from cannery._opgen.reader import SpecError, read_specs
from cannery._opgen.render import render


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cannery._opgen")
    parser.add_argument("spec_dir", type=Path)
    parser.add_argument("output_dir", type=Path)
    args = parser.parse_args()
    try:
        render(read_specs(args.spec_dir), args.output_dir)
    except SpecError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

"""The `cannery` command. Each subcommand is a module here with `add_arguments` and `run`."""

import argparse
import importlib
import sys
from collections.abc import Sequence

import cannery
from cannery._package import CANNERY

_COMMANDS = {
    "demo": "run the detection calls on the simulator and the CPU, and draw the result",
    "profile": "model one kernel's cycles by pipe and source line",
    "check": "compile every kernel and host file of a project, and say which are fine",
    "run": "build and run a single-file AscendC program on the simulator",
    "npu": "run a command with the real torch_npu on the virtual NPU",
    "patch": "run a command with cannery in place of mmcv's, OpenPCDet's and mx_driving's calls",
    "selftest": "check every operator on an NPU against the CPU backend",
    "build-launcher": "compile the launcher against the installed torch_npu",
    "new-package": "write a folder with an operator package of your own",
    "new-op": "write the files of a new operator into the package around this folder",
    "build-cann": "compile the package in this folder with the CANN toolkit, and build its wheel",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if list(argv) == ["--cmake-module"]:
        print(CANNERY.toolkit / "framework" / "package.cmake")
        return 0
    parser = argparse.ArgumentParser(prog="cannery", description=cannery.__doc__)
    parser.add_argument("--version", action="version", version=f"cannery {cannery.__version__}")
    parser.add_argument(
        "--cmake-module", action="store_true", help="print the file that a package's CMakeLists.txt includes"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported: some must start without torch.
        if name in argv[:1]:
            module = importlib.import_module(f"cannery._cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            if name == "run" and "--" in argv:
                split = argv.index("--")
                args = command.parse_args(argv[1:split])
                args.arguments = argv[split + 1 :]
                return _run(name, args)
            # Options may stand between a command's other words, unless those are another program's.
            if name not in ("npu", "patch") and "--" not in argv:
                return _run(name, command.parse_intermixed_args(argv[1:]))
    args = parser.parse_args(argv)
    return _run(argv[0], args)


def _run(name: str, args: argparse.Namespace) -> int:
    try:
        return int(args.run(args))
    except (MemoryError, OSError, TypeError, ValueError) as error:
        print(f"cannery {name}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130

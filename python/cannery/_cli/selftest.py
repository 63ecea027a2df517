"""`cannery selftest`: one Markdown report on how every operator fares on this machine's NPU."""

import argparse
import math

from cannery._npu import selftest
from cannery._npu.worker import Worker, WorkerError
from cannery._package import all_operators, find_operator, installed_package
from cannery._runtime.opp_path import expose_package
from cannery._spec.spec import Spec, TypeRow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "operators",
        nargs="*",
        metavar="OPERATOR",
        help="an operator, or a package for all of its operators (default: all that are installed)",
    )
    parser.add_argument("--device", type=int, default=0, help="the NPU's index (default: %(default)s)")
    parser.add_argument(
        "--timeout", type=float, default=300, metavar="SECONDS", help="for each row (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> int:
    specs = _chosen_specs(args.operators)
    if not 0 < args.timeout < math.inf:
        raise ValueError(f"--timeout must be a positive number of seconds, got {args.timeout}")
    packages = list(dict.fromkeys(spec.package for spec in specs))
    for package in packages:  # Workers inherit the path, so CANN finds each package whichever runs first.
        expose_package(installed_package(package))
    with Worker() as worker:
        try:
            machine = worker.call(selftest.describe_machine, args.device, packages)
        except WorkerError as error:
            raise OSError(
                f"cannot use npu:{args.device}: {error}\n"
                "Without hardware, try `cannery npu -- cannery selftest`."
            ) from None
        print("# cannery selftest\n")
        print(*(f"- {key}: {value}" for key, value in machine.items()), sep="\n")
        failures = _print_table(worker, specs, args, machine["soc"])
    for title, reason in failures.items():
        print(f"\n## {title}\n\n```\n{reason}\n```")
    print(f"\nResult: {f'{len(failures)} FAILED' if failures else 'all passed'}")
    return 1 if failures else 0


def _chosen_specs(names: list[str]) -> list[Spec]:
    everything = list(all_operators().values())
    chosen = []
    for name in names:
        chosen += [spec for spec in everything if spec.package == name] or [find_operator(name)]
    return chosen or everything


def _print_table(worker: Worker, specs: list[Spec], args: argparse.Namespace, soc: str) -> dict[str, str]:
    """Prints each row as it is known, and returns the reasons for those that failed."""
    print("\n| Operator | Types | Result | Largest difference | NPU us | CPU us |\n|---|---|---|---|---|---|")
    failures = {}
    for spec in specs:
        name = spec.full_name.removeprefix("cannery.")
        if soc not in spec.chips:
            print(f"| {name} | | no kernel for {soc} | | | |")
            continue
        for row in spec.rows_on(soc):
            types = _type_label(spec, row)
            try:
                result = worker.call(selftest.check, spec.full_name, row, args.device, timeout=args.timeout)
                cells = f"ok | {result.difference:.1e} | {result.npu_us:.1f} | {result.cpu_us:.1f}"
            except WorkerError as error:
                cells = "FAILED | | |"
                failures[f"{name} ({types})"] = str(error)
            print(f"| {name} | {types} | {cells} |", flush=True)
    return failures


def _type_label(spec: Spec, row: TypeRow) -> str:
    """The first input's type, then those of the other type variables that offer a choice."""
    open_variables = {
        spec.inputs[0].type,
        *(name for name, types in spec.types.items() if len(types.npu) > 1),
    }
    by_variable = {tensor.type: row[tensor.name] for tensor in spec.inputs if tensor.type in open_variables}
    return ", ".join(by_variable.values())

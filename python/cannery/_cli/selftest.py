"""`cannery selftest`: one Markdown report on how every operator fares on this machine's NPU."""

import argparse
import math

from cannery._npu import selftest
from cannery._npu.worker import Worker, WorkerError
from cannery._runtime.specs import specs
from cannery._spec.spec import Spec, TypeRow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operators", nargs="*", metavar="OPERATOR", help="default: all")
    parser.add_argument("--device", type=int, default=0, help="the NPU's index (default: %(default)s)")
    parser.add_argument(
        "--timeout", type=float, default=300, metavar="SECONDS", help="for each row (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> int:
    for name in args.operators:
        if name not in specs():
            raise ValueError(f"there is no operator {name!r}; choose from {', '.join(specs())}")
    if not 0 < args.timeout < math.inf:
        raise ValueError(f"--timeout must be a positive number of seconds, got {args.timeout}")
    with Worker() as worker:
        try:
            machine = worker.call(selftest.describe_machine, args.device)
        except WorkerError as error:
            raise OSError(
                f"cannot use npu:{args.device}: {error}\n"
                "Without hardware, try `cannery npu -- cannery selftest`."
            ) from None
        print("# cannery selftest\n")
        print(*(f"- {key}: {value}" for key, value in machine.items()), sep="\n")
        failures = _print_table(worker, args, machine["soc"])
    for title, reason in failures.items():
        print(f"\n## {title}\n\n```\n{reason}\n```")
    print(f"\nResult: {f'{len(failures)} FAILED' if failures else 'all passed'}")
    return 1 if failures else 0


def _print_table(worker: Worker, args: argparse.Namespace, soc: str) -> dict[str, str]:
    """Prints each row as it is known, and returns the reasons for those that failed."""
    print("\n| Operator | Types | Result | Largest difference | NPU us | CPU us |\n|---|---|---|---|---|---|")
    failures = {}
    for spec in (specs()[name] for name in args.operators or specs()):
        if soc not in spec.chips:
            print(f"| {spec.name} | | no kernel for {soc} | | | |")
            continue
        for row in spec.rows_on(soc):
            types = _type_label(spec, row)
            try:
                result = worker.call(selftest.check, spec.name, row, args.device, timeout=args.timeout)
                cells = f"ok | {result.difference:.1e} | {result.npu_us:.1f} | {result.cpu_us:.1f}"
            except WorkerError as error:
                cells = "FAILED | | |"
                failures[f"{spec.name} ({types})"] = str(error)
            print(f"| {spec.name} | {types} | {cells} |", flush=True)
    return failures


def _type_label(spec: Spec, row: TypeRow) -> str:
    """The first input's type, then those of the other type variables that offer a choice."""
    open_variables = {
        spec.inputs[0].type,
        *(name for name, types in spec.types.items() if len(types.npu) > 1),
    }
    by_variable = {tensor.type: row[tensor.name] for tensor in spec.inputs if tensor.type in open_variables}
    return ", ".join(by_variable.values())

"""Which element types an operator takes on a backend, and what it then returns."""

from collections.abc import Sequence

import torch

from cannery._spec.spec import Spec, TypeRow


def type_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def match_row(spec: Spec, rows: list[TypeRow], dtypes: Sequence[torch.dtype | None], where: str) -> TypeRow:
    """The row that the inputs' types pick; None stands for an absent input."""
    settled = ""
    for tensor, dtype in zip(spec.inputs, dtypes, strict=True):
        if dtype is None:
            continue
        name, allowed = type_name(dtype), dict.fromkeys(row[tensor.name] for row in rows)
        if name not in allowed:
            raise TypeError(
                f"{spec.name}: {tensor.name} must be {' or '.join(allowed)} on {where}{settled}, got {name}"
            )
        if len(allowed) > 1:
            settled += f"{' and' if settled else ' when'} {tensor.name} is {name}"
        rows = [row for row in rows if row[tensor.name] == name]
    return rows[0]


def row_on_chip(spec: Spec, soc: str, dtypes: Sequence[torch.dtype | None]) -> TypeRow:
    if soc not in spec.chips:
        raise ValueError(f"{spec.name} has no kernel for {soc}; it runs on {', '.join(spec.chips)}")
    return match_row(spec, spec.rows_on(soc), dtypes, soc)


def output_types(spec: Spec, row: TypeRow) -> tuple[torch.dtype, ...]:
    return tuple(getattr(torch, row[output.name]) for output in spec.outputs)

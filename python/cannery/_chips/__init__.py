"""The chips of framework/chips.toml, which also explains each fact."""

from pathlib import Path
from typing import NamedTuple

import tomli


class Chip(NamedTuple):
    soc: str
    part: str
    part_prefix: str
    architecture: int
    core_version: int
    cores: int
    megahertz: int
    tick_megahertz: int
    ub_bytes: int
    scratch_address: int
    reported_ub_bytes: int
    l2_bytes: int
    system_workspace_bytes: int
    gigabytes_per_second: int
    missing_types: list[str]


# In a checkout this file is a link to the one in framework/. A wheel holds a copy.
_TABLE = tomli.loads(Path(__file__).with_name("chips.toml").read_text(encoding="utf-8"))

_OTHER_PARTS = {soc: facts.pop("other_parts", {}) for soc, facts in _TABLE.items()}

CHIPS = {soc: Chip(soc, **facts) for soc, facts in _TABLE.items()}
# Every part that the cycle model knows. The one that represents its family comes first.
PARTS = {
    part: chip._replace(part=part, **differences)
    for soc, chip in CHIPS.items()
    for part, differences in {chip.part: {}, **_OTHER_PARTS[soc]}.items()
}


def cores_of_part(part: str | None) -> int:
    """0, which tiling takes for all of the family's, if the model knows no such part."""
    return PARTS[part].cores if part in PARTS else 0


def chip_of_part(part: str) -> Chip:
    """The family of a device, by the name that the driver gives it."""
    for chip in CHIPS.values():
        if part.startswith(chip.part_prefix):
            return chip
    known = ", ".join(CHIPS)
    raise ValueError(f"cannery has no kernels for {part}; it runs on {known}")

"""Prints the chips as initialisers of CannerySimChip. CMake runs this."""

import json

from cannery._chips import PARTS

for chip in PARTS.values():
    facts = {name: value for name, value in chip._asdict().items() if name != "missing_types"}
    print("{" + ", ".join(f".{name} = {json.dumps(value)}" for name, value in facts.items()) + "},")

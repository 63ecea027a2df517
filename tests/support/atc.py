"""A package's generated ONNX parsers, behind the stand-in for ATC in tests/cann/atc."""

import json
import subprocess

import numpy as np
import onnx

from cannery._generator.render import render
from support.checkout import ROOT

_STAND_IN = ROOT / "tests" / "cann" / "atc"


class ParserError(Exception):
    pass


class Atc:
    def __init__(self, package, folder):
        render(package, folder)
        self._program = folder / "parse_node"
        parsers = [flag for source in folder.glob("onnx/*.cpp") for flag in ("-include", source)]
        flags = ["-std=c++11", "-Wall", "-Wextra", "-Wshadow", "-Werror", f"-I{_STAND_IN}", f"-I{ROOT}"]
        subprocess.run(
            ["g++", *flags, *parsers, _STAND_IN / "parse_node.cpp", "-o", self._program], check=True
        )

    def parse(self, node):
        """The attributes that the node's parser sets, as {name: (type, items)}."""
        command = [self._program, f"{node.domain}::1::{node.op_type}", _as_atc_json(node.attribute)]
        parsed = subprocess.run(command, capture_output=True, text=True)
        if parsed.returncode:
            raise ParserError(parsed.stderr)
        op_type, *lines = parsed.stdout.splitlines()
        assert op_type == node.op_type
        readers = {"int": int, "bool": "True".__eq__, "float": float.fromhex, "choice": str}
        return {
            name: (kind, [readers[kind.removesuffix("_list")](item) for item in items])
            for name, kind, *items in map(str.split, lines)
        }


def make_node(spec, **attributes):
    return onnx.helper.make_node(spec.op_type, [], [], domain=spec.package, **attributes)


def as_cann_attributes(spec, values):
    """What `Atc.parse` must give for these values. CANN's floats have 32 bits."""

    def items(attribute):
        value, kind = values[attribute.name], attribute.spelling
        convert = np.float32 if kind.python is float else kind.python
        return [convert(item) for item in (value if kind.is_list else [value])]

    return {attribute.name: (attribute.type, items(attribute)) for attribute in spec.attributes}


def _as_atc_json(attributes):
    """Keys sorted, and empty fields left out, as ge's parser/parser/common/convert/pb2json.cc leaves them."""
    fields = [
        {
            "floats": list(a.floats),
            "i": a.i,
            "ints": list(a.ints),
            "name": a.name,
            "s": a.s.decode(),
            "strings": [text.decode() for text in a.strings],
            "type": a.type,
        }
        for a in attributes
    ]
    described = [{key: value for key, value in attribute.items() if value} for attribute in fields]
    return json.dumps({"attribute": described}, indent=2) if described else ""

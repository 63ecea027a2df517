"""Runs the kernels of the mx-driving wheel, unmodified, so that the tests need no checkout."""

import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import cannery
from benchmarks.foreign import launch
from cannery._paths import cache_dir

MX_DRIVING = "mx-driving==26.2.0.post2"
_SOURCES_IN_WHEEL = "mx_driving/packages/vendors/customize/op_impl/ai_core/tbe/customize_impl/dynamic/"
# Any of the release's wheels holds the sources, so ask for one that exists whatever Python runs this.
_WHEEL_TAGS = ("--only-binary=:all:", "--python-version=3.11", "--platform=manylinux2014_x86_64")
_C_TYPES = {"I": "uint32_t", "i": "int32_t", "Q": "uint64_t", "q": "int64_t", "f": "float", "?": "bool"}

# A tiling struct: field -> (its code in the struct module, its value).
Tiling = Mapping[str, tuple[str, Any]]


def unsigned(**fields: int) -> dict[str, tuple[str, Any]]:
    return {name: ("I", value) for name, value in fields.items()}


@cache
def mx_driving_sources() -> Path:
    """The wheel's kernel sources, downloaded into the cache on first use."""
    folder = cache_dir() / MX_DRIVING.replace("==", "-")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *_WHEEL_TAGS]
            subprocess.run([*download, "--dest", scratch, MX_DRIVING], check=True, stdout=sys.stderr)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(scratch, [n for n in wheel.namelist() if n.startswith(_SOURCES_IN_WHEEL)])
            if not folder.exists():
                Path(scratch, _SOURCES_IN_WHEEL).rename(folder)
    return folder


def launch_vendor(
    name: str, tiling_type: str, tiling: Tiling, *buffers: Any, types: Mapping[str, str] = {}, **options: Any
) -> "cannery.sim.Launch":
    """The mx-driving kernel `name` on its `buffers`. Broken rules are collected, not raised.

    The wheel lacks the tiling structs, which CANN generates, so `tiling` also declares one.
    """
    fields = "".join(f"{_C_TYPES[code]} {field};" for field, (code, _) in tiling.items())
    defines = {f"DTYPE_{tensor.upper()}": element for tensor, element in types.items()}
    kernel = _compile(
        name, f"struct {tiling_type} {{{fields}}};REGISTER_TILING_DEFAULT({tiling_type});", **defines
    )
    codes, values = zip(*tiling.values(), strict=True)
    return launch(kernel, *buffers, struct.pack(f"{''.join(codes)}0Q", *values), collect=True, **options)


@cache
def _compile(name: str, declarations: str, **defines: str) -> "cannery.sim.Kernel":
    defines |= {"DECLARATIONS": declarations, "SOURCE": f'"{name}.cpp"'}
    wrapper = Path(__file__).with_name("wheel_kernel.cpp")
    return cannery.sim.compile(wrapper, name, defines=defines, include_dirs=[mx_driving_sources()])

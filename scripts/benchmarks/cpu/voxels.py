"""Voxelisation, beside mmcv where it is installed."""

import importlib
import importlib.util
from collections.abc import Callable
from functools import partial

import cannery
from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.voxel_errors import voxel_error
from reference.voxel_oracle import CLOUDS, Cloud, pillars


def ours(cloud: Cloud, name: str = "cannery") -> Contender:
    return Contender(name, partial(cannery.voxelize, *cloud), voxel_error(cloud), len(cloud.points))


def beside_mmcv(make_cloud: Callable[[], Cloud]) -> Comparison | None:
    if importlib.util.find_spec("mmcv") is None:
        return None
    cloud = make_cloud()
    own = ours(cloud)
    peer = Contender(
        "mmcv", partial(importlib.import_module("mmcv.ops").voxelization, *cloud), own.error, own.units
    )
    return Comparison(own, [peer], "point", 0, 3)


ROWS = {
    **{f"voxelize {name}": partial(beside_mmcv, cloud) for name, cloud in CLOUDS.items()},
    "voxelize pillars, tenfold": lambda: Comparison(
        ours(pillars(10)), [ours(pillars(), "a tenth of it")], "point", 0, 1 / 2
    ),
}

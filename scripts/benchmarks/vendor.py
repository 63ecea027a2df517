"""The vendor's operators, run from checkouts of their repositories with their own tiling code.

CANNERY_VENDOR names a folder that holds Ascend/DrivingSDK, hicann/ops-math and hicann/ops-nn under those last
names. What needs one that is absent is left out.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cannery import sim
from cannery._runtime import simulate


class Operator(NamedTuple):
    repository: str
    folder: str  # the one with its op_host and op_kernel
    op_type: str

    def path(self) -> Path | None:
        root = os.environ.get("CANNERY_VENDOR")
        return (
            Path(root, self.repository, self.folder)
            if root and Path(root, self.repository).is_dir()
            else None
        )

    def launch(self, soc: str, *inputs: Any, **options: Any) -> sim.Launch:
        """Takes the options of `Project.launch`. Broken rules are collected, since most kernels have some."""
        launch = _project(self.path(), soc).launch(self.op_type, *inputs, collect=True, **options)
        if not launch.completed:
            raise sim.KernelError(launch.findings[-1])
        return launch

    def __call__(self, *inputs: Any, outputs: list[Any] | None = None, **attributes: Any) -> list[Any]:
        """Its outputs. It is one of the launches of the enclosing `cannery.simulate`, with its options."""
        run = simulate.state.run
        assert run is not None, "call this inside cannery.simulate"
        options = run._launch_options | {"outputs": outputs, "attributes": attributes}
        run.launches.append(self.launch(run.soc, *inputs, **options))
        return run.launches[-1].outputs


def driving_sdk(folder: str, op_type: str) -> Operator:
    return Operator("DrivingSDK", f"kernels/{folder}", op_type)


@cache
def _project(folder: Path, soc: str) -> sim.Project:
    return sim.load(folder, soc=soc)

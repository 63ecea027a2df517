"""The cycle model against the vendor's measurements."""

import math
import re
import statistics
from pathlib import Path

import pytest

from benchmarks import calibration, calibration_tasks

MANUAL = (Path(__file__).parents[3] / "docs" / "cycle-model.md").read_text()

# docs/cycle-model.md explains these.
KNOWN_MISSES = {
    "48 cores, tile 4096": {"MTE3"},
    "tile 16384": {"MTE2", "MTE3"},
    "double buffer": {"MTE3"},
    "loads bypass L2": {"S", "MTE3"},
    "tile 16256, banks staggered": {"MTE3"},
}


@pytest.mark.parametrize("title", calibration.EXPERIMENTS)
def test_the_model_is_within_its_limits_but_for_the_known_misses(title):
    measured = calibration.EXPERIMENTS[title].microseconds
    model = calibration.modelled(title)
    misses = {name for name in measured if calibration.is_miss(name, model[name], measured[name])}
    assert misses <= KNOWN_MISSES.get(title, set()), (model, measured)


def test_the_manual_shows_the_present_table():
    def errors(row):
        return [int(percent) for percent in re.findall(r"([+-]\d+)%", row)]

    # Scalar code is counted in g++'s instructions, which differ a little between its versions.
    for row in list(calibration.table())[2:]:
        title = row.split("|")[1]
        (shown,) = (line for line in MANUAL.splitlines() if line.startswith(f"|{title}|"))
        assert errors(row) == pytest.approx(errors(shown), abs=8), title


@pytest.mark.skipif(not calibration_tasks.TIMES.exists(), reason="the measured times are absent")
def test_whole_tasks_take_about_their_measured_time():
    """All of them with a checkout of ops-nn, and otherwise the small ones that need none."""
    tasks = list(calibration_tasks.read_tasks())
    if not all(map(calibration_tasks.can_run, tasks)):
        small = (task for task in tasks if max(map(math.prod, task.shapes)) <= 2**20)
        tasks = list(filter(calibration_tasks.can_run, small))
    errors = [abs(calibration_tasks.model(task).error()) for task in tasks]
    assert statistics.median(errors) <= 0.15
    assert statistics.mean(error <= calibration_tasks.TASK_LIMIT for error in errors) >= 0.8

"""The cycle model against the vendor's measurements."""

from pathlib import Path

import pytest

from benchmarks import calibration

ROOT = Path(__file__).parents[3]

# The scalar time of these is mostly start-up, which the model takes as a constant; see docs/cycle-model.md.
KNOWN_MISSES = {
    title: ["S"] for title in ("48 cores, tile 4096", "tile 16384", "double buffer", "loads bypass L2")
}


@pytest.mark.parametrize("title", calibration.EXPERIMENTS)
def test_the_model_is_within_its_limits_but_for_the_known_misses(title):
    measured = calibration.EXPERIMENTS[title].microseconds
    model = calibration.modelled(title)
    misses = [name for name in measured if calibration.is_miss(name, model[name], measured[name])]
    assert misses == KNOWN_MISSES.get(title, []), (model, measured)


def test_the_manual_shows_the_present_table():
    assert "\n".join(calibration.table()) in (ROOT / "docs" / "cycle-model.md").read_text()

"""The oracle of the box tests, held against two other sources."""

import numpy as np
import pytest
import shapely
import torch
from shapely import affinity

from reference.box_families import REPORTED_CASES, family_pairs
from reference.box_oracle import exact_overlap


def polygon(x, y, length, width, angle):
    upright = shapely.box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)
    return affinity.rotate(upright, angle, origin=(x, y), use_radians=True)


@pytest.mark.parametrize("family", ["jittered", "crossing", "nested", "many_turns"])
def test_oracle_agrees_with_shapely(family):
    a, b = family_pairs(family, 50)
    areas = [(polygon(*p) & polygon(*q)).area for p, q in zip(a.tolist(), b.tolist(), strict=True)]
    np.testing.assert_allclose(exact_overlap(a, b, "xywhr", aligned=True), areas, rtol=0, atol=1e-11)


def test_oracle_gives_the_answers_of_the_reported_cases():
    a, b = (torch.tensor([case[key] for case in REPORTED_CASES]) for key in "ab")
    iou = exact_overlap(a, b, "xywhr", mode="iou", aligned=True)
    np.testing.assert_allclose(iou, [case["iou"] for case in REPORTED_CASES], rtol=0, atol=1e-12)

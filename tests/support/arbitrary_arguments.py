"""Seeded arguments for the public calls: valid ones with wild values and layouts, and ones with a mistake."""

import math
import os
import random

import numpy as np
import torch

from cannery.testing._arbitrary import ODD_VALUES, scattered, spoiled

# CANNERY_TEST_ROUNDS=100 makes a campaign of the tests, with a hundred times as many calls.
ROUNDS = int(os.environ.get("CANNERY_TEST_ROUNDS", "1"))
COLUMNS = {"xyxy": 4, "xywhr": 5, "cxcywhr": 5, "xyxyr": 5, "xyzwhdr": 7, "xyzxyzr": 7, "xyxyxyxy": 8}

_SIZES = (0, 1, 1, 2, 3, 7, 8, 9, 31, 64, 65, 130, 257)
_BATCHES = ((), (), (), (1,), (3,), (2, 2), (0,), (2, 1, 1, 1, 1, 1, 2))
_SPECIAL = (math.nan, math.inf, -math.inf, 0, -0.0, -1, 1e-45, 1e-38, 1e-20, 1e19, 2e19, 3e38, -3e38, 2**31)
NPU_TYPES = (torch.float16, torch.bfloat16, torch.uint8, torch.int16, torch.int32, torch.int64)
CPU_TYPES = (*NPU_TYPES, torch.float64, torch.float64)
_RARE_TYPES = (torch.uint16, torch.uint64, torch.float8_e4m3fn)
_NOT_TENSORS = (None, "iou", 1.5, 3, [], [[1.0] * 5], np.ones((2, 5)), np.array(["a"]), {})
_ODD_OPTIONS = (
    *ODD_VALUES[int],
    *ODD_VALUES[float],
    2**70,
    -(10**400),
    True,
    None,
    "",
    "giou",
    "xyxy",
    [2],
    1j,
)


class Draw:
    """The arguments of one call. Three in four tensors are float32, and the others of one of `types`."""

    def __init__(self, seed, types):
        self.chance = random.Random(seed)
        self.generator = torch.Generator().manual_seed(self.chance.getrandbits(32))
        self._types = types
        self.m, self.n = self.chance.choices(_SIZES, k=2)
        self.batch = self.pick(*_BATCHES)
        self.reach = self.pick(3, 20, 200)  # From a heap of boxes to a sparse scene.

    def pick(self, *choices):
        return self.chance.choice(choices)

    def flag(self):
        return self.pick(False, True)

    def uniform(self, *shape):
        return torch.rand(shape, generator=self.generator)

    def broadcasting_batch(self):
        """Leading sizes that broadcast to `batch`."""
        return self.pick(self.batch, self.batch, self.batch[1:], tuple(self.pick(1, n) for n in self.batch))

    def boxes(self, box_format, *leading):
        centre, angle = self.reach * self.uniform(*leading, 3), 8 * self.uniform(*leading, 1) - 4
        sides = 0.5 + 4 * self.uniform(*leading, 3)
        if box_format == "xyxyxyxy":
            corners = 4 * self.uniform(*leading, 4, 2) + self.pick(0, 4) * torch.tensor(
                [[0, 0], [1, 0], [1, 1], [0, 1]]
            )
            return self.wild((corners + centre[..., None, :2]).flatten(-2))
        axes = 3 if "z" in box_format else 2
        second = sides if "wh" in box_format else centre + sides
        columns = torch.cat([centre[..., :axes], second[..., :axes], angle], dim=-1)
        return self.wild(columns[..., : COLUMNS[box_format]])

    def points(self, *shape):
        return self.wild(self.reach * self.uniform(*shape))

    def scores(self, *shape):
        return self.wild(self.uniform(*shape))

    def labels(self, *shape):
        labels = (3 * self.uniform(*shape)).to(self.pick(torch.int64, torch.int32, torch.uint8))
        return scattered(spoiled(labels, self.pick(0, 0.3), self.generator), self.chance)

    def features(self, images):
        shape = (images, self.pick(0, 1, 3, 8, 9, 70), *self.chance.choices((0, 1, 2, 7, 7, 20, 20), k=2))
        return self.wild(self.uniform(*shape), [dtype for dtype in self._types if dtype.is_floating_point])

    def rois(self, images):
        scale = torch.tensor([images + 1, 24, 24, 12, 12, 8])
        return self.wild(self.uniform(min(self.m, 33), 6) * scale - torch.tensor([0.5, 2, 2, 1, 1, 4]))

    def grid(self):
        """The size of a voxel, and the range of the points."""
        low, high = self.pick(0, -self.reach, 1), self.pick(self.reach, self.reach + 0.3)
        return [self.pick(0.001, 0.16, 1, 2) for _ in range(3)], [low] * 3 + [high] * 3

    def threshold(self):
        return self.pick(0, 0.1, 0.5, 1)

    def wild(self, tensor, types=None):
        """The tensor with wild values, in some type and layout."""
        kind = self.chance.randrange(8)
        if kind == 0:  # Many ties, repeated boxes and sides of 0.
            tensor = (tensor / 2).round()
        elif kind == 1:
            tensor = tensor * self.pick(1e-42, 1e-30, 1e-19, 1e-9, 1e9, 1e18, 1e36, -1)
        elif kind in (2, 3):
            special = torch.tensor(_SPECIAL)[(len(_SPECIAL) * self.uniform(*tensor.shape)).long()]
            tensor = torch.where(self.uniform(*tensor.shape) < self.pick(0.02, 0.3), special, tensor)
        if self.chance.random() < 0.25:
            tensor = tensor.to(self.pick(*(types or self._types)))
        if kind in (4, 5):
            tensor = spoiled(tensor, self.pick(0.02, 0.3, 1), self.generator)
        return scattered(tensor, self.chance)

    def mistaken(self, value):
        """What someone might pass in place of a valid argument. It may happen to be valid too."""
        if isinstance(value, list | tuple) and value and self.flag():
            return [self.pick(item, item, self.mistaken(item)) for item in value][: self.pick(1, 9, 9)]
        if not isinstance(value, torch.Tensor):
            return self.pick(*_ODD_OPTIONS)
        kind = self.chance.randrange(4)
        if kind == 0:
            return self.pick(*_NOT_TENSORS)
        if kind == 1:
            types = (
                torch.bool,
                torch.complex64,
                torch.float32,
                torch.int8,
                *(_RARE_TYPES if self._types is CPU_TYPES else ()),
            )
            return (3 * self.uniform(*value.shape)).to(self.pick(*types))
        shape = list(value.shape) or [1]
        if kind == 2:
            shape[self.chance.randrange(len(shape))] = self.pick(0, 1, 2, 3, 6, 9)
        else:
            shape = self.pick([], shape[1:], shape[:-1], [1, *shape], [*shape, 1], [0])
        return (3 * self.uniform(*shape)).to(value.dtype)

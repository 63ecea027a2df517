"""How both tables check a histogram."""

from collections.abc import Callable
from typing import Any

import numpy as np
from torch import Tensor

from reference.histc_oracle import torch_counts
from reference.workloads import HIST_RANGE


def count_error(x: Tensor, bins: int) -> Callable[[Any], float]:
    """The most that a count differs from torch.histc's, which is exact for 2^24 values at a time."""
    exact = sum(torch_counts(part, bins, *HIST_RANGE).numpy() for part in x.split(2**24))
    return lambda counts: np.abs(np.asarray(counts, dtype=np.int64) - exact).max()

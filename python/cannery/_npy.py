"""Reads the arrays that commands are given."""

from pathlib import Path
from tokenize import TokenError

import numpy as np


def load_numbers(path: str | Path) -> np.ndarray:
    """Contiguous, and in this machine's byte order."""
    try:
        with open(path, "rb") as file:
            array = np.lib.format.read_array(file)
    except (MemoryError, SyntaxError, TokenError, TypeError, ValueError) as error:
        raise ValueError(f"{path} must be a .npy file of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{path} must be a .npy file of numbers, got elements of type {array.dtype}")
    return array.astype(array.dtype.newbyteorder("="), order="C", copy=False)

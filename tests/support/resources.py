"""The threads and the memory that a call uses."""

import contextlib
import re
from pathlib import Path

import torch


@contextlib.contextmanager
def using_threads(count):
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _peak_mebibytes():
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[1]) / 1024


def with_peak_growth(call):
    """The result of `call`, and by how many MiB it grew the process at most."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak to the present size.
    before = _peak_mebibytes()
    result = call()
    return result, _peak_mebibytes() - before

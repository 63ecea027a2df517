"""Where the build's products and the run-time cache lie."""

import os
from pathlib import Path

BUILT = Path(__file__).parent / "_built"


def cache_dir() -> Path:
    """The folder for whatever is compiled on first use."""
    if chosen := os.environ.get("CANNERY_CACHE_DIR"):
        return Path(chosen).absolute()
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cannery"
    except RuntimeError:
        raise FileNotFoundError("there is no home folder to keep a cache in: set CANNERY_CACHE_DIR") from None

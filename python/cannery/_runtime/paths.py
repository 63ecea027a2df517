"""Where the build's products and the run-time cache lie."""

import os
from pathlib import Path

BUILT = Path(__file__).parents[1] / "_built"


def cache_dir() -> Path:
    """The folder for whatever is compiled on first use."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("CANNERY_CACHE_DIR") or user_cache / "cannery")

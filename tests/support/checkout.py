"""Copies of the checkout, for the tests that build it anew."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]

# Without optimisation and for one instruction set: a quarter of the time.
QUICK_BUILD = {"CMAKE_BUILD_TYPE": "None", "CANNERY_CPU_ISAS": "baseline", "ATEN_CPU_CAPABILITY": "default"}


def run(*command, cwd, **variables):
    """The output of a command that must succeed. It does not see this checkout on Python's path."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]
    return done.stdout


def copy_checkout(folder):
    """A git repository of the files as they are now, with nothing built."""
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines()
    for name in names:
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=folder
    )
    return folder

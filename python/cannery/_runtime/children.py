"""Hands settings on to child processes, and starts the commands of `cannery npu` and `cannery patch`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

# Every interpreter with this folder on PYTHONPATH runs its sitecustomize.py.
STARTUP = Path(__file__).parents[1] / "_startup"


def prepended(variable: str, folders: Sequence[Path]) -> str:
    """The search path in an environment variable, with `folders` first."""
    inherited = filter(None, os.environ.get(variable, "").split(os.pathsep))
    return os.pathsep.join(dict.fromkeys([*map(str, folders), *inherited]))


def checked_command(words: Sequence[str], subcommand: str) -> list[str]:
    command = list(words[1:] if words[:1] == ["--"] else words)
    if not command:
        raise ValueError(f"no command given; try `cannery {subcommand} -- python script.py`")
    return command


def become(command: list[str], environment: Mapping[str, str]) -> NoReturn:
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        raise OSError(f"cannot run {command[0]}: {error.strerror}") from None

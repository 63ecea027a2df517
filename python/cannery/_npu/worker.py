"""A process for calls that may crash, hang, or leave an NPU unusable."""

import multiprocessing
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

Result = TypeVar("Result")

_SECONDS_TO_EXIT = 20


class WorkerError(Exception):
    """The call raised, crashed or timed out. The next call gets a fresh process."""


class Worker:
    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Connection] | None = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop(_SECONDS_TO_EXIT)

    def call(self, function: Callable[..., Result], *arguments: Any, timeout: float | None = None) -> Result:
        process, connection = self._running = self._running or _start()
        connection.send((function, arguments))
        if not connection.poll(timeout):
            self._stop(0)
            raise WorkerError(f"no answer in {timeout:g} seconds")
        try:
            result, failure = connection.recv()
        except (EOFError, ConnectionError):
            self._stop(_SECONDS_TO_EXIT)
            raise WorkerError(f"the process died with status {process.exitcode}") from None
        if failure is not None:
            self._stop(_SECONDS_TO_EXIT)
            raise WorkerError(failure)
        return result

    def _stop(self, patience: float) -> None:
        if self._running is None:
            return
        (process, connection), self._running = self._running, None
        connection.close()
        process.join(patience)
        process.kill()
        process.join()


def _start() -> tuple[BaseProcess, Connection]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,))
    process.start()
    theirs.close()
    return process, ours


def _serve(connection: Connection) -> None:
    while True:
        try:
            function, arguments = connection.recv()
        except EOFError:
            return
        try:
            connection.send((function(*arguments), None))
        except Exception as error:
            connection.send((None, _with_causes(error)))


def _with_causes(error: BaseException) -> str:
    cause = f"\nbecause of {_with_causes(error.__cause__)}" if error.__cause__ else ""
    return f"{type(error).__name__}: {error}{cause}"

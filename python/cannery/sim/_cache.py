"""The cache of compiled files. Any number of processes may use it at once, and be killed while they do."""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cannery._paths import cache_dir

_DEFAULT_LIMIT_MIB = 1024
_DIGEST_BYTES = 32
# What is evicted. The rest of the cache belongs to other parts of cannery.
_FOLDERS = ("kernels", "checks", "includes", "host")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def file_digest(path: Path) -> bytes | None:
    try:
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return None


def write(path: Path, notes: Any, scratch: Path, content: bytes = b"") -> None:
    """The file holds `content`, then the notes as a line of JSON, then a checksum.

    A shared object still loads with these at its end. Other processes see the whole file or none.
    """
    body = content + b"\n" + json.dumps(notes).encode()
    draft = scratch / "draft"
    draft.write_bytes(body + hashlib.sha256(body).digest())
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)


def read_notes(path: Path) -> Any:
    """None if the file is missing or damaged."""
    try:
        whole = path.read_bytes()
    except FileNotFoundError:
        return None
    body, checksum = whole[:-_DIGEST_BYTES], whole[-_DIGEST_BYTES:]
    if hashlib.sha256(body).digest() != checksum:
        return None
    _mark_used(path)
    return json.loads(body.rpartition(b"\n")[2])


def host_file(name: str, make: Callable[[Path], object]) -> Path:
    """A file made from host code. If the cache lacks it, `make` writes it to the path that it is given."""
    path = cache_dir() / "host" / name
    if path.exists():
        _mark_used(path)
        return path
    with scratch_folder(name) as scratch:
        if not path.exists():
            make(scratch / name)
            path.parent.mkdir(exist_ok=True)
            (scratch / name).replace(path)
    return path


def _mark_used(path: Path) -> None:
    """The time of last use decides what is evicted. A read-only cache still serves."""
    with contextlib.suppress(OSError):
        os.utime(path)


@contextlib.contextmanager
def scratch_folder(key: str, evicts: bool = True) -> Iterator[Path]:
    """A folder of the caller's own. Whoever asks for the same key waits until the caller is done.

    Eviction looks at every file of the cache, so a caller that adds little or nothing to it leaves that out.
    """
    limit = _limit_bytes()
    folder = cache_dir() / "building" / key
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        with _holding(folder, fcntl.LOCK_EX) as held:
            if held:
                yield folder
                break
    # A folder that nobody holds was left by a process that was killed.
    for other in folder.parent.iterdir():
        with _holding(other, fcntl.LOCK_EX | fcntl.LOCK_NB):
            pass
    if evicts:
        _evict(limit)


@contextlib.contextmanager
def _holding(folder: Path, lock: int) -> Iterator[bool]:
    """Says whether the caller now holds the folder. If so, removes it afterwards."""
    with contextlib.ExitStack() as undo:
        held = False
        with contextlib.suppress(FileNotFoundError, BlockingIOError):
            descriptor = os.open(folder, os.O_RDONLY)
            undo.callback(os.close, descriptor)
            fcntl.flock(descriptor, lock)
            # Closing would not be enough, since a forked child shares the lock.
            undo.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
            held = os.path.samestat(os.fstat(descriptor), folder.stat())
        if held:
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
        yield held


def _limit_bytes() -> float:
    text = os.environ.get("CANNERY_CACHE_MIB") or str(_DEFAULT_LIMIT_MIB)
    if not text.isdecimal() or int(text) == 0:
        raise ValueError(f"CANNERY_CACHE_MIB must be a positive whole number, got {text!r}")
    return int(text) * 2**20


def _evict(limit: float) -> None:
    files = []
    for name in _FOLDERS:
        for path in (cache_dir() / name).glob("*"):
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        # The newest file stays whatever its size, since it is about to be used.
        if total and total + size > limit:
            path.unlink(missing_ok=True)
        total += size

"""The cache of compiled kernels: damage, limits, interruptions, and machines with less installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from cannery import sim

# It includes no header, so that it compiles quickly.
SOURCE = 'extern "C" __global__ __aicore__ void put(GM_ADDR x) { x[0] = VALUE; }\n'


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CANNERY_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "put.cpp").write_text(SOURCE)
    return tmp_path / "cache"


def result_of(cache, value=7):
    result = np.zeros(1, np.uint8)
    sim.compile(cache.parent / "put.cpp", defines={"VALUE": value}).launch(result)
    return result[0]


def test_damaged_files_are_made_again(cache):
    script = "import sys, cannery; cannery.sim.compile(sys.argv[1], defines={'VALUE': 7})"
    # A process that has loaded a binary dies if the file shrinks, so another process makes it.
    subprocess.run([sys.executable, "-c", script, cache.parent / "put.cpp"], check=True)
    (binary,) = (cache / "kernels").iterdir()
    size = binary.stat().st_size
    os.truncate(binary, size // 2)
    assert result_of(cache) == 7
    assert binary.stat().st_size > size // 2
    (index,) = (cache / "includes").iterdir()
    index.write_bytes(b"[")
    assert result_of(cache) == 7


def test_the_files_used_longest_ago_make_room(cache, monkeypatch):
    monkeypatch.setenv("CANNERY_CACHE_MIB", "1")
    (cache / "kernels").mkdir(parents=True)
    for age in (1, 2):
        old = cache / "kernels" / f"{age}.so"
        old.write_bytes(bytes(600_000))
        os.utime(old, (1000 - age, 1000 - age))
    assert result_of(cache) == 7
    assert [path.name for path in (cache / "kernels").glob("?.so")] == ["1.so"]
    monkeypatch.setenv("CANNERY_CACHE_MIB", "1G")
    with pytest.raises(ValueError, match="CANNERY_CACHE_MIB"):
        result_of(cache, 8)


def test_cxx_is_honoured_and_an_interrupted_compile_leaves_nothing(cache, monkeypatch):
    killed = cache / "building" / "by-a-killed-process"
    killed.mkdir(parents=True)
    (killed / "kernel.s").touch()
    monkeypatch.setenv("CXX", "sh -c 'kill -INT $PPID'")
    with pytest.raises(KeyboardInterrupt):
        result_of(cache)
    assert list((cache / "building").iterdir()) == [killed]
    monkeypatch.setenv("CXX", "g++ -DFROM_CXX=9")
    assert result_of(cache, "FROM_CXX") == 9
    assert list((cache / "building").iterdir()) == []


def test_a_warm_cache_needs_no_compiler_and_no_home(cache, monkeypatch):
    def no_home():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.setattr(Path, "home", no_home)
    assert result_of(cache) == 7
    monkeypatch.setenv("PATH", str(cache))
    monkeypatch.delenv("CXX", raising=False)
    assert result_of(cache) == 7
    with pytest.raises(FileNotFoundError, match="install it or set CXX"):
        result_of(cache, 8)


def test_quotes_in_a_path_and_a_macro_without_a_value(cache):
    folder = cache.parent / """it's "here\""""
    folder.mkdir()
    kernel = sim.compile(
        shutil.copy(cache.parent / "put.cpp", folder / "o'ther.cpp"), defines={"VALUE": None}
    )
    result = np.zeros(1, np.uint8)
    kernel.launch(result)
    assert (kernel.entry, result[0]) == ("put", 1)
    with pytest.raises(sim.KernelError) as caught:
        kernel.launch(None)
    assert (caught.value.file, caught.value.line) == (folder / "o'ther.cpp", 1)

"""Runs a few AscendC statements on the simulator, so that each can stand beside its expected result."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

import numpy as np

import cannery

KERNELS = Path(__file__).parents[1] / "sim" / "kernels"
PAGE_BYTES = 4096

# Statements see the pages as a, b and d in UB and gm_a, gm_b and gm_d in GM; As<U>(tensor) reinterprets.
_PRELUDE = """#include "workbench.h"
template <typename U, typename T>
__aicore__ inline LocalTensor<U> As(LocalTensor<T> tensor) { return tensor.template ReinterpretCast<U>(); }
template <typename T>
__aicore__ inline __attribute__((noipa)) void Run(GM_ADDR memory, void (*body)(Workbench&, LocalTensor<T>&,
    LocalTensor<T>&, LocalTensor<T>&, GlobalTensor<T>&, GlobalTensor<T>&, GlobalTensor<T>&)) {
  Workbench bench(memory);
  auto a = bench.Ub<T>(0), b = bench.Ub<T>(1), d = bench.Ub<T>(2);
  auto gm_a = bench.Gm<T>(0), gm_b = bench.Gm<T>(1), gm_d = bench.Gm<T>(2);
  if (TILING_KEY_IS(0)) bench.LoadAll();
  body(bench, a, b, d, gm_a, gm_b, gm_d);
  if (TILING_KEY_IS(0)) bench.StoreLast();
}
extern "C" __global__ __aicore__ void snippets(GM_ADDR memory, GM_ADDR choice) {
  GET_TILING_DATA_WITH_STRUCT(int32_t, number, choice);
  static_cast<void>(TILING_KEY_IS(1));  // A key exists only if the kernel names it.
"""
_CASE = (
    "  if (number == {number}) Run<{type}>(memory, [](Workbench& bench, auto& a, auto& b, auto& d,"
    " auto& gm_a, auto& gm_b, auto& gm_d) {{ using T = {type}; {code}; }});\n"
)


@functools.cache
def _folder():
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    return folder


class Snippets:
    """The statements of one test file. They share a source file, since compiling costs more than running."""

    def __init__(self, name, soc="ascend910b"):
        self._name, self._soc, self._cases = name, soc, []

    def add(self, code, element="float"):
        """Returns a function from the pages' contents to those of `d`. Tiling key 1 skips both copies."""
        self._cases.append(_CASE.format(number=len(self._cases), type=element, code=" ".join(code.split())))
        return Snippet(self, len(self._cases) - 1, code)

    @functools.cached_property
    def kernel(self):
        source = _folder() / f"{self._name}_{self._soc}.cpp"
        source.write_text(_PRELUDE + "".join(self._cases) + "}\n")
        return cannery.sim.compile(source, "snippets", soc=self._soc, include_dirs=[KERNELS])


class Snippet:
    def __init__(self, snippets, number, code):
        self._snippets, self._choice, self.code = snippets, np.int32(number).tobytes(), code
        self.line = _PRELUDE.count("\n") + number + 1

    def launch(self, a=(), b=(), d=(), **options):
        """The launch, and the three pages of GM after it."""
        memory = np.zeros((3, PAGE_BYTES), np.uint8)
        for page, values in zip(memory, (a, b, d), strict=True):
            content = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
            page[: content.size] = content
        return self._snippets.kernel.launch(memory, self._choice, **options), memory

    def __call__(self, a=(), b=(), d=(), dtype=None, **options):
        return self.launch(a, b, d, **options)[1][2].view(dtype or np.asarray(a).dtype)

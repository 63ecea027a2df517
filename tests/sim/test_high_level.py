"""Sin, Cos, Atan, Sign, BroadCast and the operators on tensors."""

import numpy as np
import pytest

from cannery.sim import KernelError
from support.sim_snippets import Snippets

snippets = Snippets("high_level")
A = np.random.default_rng(0).uniform(-50, 50, 1024).astype(np.float32)
A[:3] = 0, 1e-3, 2e4
SHAPES = "uint32_t to[] = {{{}}}, from[] = {{{}}}; BroadCast<T, 2, {}>(d, a, to, from)"

RESULTS = {
    "Sin(d, a)": np.sin(A),
    "Cos(d, a, As<uint8_t>(b), 700)": np.cos(A[:700]),
    "Atan(d, a, 100)": np.arctan(A[:100].clip(-1e4, 1e4)),
    "Sign(d, a, As<uint8_t>(b))": np.sign(A),
    SHAPES.format("9, 5", "9, 1", 1): np.repeat(A[:9], 5),
    SHAPES.format("9, 16", "1, 16", 0): np.tile(A[:16], 9),
    SHAPES.format("1, 70", "1, 1", 1): np.repeat(A[:1], 70),
    "d = a * a; d = d - a": A * A - A,
    "CreateVecIndex(d, 3.0f, 64, 2, 1, 8)": np.arange(3, 131),
    "d(0) = max(min(a(5), a(6)), sqrt(abs(a(7))))": [max(min(A[5], A[6]), np.sqrt(abs(A[7])))],
}

BROKEN = {
    "Sin(a, a)": "operand-overlap",
    "Sin(d, a, As<uint8_t>(a))": "operand-overlap",
    "Atan(d, a, As<uint8_t>(b)[4064])": "ub-overflow",
    "Cos(d, a, 2000)": "ub-bounds",
    "Sin(b, a, As<uint8_t>(d))": "unwritten-ub",
    "Muls(a, a, 10.0f, 64); Sin(d, a)": "unwritten-ub",
    SHAPES.format("9, 5", "1, 5", 0): "alignment",
    SHAPES.format("9, 8", "9, 1", 0): "parameter",
}


@pytest.mark.parametrize(
    ("call", "expected"), [(snippets.add(code), value) for code, value in RESULTS.items()]
)
def test_the_result_and_nothing_beyond_it(call, expected):
    result = call(A, d=np.full(1024, 99, np.float32))
    np.testing.assert_allclose(
        result, np.pad(expected, (0, 1024 - len(expected)), constant_values=99), atol=2e-7
    )


@pytest.mark.parametrize(("call", "rule"), [(snippets.add(code), rule) for code, rule in BROKEN.items()])
def test_a_broken_rule(call, rule):
    with pytest.raises(KernelError) as caught:
        call(A)
    assert caught.value.rule == rule


SINE = snippets.add("Sin(d, a)")
SINE_IN_PIECES = snippets.add("Sin(d, a, As<uint8_t>(b)[2560])")
CHAIN = snippets.add("for (int i = 0; i < 27; ++i) Muls(d, d, 0.5f, 1024)")


def test_a_call_costs_about_as_much_as_the_chain_that_it_expands_to():
    sine, in_pieces, chain = (call.launch(A)[0].pipe_cycles["V"] for call in (SINE, SINE_IN_PIECES, CHAIN))
    assert sine == pytest.approx(chain, rel=0.1)
    assert in_pieces > 5 * sine

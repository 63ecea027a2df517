"""Seeded random programs, judged by brute force: the checks must object exactly when the oracle does."""

import itertools
import random

import numpy as np

from support.sim_snippets import Snippets

snippets = Snippets("random_programs")
PIPES = ("V", "MTE2", "MTE3")
EVENTS = [(first, second) for first in PIPES for second in PIPES if first != second]
STEPS = [
    "Abs(d[8 * x], d[8 * y], 8)",
    "DataCopy(d[8 * x], gm_d[8 * y], 8)",
    "DataCopy(gm_d[8 * x], d[8 * y], 8)",
    *(f"PipeBarrier<PIPE_{pipe}>()" for pipe in PIPES),
    *(f"{verb}Flag<HardEvent::{first}_{second}>(0)" for verb in ("Set", "Wait") for first, second in EVENTS),
]
BARRIER, SET, WAIT = 3, 6, 12
INTERPRETER = snippets.add(
    "auto code = bench.Gm<int32_t>(0); for (int at = 1; at < code.GetValue(0); at += 3) {"
    "int x = code.GetValue(at + 1), y = code.GetValue(at + 2); switch (code.GetValue(at)) {"
    + "".join(f"case {number}: {step}; break;" for number, step in enumerate(STEPS))
    + "}}"
)


def random_program(generator):
    program, pending = [], []
    for _ in range(generator.randrange(4, 30)):
        event, choice = generator.randrange(len(EVENTS)), generator.random()
        if choice < 0.3:
            program.append((generator.randrange(3), generator.randrange(3), generator.randrange(3)))
        elif choice < 0.35:
            program.append((BARRIER + generator.randrange(3), 0, 0))
        elif pending and (event in pending or choice < 0.7):
            program.append((WAIT + pending.pop(generator.randrange(len(pending))), 0, 0))
        else:
            program.append((SET + event, 0, 0))
            pending.append(event)
    return program + [(WAIT + event, 0, 0) for event in pending]


def has_hazard(program):
    """Keeps, for each pipe and flag, the set of instructions that are certainly over."""
    over, flags, done = {pipe: set() for pipe in PIPES}, {}, []
    for step, x, y in program:
        if step >= WAIT:
            over[EVENTS[step - WAIT][1]] |= flags[step - WAIT]
            continue
        pipe = EVENTS[step - SET][0] if step >= SET else PIPES[step % 3]
        own = {number for number, earlier in enumerate(done) if earlier[0] == pipe}
        if step >= SET:
            flags[step - SET] = over[pipe] | own
        elif step >= BARRIER:
            over[pipe] |= own
        else:
            written, read = ("gm" if pipe == "MTE3" else "ub", x), ("gm" if pipe == "MTE2" else "ub", y)
            for number, (other_pipe, other_written, other_read) in enumerate(done):
                conflict = other_written in (written, read) or other_read == written
                if conflict and number not in over[pipe] and (pipe, other_pipe) != ("V", "V"):
                    return True
            done.append((pipe, written, read))
    return False


def test_hazards_between_pipes():
    generator, verdicts = random.Random(0), []
    for _ in range(400):
        program = random_program(generator)
        code = np.int32([1 + 3 * len(program), *(word for step in program for word in step)])
        findings = INTERPRETER.launch(code, collect=True)[0].findings
        verdicts.append(has_hazard(program))
        assert any("hazard" in finding.rule for finding in findings) == verdicts[-1], program
    assert 0.2 < np.mean(verdicts) < 0.8


LOAD, STORE, ATOMIC_ADD, SYNC_ALL = range(4)
CORES = snippets.add("""auto code = bench.Gm<int32_t>(0); Duplicate(a, 1.0f, 64);
    for (int at = 1; at < code.GetValue(0); at += 4) {
      int core = code.GetValue(at), kind = code.GetValue(at + 1), first = code.GetValue(at + 2);
      DataCopyExtParams floats(1, 4 * code.GetValue(at + 3), 0, 0, 0);
      PipeBarrier<PIPE_ALL>();
      if (kind == 3) SyncAll();
      if (kind == 3 || core != GetBlockIdx()) continue;
      if (kind == 2) SetAtomicAdd<T>();
      kind == 0 ? DataCopyPad(b, gm_d[first], floats, {}) : DataCopyPad(gm_d[first], a, floats);
      SetAtomicNone();
    }""")


def has_race(program):
    for _, between_syncs in itertools.groupby(program, lambda step: step[1] == SYNC_ALL):
        for one, other in itertools.combinations(between_syncs, 2):
            meet = one[2] < other[2] + other[3] and other[2] < one[2] + one[3]
            if meet and one[0] != other[0] and (one[1] != other[1] or one[1] == STORE):
                return True
    return False


def test_races_between_cores():
    generator, verdicts = random.Random(2), []
    for _ in range(400):
        kinds = generator.choices(
            range(4), generator.choice([(8, 1, 0, 2), (1, 1, 8, 2), (1, 1, 1, 1)]), k=10
        )
        program = [
            (generator.randrange(3), kind, generator.randrange(12), generator.randint(1, 6)) for kind in kinds
        ]
        code = np.int32([1 + 4 * len(program), *itertools.chain(*program)])
        findings = CORES.launch(code, blocks=3, tiling_key=1, collect=True)[0].findings
        verdicts.append(has_race(program))
        assert {finding.rule for finding in findings} == ({"core-race"} if verdicts[-1] else set()), program
    assert 0.2 < np.mean(verdicts) < 0.8


STRIDED = snippets.add("""auto p = bench.Gm<int32_t>(0);
    uint64_t mask[] = {bench.Gm<uint64_t>(0).GetValue(4), 0};
    UnaryRepeatParams strides(p.GetValue(2), p.GetValue(3), p.GetValue(4), p.GetValue(5));
    Adds(d[8 * p.GetValue(0)], d[8 * p.GetValue(1)], 0.5f, mask, p.GetValue(6), strides)""")


def test_masks_strides_bounds_and_overlap():
    generator, seen = random.Random(1), set()
    before = np.arange(1024, dtype=np.float32)
    for _ in range(400):
        starts = generator.choices([0, 1, 8, 64, 100], k=2)
        blocks, steps = (
            (generator.choice([1, 2]), generator.choice([0, 1, 2])),
            generator.choices([0, 8, 16], k=2),
        )
        repeats, mask = generator.randint(1, 3), generator.choice([2**64 - 1, 255, generator.getrandbits(64)])
        lanes = np.flatnonzero([mask >> lane & 1 for lane in range(64)])
        dst, src = (
            8 * (start + step * np.arange(repeats)[:, None] + block * (lanes // 8)) + lanes % 8
            for start, block, step in zip(starts, blocks, steps, strict=True)
        )
        crossed = any(set(dst[r]) & set(src[r]) and (dst[r] != src[r]).any() for r in range(repeats))
        fed = any(set(dst[:r].flat) & set(src[r]) for r in range(repeats))
        rule = (
            "ub-bounds"
            if max(dst.max(), src.max()) >= 1024
            else "operand-overlap"
            if crossed or fed
            else None
        )

        parameters = np.append(
            np.int32([*starts, *blocks, *steps, repeats, 0]), np.uint64([mask]).view(np.int32)
        )
        launch, memory = STRIDED.launch(parameters, d=before, collect=True)
        assert next((finding.rule for finding in launch.findings), None) == rule, parameters
        if rule is None:
            expected = before.copy()
            expected[dst] = before[src] + 0.5
            np.testing.assert_array_equal(memory[2].view(np.float32), expected)
        seen.add(rule)
    assert len(seen) == 3

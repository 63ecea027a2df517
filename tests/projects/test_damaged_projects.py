"""Whatever is wrong with a project's files, reading them ends in a result or a message, and soon."""

import contextlib
import random
import re
import shutil
import time
from pathlib import Path

import pytest

from cannery._cli import main
from cannery.sim import CompileError, _device_source
from cannery.sim._project import declared
from cannery.sim._project.build_options import build_options_of
from cannery.sim._project.cpp_text import evaluate, without_comments
from cannery.sim._project.operator_files import OperatorFiles
from cannery.sim._project.program import _with_launchers
from cannery.sim._project.source_tree import SourceTree
from cannery.sim._project.template_keys import TemplateKeys

HERE = Path(__file__).parent
NOISE = [b"", b"(", b")", b",", b'"', b"/*", b"<", b">", b"{", b"-", b"\\", b"/", b"\xff\0", b"9" * 30]
BUILD_FILES = {
    "CMakeLists.txt": 'npu_op_kernel_options(lib ALL COMPUTE_UNIT Ascend910B1 OPTIONS "-DA=1") # A comment.',
    "ascendc_config.json": '[{"name": "Shift", "auto_sync": false, "compile_options": ["-DB"]}]',
}


def mutated(text, generator):
    tokens = re.findall(rb"\w+|\s+|.", text)
    for _ in range(3):
        tokens[generator.randrange(len(tokens))] = generator.choice([*NOISE, *generator.choices(tokens, k=8)])
    return b"".join(tokens)


def damaged_copy(folder, seed):
    generator = random.Random(seed)
    copy = shutil.copytree(HERE / ("msopgen", "repository")[seed % 2], folder / str(seed))
    for name, text in BUILD_FILES.items():
        (copy / name).write_text(text)
    for path in sorted(copy.rglob("*.*")):
        if generator.random() < 0.4:
            path.write_bytes(mutated(path.read_bytes(), generator))
    return copy


@contextlib.contextmanager
def refused_only_with(pattern):
    try:
        yield
    except (CompileError, ValueError) as error:
        if not re.search(pattern, str(error)):
            raise


@pytest.mark.parametrize("seed", range(8))
def test_each_kernel_gets_a_verdict(capsys, tmp_path, seed):
    status = main(["check", str(damaged_copy(tmp_path, seed)), "--only", "kernel"])
    output = capsys.readouterr().out
    assert status == ("wrong" in output)
    assert re.search(r"^\d kernel files?: \d ", output, re.MULTILINE)


def test_host_code_and_build_files_are_read_or_refused(tmp_path):
    operators = 0
    for seed in range(100):
        tree = SourceTree(damaged_copy(tmp_path, seed))
        files = OperatorFiles(tree)
        for op_type, (definition, *_) in files.definitions.items():
            operators += 1
            sources = files.sources_of(op_type, definition, "ascend910b")
            files.helpers_of(op_type, sources, "ascend910b")
            files.kernel_source(tree.root, definition, f"({op_type}", op_type, "ascend910b")
            texts = [tree.code(file) for source in sources for file in tree.includes(source).files]
            declared.first_types(tree.code(definition), "")
            structs = declared.tiling_structs(texts)
            structs.declarations(list(structs.of_operator(op_type).values()), set())
            with refused_only_with("ascendc_config.json is no list of operators"):
                build_options_of(tree, op_type, definition, "ascend910b")
    assert operators > 100


def test_template_keys_are_read_or_refused():
    parameters = (
        b"(type, T, 8, C_DT_FLOAT, C_DT_INT32), (index, kStep, 2, 2, 1, 1, 3, 10), (number, kFlag, 1, 0, 1)"
    )
    instances = b"((values, T, C_DT_INT32), (values, kStep, 1, 3, 10), (values, kFlag, 1), (struct, Tiling)),"
    generator = random.Random(0)
    for turn in range(1000):
        texts = [parameters, instances]
        texts[turn % 2] = mutated(texts[turn % 2], generator)
        with refused_only_with("ASCENDC_TPL|template parameter|cannot work out the number"):
            keys = TemplateKeys(*(text.decode(errors="replace") for text in texts))
            keys.instance(keys.first_key())


def test_the_launches_of_a_program_are_rewritten_or_refused():
    generator = random.Random(0)
    launch = b"if (n < 9) demo::add<float, (N > 0 ? N : 1)><<<1, nullptr, stream>>>(x + 8, span, 2);"
    for _ in range(1000):
        with refused_only_with("no kernel's name stands before <<<"):
            _with_launchers(mutated(launch, generator).decode(errors="replace"))


@pytest.mark.parametrize(
    ("expression", "value"),
    [("1'024u >> 2", 256), ("!(KEY == 1) && a::b::KEY != 010", 1), ("!KEY == 1", 0), ("0x10UL | KEY", 18)],
)
def test_numbers_are_worked_out_as_in_c(expression, value):
    assert evaluate(expression, {"KEY": 2}) == value


@pytest.mark.parametrize(
    "piece", ["a", "a::", "const a ", "BEGIN_TILING_DATA_DEF(A) ", "<<<", "(__ubuf__ a "]
)
def test_a_long_run_of_one_piece_is_read_quickly(piece):
    text = piece * (100_000 // len(piece))
    start = time.process_time()
    declared.tiling_structs([without_comments(text), "FIELD_DEF_ARR"])
    declared.first_types(text, text)
    _device_source.read(f'# 1 "k.cpp"\n{text}', "/api/")
    with contextlib.suppress(CompileError):
        _with_launchers(f"{text} k<<<1>>>(x);")
    assert time.process_time() - start < 2

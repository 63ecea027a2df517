"""`cannery.sim.load` on small projects of our own, in the layouts that other people use."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import cannery
from cannery._package import CANNERY
from cannery.sim._project.build_options import build_options_of
from cannery.sim._project.source_tree import SourceTree

HERE = Path(__file__).parent
FACTORS = {"factors": [2, -0.5, 3]}


@pytest.fixture(scope="module")
def msopgen():
    return cannery.sim.load(HERE / "msopgen")


@pytest.fixture(scope="module")
def repository():
    return cannery.sim.load(HERE / "repository" / "math")


def rows(dtype=torch.float32):
    return torch.arange(3 * 32, dtype=dtype).view(3, 32)


def scaled(x):
    return x * torch.tensor(FACTORS["factors"], dtype=x.dtype)[:, None]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_inference_tiling_and_kernel_run_for_each_type(msopgen, dtype):
    x, bias = rows(dtype), torch.ones(32, dtype=dtype)
    launch = msopgen.launch("ScaleRows", x, bias, attributes=FACTORS | {"negate": True})
    assert torch.equal(launch.outputs[0], -(scaled(x) + bias))
    assert (launch.blocks, launch.tiling_key) == (3, 7)


def test_arrays_in_any_layout_give_arrays(msopgen):
    x = np.asfortranarray(rows().numpy()).astype(">f4")
    x.flags.writeable = False
    (y,) = msopgen.launch("ScaleRows", x, attributes={"factors": np.array(FACTORS["factors"])}).outputs
    np.testing.assert_array_equal(y, scaled(rows()).numpy())


def test_given_outputs_replace_inference(msopgen):
    y = torch.zeros(100)
    msopgen.launch("ScaleRows", rows(), None, attributes=FACTORS, outputs=[y])
    assert torch.equal(y, torch.cat([scaled(rows()).flatten(), torch.zeros(4)]))


def test_empty_outputs_need_no_kernel(msopgen):
    launch = msopgen.launch("ScaleRows", torch.empty(0, 32), attributes=FACTORS)
    assert launch.outputs[0].shape == (0, 32)
    assert launch.cycles == 0


@pytest.mark.parametrize(
    ("inputs", "options", "error", "message"),
    [
        ([], {}, TypeError, "the inputs are x, bias, got 0"),
        ([[1.0]], {}, TypeError, "x must be a tensor or an array, got list"),
        ([rows(torch.int32)], {}, ValueError, "ascend910b has no kernel for x of int32"),
        ([rows()], {"attributes": {}}, ValueError, "the attribute factors is required"),
        ([rows()], {"attributes": {"factors": 2}}, TypeError, "factors must be ListFloat, got 2"),
        (
            [rows()],
            {"attributes": {"factor": []}},
            TypeError,
            "no attribute 'factor'; the OpDef has factors, ",
        ),
        ([rows()], {"attributes": FACTORS | {"key": 8}}, ValueError, "the key 8, and .* has only 7"),
        ([rows()], {"cores": 2}, ValueError, r"scale_rows.cpp:\d+: 3 rows are too many"),
        ([rows()], {"blocks": 2}, TypeError, "tiling decides blocks"),
        ([rows()], {"outputs": [rows().T]}, ValueError, "the output y must be contiguous"),
        (
            [rows()[:0]],
            {"outputs": [rows()]},
            ValueError,
            r"scale_rows.cpp:\d+: the host code divides by zero",
        ),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(msopgen, inputs, options, error, message):
    with pytest.raises(error, match=message):
        msopgen.launch("ScaleRows", *inputs, **{"attributes": FACTORS} | options)


def test_what_a_folder_lacks_is_named(msopgen, tmp_path):
    with pytest.raises(ValueError, match="has no operator 'Scale'; it has ScaleRows"):
        msopgen.launch("Scale", rows())
    with pytest.raises(ValueError, match="registers an operator with OP_ADD"):
        cannery.sim.load(tmp_path)
    with pytest.raises(ValueError, match=r"ScaleRows has no kernel for ascend310p; .*: ascend910b"):
        cannery.sim.load(HERE / "msopgen", soc="ascend310p").launch("ScaleRows", rows(), attributes=FACTORS)


def test_a_copy_has_its_own_host_code_and_build_options(msopgen, tmp_path):
    copy = shutil.copytree(HERE / "msopgen", tmp_path / "a copy")
    host = copy / "op_host" / "scale_rows.cpp"
    # As a Windows editor saves it.
    host.write_text(host.read_text().replace("Bool(false)", "Bool(true)"), "utf-8-sig", newline="\r\n")
    (copy / "op_kernel" / "CMakeLists.txt").write_text(
        "add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)"
    )
    launch = cannery.sim.load(copy).launch("ScaleRows", rows(), attributes=FACTORS, collect=True)
    assert torch.equal(launch.outputs[0], -scaled(rows()))
    assert {finding.rule for finding in launch.findings} == {"pipe-hazard"}
    assert torch.equal(msopgen.launch("ScaleRows", rows(), attributes=FACTORS).outputs[0], scaled(rows()))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("CMakeLists.txt", "# add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)", True),
        ("CMakeLists.txt", "#[[\nadd_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)\n]]", True),
        ("CMakeLists.txt", 'add_ops_compile_options(ALL OPTIONS "-DF(x)=#x" --cce-auto-sync=off)', False),
        ("CMakeLists.txt", "npu_op_kernel_options(lib Other OPTIONS --cce-auto-sync=off)", True),
        (
            "op_host/CMakeLists.txt",
            "add_ops_compile_options(\n OP_NAME MyOp\n OPTIONS --cce-auto-sync=off)",
            False,
        ),
        ("op_kernel/CMakeLists.txt", "add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)", True),
        ("op_kernel/CMakeLists.txt", "add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)", False),
        ("config/ascendc_config.json", '[{"name": "MyOp", "auto_sync": false}]', False),
        ("ascendc_config.json", '[{"name": "MyOp", "compile_options": "--cce-auto-sync=off"}]', False),
        ("config/ascendc_config.json", '[{"name": "MyOp", "auto_sync": {"ascend910b": true}}]', True),
    ],
)
def test_each_way_to_turn_automatic_sync_off(tmp_path, name, text, expected):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    assert options_in(tmp_path).auto_sync is expected


def options_in(folder):
    return build_options_of(SourceTree(folder), "MyOp", folder / "op_kernel" / "k.cpp", "ascend910b")


def test_a_projects_macros_for_the_operator_and_chip_are_read(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "npu_op_kernel_options(lib ALL OPTIONS -DEVERY=1 -DUNKNOWN=${VALUE})\n"
        'npu_op_kernel_options(lib MyOp COMPUTE_UNIT Ascend910B1 OPTIONS "-DPART")\n'
        "npu_op_kernel_options(lib MyOp COMPUTE_UNIT ascend950 OPTIONS -DOTHER_CHIP)"
    )
    table = tmp_path / "ascendc_config.json"
    table.write_text('[{"name": "MyOp", "compile_options": {"ascend910b": ["-DEVERY=0", "-DLISTED=2"]}}]')
    assert options_in(tmp_path).defines == {"EVERY": "1", "PART": None, "LISTED": "2"}
    table.write_text("[1]")
    with pytest.raises(ValueError, match="is no list of operators"):
        options_in(tmp_path)


@pytest.mark.parametrize(
    ("dtype", "step", "mode", "key", "expected"),
    [("float32", 3, "all", 2 << 8, [8, 3, 10]), ("int32", 10, "nonzero", 3 | 3 << 8 | 1 << 10, [15, 17])],
)
def test_a_tiling_key_chooses_template_arguments(repository, dtype, step, mode, key, expected):
    launch = repository.launch(
        "Shift", np.array([5, 0, 7], dtype), np.array([step]), attributes={"mode": mode}
    )
    assert launch.outputs[0].tolist() == expected
    assert launch.tiling_key == key


@pytest.mark.parametrize(
    ("step", "mode", "error", "message"),
    [
        (2, "all", ValueError, "the tiling key 256 is none of those that ASCENDC_TPL_SEL lists"),
        (4, "all", ValueError, f"the tiling key {2**64 - 1} is none"),
        (3, "other chip", ValueError, r"calls TileForAnotherChip\(gert::TilingContext\*\), which neither"),
        (3, "no such input", ValueError, r"counting.cpp:\d+: the host code uses a null pointer"),
        (3, "logged", ValueError, r"line \d+: mode logged"),
        (3, "thrown", ValueError, "the tiling of Shift threw an exception"),
        (3, "small workspace", cannery.sim.KernelError, "gm-bounds"),
    ],
)
def test_mistakes_of_host_code_are_reported(repository, step, mode, error, message):
    with pytest.raises(error, match=message):
        repository.launch("Shift", np.ones(3, "float32"), np.array([step]), attributes={"mode": mode})


def test_a_dynamic_list_is_updated_in_place(repository):
    tensors = [torch.zeros(length, dtype=torch.int32) for length in (2, 3, 1)]
    (results,) = repository.launch("FillList", tensors).outputs
    assert (
        [each.tolist() for each in tensors] == [each.tolist() for each in results] == [[2, 0], [3, 0, 0], [1]]
    )


def test_a_kernel_that_names_no_key_has_only_key_0(repository):
    with pytest.raises(ValueError, match=r"tiling chose the key 1, and .*fill_list.cpp has only 0:"):
        repository.launch("FillList", [torch.zeros(2, dtype=torch.int32)], attributes={"key": 1})


def test_the_folders_above_a_project_may_have_any_name(tmp_path):
    folder = tmp_path / "examples" / "flat"
    folder.mkdir(parents=True)
    shutil.copy(HERE / "msopgen" / "op_host" / "scale_rows.cpp", folder)
    assert cannery.sim.load(folder).operators == ["ScaleRows"]


def test_an_edit_after_loading_is_not_cached_as_the_earlier_text(tmp_path):
    source = tmp_path / "host.cpp"
    source.write_text("int before;")
    digest, tree = SourceTree(tmp_path).includes(source).digest, SourceTree(tmp_path)
    assert tree.text(source) == "int before;"
    source.write_text("int after;")
    assert tree.includes(source).digest != digest


def test_headers_are_found_past_a_plain_folder_and_on_their_own_side(tmp_path):
    for side in ("op_host", "op_kernel"):
        for name, text in (
            (f"shared/{side}/common.h", ""),
            (f"new/ops/a/{side}/a.cpp", '#include "common.h"'),
        ):
            (tmp_path / name).parent.mkdir(parents=True)
            (tmp_path / name).write_text(text)
    for folder in (tmp_path, tmp_path / "new" / "ops"):
        (folder / "CMakeLists.txt").touch()
    tree = SourceTree(tmp_path / "new" / "ops" / "a")
    for side in ("op_host", "op_kernel"):
        files = tree.includes(tmp_path / "new" / "ops" / "a" / side / "a.cpp").files
        assert files[1:] == [tmp_path / "shared" / side / "common.h"]


def test_our_own_operators_load_as_any_project_does():
    x, y = torch.randn(2, 1000, generator=torch.Generator().manual_seed(0))
    with cannery.simulate() as run:
        expected = cannery.hypot(x, y)
    project = cannery.sim.load(CANNERY.built)
    launch = project.launch("CanneryHypot", x, y)
    assert torch.equal(launch.outputs[0], expected)
    assert (launch.blocks, launch.calls) == (run.launches[0].blocks, run.launches[0].calls)
    for spec in CANNERY.specs.values():
        kernel = CANNERY.built / "op_kernel" / f"{spec.name}.cpp"
        assert spec.op_type in project.operators
        assert build_options_of(project._tree, spec.op_type, kernel, "ascend910b").auto_sync == spec.auto_sync

"""`compat.install` and `cannery patch`, on small libraries that are laid out like the real ones.

scripts/check-detectors runs the real mmcv, mmrotate and mmdet3d.
"""

import importlib.machinery
import operator
import os
import sys
import textwrap

import pytest

from cannery._cli import main
from cannery._patch.libraries import LIBRARIES
from support.checkout import ROOT, run

LIBRARY_FILES = {
    "mmcv/__init__.py": "",
    "mmcv/ops/__init__.py": """
        from .box_iou_rotated import box_iou_rotated
        from .nms import batched_nms, soft_nms
    """,
    "mmcv/ops/box_iou_rotated.py": """
        from mmcv import _ext
        def box_iou_rotated(bboxes1, bboxes2): return _ext.box_iou_rotated(bboxes1, bboxes2)
    """,
    "mmcv/ops/nms.py": """
        from mmcv import _ext
        def soft_nms(): return _ext.softnms()
        def batched_nms(boxes, scores, idxs, nms_cfg): return soft_nms()
    """,
    "pcdet/ops/iou3d_nms/__init__.py": "",
    # No loader can open this one, as with a build for CUDA on a machine without it.
    f"pcdet/ops/iou3d_nms/iou3d_nms_cuda{importlib.machinery.EXTENSION_SUFFIXES[0]}": "not a library",
    "pcdet/datasets/kitti/kitti_object_eval_python/rotate_iou.py": "raise RuntimeError('no GPU')",
}
EXTENSION = "def box_iou_rotated(a, b): return 'theirs'\ndef softnms(): return 'theirs'\n"
PRELUDE = """
import pytest, torch, cannery.compat
A, B = torch.tensor([[10, 10, 8, 4, 0.3, 0.9]]), torch.tensor([[10.5, 10, 8, 4, 0.3]])
IOU = pytest.approx(0.82741, abs=1e-5)
"""


@pytest.fixture
def run_program(tmp_path):
    for name, text in LIBRARY_FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))

    def run_program(text, *before):
        (tmp_path / "program.py").write_text(PRELUDE + textwrap.dedent(text))
        return run(*before, sys.executable, "program.py", cwd=tmp_path, PYTHONPATH=str(ROOT / "python"))

    return run_program


def test_an_installed_extension_keeps_other_calls_and_devices(run_program, tmp_path):
    (tmp_path / "mmcv/_ext.py").write_text(EXTENSION)
    served = run_program("""
        from mmcv.ops import batched_nms, box_iou_rotated, soft_nms
        assert box_iou_rotated(A, B) == "theirs"
        cannery.compat.install("mmcv")
        cannery.compat.install("mmcv")
        assert box_iou_rotated(A, bboxes2=B).item() == IOU
        assert box_iou_rotated(A.to("meta"), B.to("meta")) == soft_nms() == "theirs"
        assert batched_nms(A, A[0], None, {"type": "soft_nms"}) == "theirs"
        with pytest.raises(ImportError):
            from pcdet.ops.iou3d_nms import iou3d_nms_cuda
        print({name: count for name, count in cannery.compat.taken_over().items() if count})
    """)
    assert served == "{'mmcv.ops.box_iou_rotated.box_iou_rotated': 1}\n"


def test_without_an_extension_and_in_a_spawned_worker(run_program):
    run_program(
        """
        import multiprocessing
        from mmcv.ops import box_iou_rotated, soft_nms
        if __name__ == "__main__":
            from pcdet.datasets.kitti.kitti_object_eval_python.rotate_iou import rotate_iou_gpu_eval
            from pcdet.ops.iou3d_nms import iou3d_nms_cuda
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.apply(box_iou_rotated, (A, B)).item() == IOU
            with pytest.raises(NotImplementedError, match="mmcv._ext.softnms .*not installed"):
                soft_nms()
            with pytest.raises(NotImplementedError, match="iou3d_nms_cuda.other .*does not load"):
                iou3d_nms_cuda.other()
            overlap = torch.empty(1, 1)
            iou3d_nms_cuda.boxes_overlap_bev_gpu(torch.full([1, 7], 2.0), torch.full([1, 7], 2.0), overlap)
            assert overlap.item() == pytest.approx(4)
            assert rotate_iou_gpu_eval(B.numpy(), B.numpy()) == pytest.approx(1)
        """,
        *(sys.executable, "-m", "cannery", "patch", "--"),
    )


def test_a_patched_command_starts_without_torch_and_keeps_its_own_sitecustomize(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('mine')")
    script = "import sys; print('torch' in sys.modules)"
    path = os.pathsep.join([str(ROOT / "python"), str(tmp_path)])
    command = (sys.executable, "-m", "cannery", "patch", "--", sys.executable, "-c", script)
    assert run(*command, cwd=tmp_path, PYTHONPATH=path).split() == ["mine", "mine", "False"]


def test_every_listed_call_has_a_drop_in(capsys):
    assert main(["patch", "--list", "--only", "pcdet"]) == 0
    assert {line.split(".")[0] for line in capsys.readouterr().out.split()} == {"pcdet"}
    for library in LIBRARIES.values():
        for calls in library.calls.values():
            for drop_in in calls.values():
                module, _, name = drop_in.partition(".")
                assert callable(
                    operator.attrgetter(name)(importlib.import_module(f"cannery.compat.{module}"))
                )


def test_an_unknown_library_is_refused():
    from cannery.compat import install

    with pytest.raises(ValueError, match="library must be one of 'mmcv', 'pcdet', 'mx_driving', got 'mmdet'"):
        install("mmdet")
    assert "CANNERY_PATCH" not in os.environ

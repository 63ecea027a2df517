"""Every public call under the features of torch that a training script may have switched on."""

import contextlib
import pickle

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad
from torch.utils._pytree import tree_leaves

import cannery
from cannery.compat import pcdet
from reference.workloads import cars, with_heights

A, B = with_heights(cars(4, 3)), with_heights(cars(4, 3, seed=1))
SCORES = torch.tensor([0.1, 0.9, 0.5, 0.7])


def pooled(a, b):
    """`a` is the one feature map. Only a dense tensor can be given more axes."""
    is_dense = a.layout == torch.strided and not a.is_nested
    return cannery.roi_align_rotated(a[None, None] if is_dense else a, b[:, :6].abs() * 0.2, 2).flatten(1)


DIFFERENTIABLE = {
    "iou_bev": cannery.boxes_iou_bev,
    "overlap_3d": lambda a, b: cannery.boxes_overlap_3d(a, b, aligned=True),
    "roi_align_rotated": pooled,
    "hypot": cannery.hypot,
    "pair_sum": lambda a, b: cannery.pair_sum(a, b[:2]),
    "pair_prod": cannery.pair_prod,
    "pair_argmax": lambda a, b: cannery.pair_argmax(a, b.long(), b, b.long())[0],
}
CONSTANT = {
    "match_boxes": lambda a, b: cannery.match_boxes(a, b)[0],
    "nms_rotated": lambda a, b: cannery.nms_rotated(a, b[:, 0], 1.0, max_keep=3),
    "nms_rotated_padded": lambda a, b: cannery.nms_rotated_padded(a, b[:, 0], 0.2, 6, score_threshold=1)[0],
    "overlapping_pairs": lambda a, b: cannery.overlapping_pairs(a, b)[2].sum(),
    "voxelize": lambda a, b: cannery.voxelize(a, [0.5] * 3, [-9] * 3 + [9] * 3, 2, 2)[0],
    "points_in_boxes": cannery.points_in_boxes,
    "locate_points": cannery.locate_points,
    "histc": lambda a, b: cannery.histc(a, 5),
    "histc_bounded": lambda a, b: cannery.histc(a, 5, b.min(), 2),
}
CALLS = DIFFERENTIABLE | CONSTANT


def each(calls):
    return pytest.mark.parametrize("call", calls.values(), ids=calls)


@pytest.fixture(params=["cpu", "ascend910b"])
def place(request):
    with contextlib.nullcontext() if request.param == "cpu" else cannery.simulate(request.param):
        yield


def gradient(call):
    a = A.clone().requires_grad_()
    return torch.autograd.grad(call(a, B).sum(), a)[0]


def tangent(call):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(call(forward_ad.make_dual(A, torch.ones_like(A)), B)).tangent


@contextlib.contextmanager
def default_float64():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


@each(CALLS)
def test_global_modes_change_nothing(place, call):
    expected = call(A, B)
    for mode in (torch.inference_mode(), torch.autocast("cpu"), default_float64(), torch.device("meta")):
        with mode:
            result = call(torch.nn.Parameter(A), B)
        torch.testing.assert_close(result, expected, rtol=0, atol=0)


@each(CALLS)
def test_meta_tensors_give_shapes_and_types(call):
    real, meta = call(A, B), call(A.to("meta"), B.to("meta"))
    assert (meta.shape, meta.dtype, meta.is_meta) == (real.shape, real.dtype, True)


@each(DIFFERENTIABLE)
def test_a_result_may_be_edited_before_backward(place, call):
    assert torch.equal(gradient(lambda a, b: call(a, b).mul_(2)), 2 * gradient(call))


@each(DIFFERENTIABLE)
@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_reverse_mode_transforms_agree_with_backward(place, call):
    expected = gradient(call)
    assert expected.any()
    of_sum = torch.func.grad(lambda a: call(a, B).sum())
    assert torch.equal(of_sum(A), expected)
    assert torch.equal(torch.vmap(of_sum)(torch.stack([B, A]))[1], expected)
    torch.testing.assert_close(
        torch.func.jacrev(lambda a: call(a, B)[0].sum(0))(A), gradient(lambda a, b: call(a, b)[0])
    )


@each(DIFFERENTIABLE)
def test_batched_gradients_agree_with_single_ones(place, call):
    batched, single = (
        torch.autograd.functional.jacobian(lambda a: call(a, B), A, vectorize=vectorize)
        for vectorize in (True, False)
    )
    assert torch.equal(batched, single)


@each(DIFFERENTIABLE)
def test_a_gradient_of_zeros_that_has_no_memory(place, call):
    """That is what sgn passes back."""
    assert torch.equal(gradient(lambda a, b: call(a, b).sgn()), torch.zeros_like(A))


@each(CALLS)
def test_zeros_that_have_no_memory(place, call):
    assert torch.equal(call(torch._efficientzerotensor(A.shape), B), call(torch.zeros_like(A), B))


def test_hypot_has_a_second_derivative_under_transforms():
    curvature = torch.func.grad(torch.func.grad(cannery.hypot))(torch.tensor(3.0), torch.tensor(4.0))

    torch.testing.assert_close(curvature, torch.tensor(4**2 / 5**3))


@each(DIFFERENTIABLE)
def test_forward_mode_is_refused_rather_than_zero(call):
    def total(a):
        return call(a, B).sum()

    for attempt in (
        lambda: tangent(call),
        lambda: torch.func.jvp(total, (A,), (A,)),
        lambda: torch.func.jvp(torch.func.grad(total), (A,), (A,)),
    ):
        with pytest.raises(NotImplementedError, match="no forward-mode derivative"):
            attempt()


def test_forward_mode_is_refused_when_compiled():
    compiled = torch.compile(lambda a: torch.func.jvp(cannery.hypot, (a, a), (a, a)), backend="aot_eager")
    with pytest.raises(NotImplementedError, match="no forward-mode derivative"):
        compiled(A)


@each(CALLS)
def test_forward_mode_passes_calls_on_constants(call):
    assert torch.equal(tangent(lambda a, b: a * call(b, b).sum()), call(B, B).sum().float().expand_as(A))


@each(CONSTANT)
def test_results_without_a_gradient_are_constants_to_every_transform(call):
    def scaled(a, b=B):
        return a * call(a, b).sum()

    expected = call(A, B).sum().float().expand_as(A)
    assert torch.equal(torch.func.grad(lambda a: scaled(a).sum())(A), expected)
    assert torch.equal(tangent(scaled), expected)


class Pipeline(torch.nn.Module):
    def forward(self, a, b):
        is_confident = a[:, 0] > a[0, 0]
        confident = a[is_confident]
        kept = confident[cannery.nms_rotated(confident, confident[:, 1], 0.3)]
        best = cannery.match_boxes(kept, b)[0]
        return (
            cannery.nms_rotated(a, a[:, 0], 0.5),
            cannery.boxes_iou_3d(kept, b),
            cannery.nms_rotated_padded(kept, kept[:, 0], 0.1, 6),
            cannery.nms_rotated_padded(a, a[:, 0], 0.1, 6),
            cannery.overlapping_pairs(kept, b),
            cannery.locate_points(b, kept),
            cannery.voxelize(kept, [2] * 3, [-9] * 3 + [9] * 3, 2, 5),
            cannery.voxelize(a, [2] * 3, [-9] * 3 + [9] * 3, 2, 5),
            cannery.roi_align_rotated(a[None, None], kept[:, :6].abs() * 0.05, 2),
            cannery.histc(a, 4),
            cannery.histc(best, 4, 0, 1),
            cannery.hypot(best, kept[:, 0]),
            cannery.hypot(kept, b[:1]),
            cannery.pair_max(a, b),
            cannery.pair_sum(kept, b),
        )


@pytest.mark.parametrize("strict", [False, True])
def test_export_with_unbounded_and_data_dependent_sizes(strict):
    boxes = with_heights(cars(30, 10))
    # Older versions cannot export even a[:, 0] without an upper bound.
    bound = 2**40 if torch.__version__ < "2.10" else None
    sizes = [{0: torch.export.Dim(name, min=1, max=bound)} for name in "mn"]
    exported = torch.export.export(Pipeline(), (boxes, B), dynamic_shapes=sizes, strict=strict).module()
    for m, n in ((7, 20), (5, 5), (20, 3), (1, 2)):
        arguments = boxes[:m], boxes[-n:]
        torch.testing.assert_close(exported(*arguments), Pipeline()(*arguments), rtol=0, atol=0)


def test_compiled_calls_whose_results_can_only_be_empty():
    def results(a):
        grid = [1] * 3, [-9] * 3 + [9] * 3
        return (
            cannery.nms_rotated(a[:0], a[:0, 0], 0.5),
            cannery.nms_rotated(a, a[:, 0], 0.5, max_keep=0),
            cannery.voxelize(a[:0], *grid, 2, 9),
            cannery.voxelize(a, *grid, 2, 0),
        )

    compiled = torch.compile(results, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(A), results(A))


def test_a_compiled_call_still_checks_its_sizes():
    aligned = torch.compile(
        lambda a, b: cannery.boxes_iou_bev(a, b, aligned=True),
        fullgraph=True,
        dynamic=True,
        backend="aot_eager",
    )
    aligned(A, B)
    with pytest.raises((ValueError, RuntimeError), match="aligned"):
        aligned(A, B[:3])


@each(CALLS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_tensors_that_are_not_dense_are_refused(call):
    nested, quantized = (
        torch.nested.nested_tensor([A, A[:2]]),
        torch.quantize_per_tensor(A, 1, 0, torch.qint8),
    )
    for tensor in (A.to_sparse(), nested, quantized):
        with pytest.raises(TypeError, match="must be a dense tensor"):
            call(tensor, B)


@pytest.mark.parametrize("wrap", [lambda value: np.array(value)[()], np.array, torch.tensor])
def test_scalars_may_come_from_numpy_or_torch(wrap):
    def results(scalar):
        return (
            cannery.nms_rotated(A, SCORES, scalar(0.25), max_keep=scalar(2), clockwise=scalar(False)),
            cannery.boxes_iou_bev(A, B, aligned=scalar(True), degrees=scalar(True)),
            cannery.histc(A, scalar(7), scalar(0), scalar(2.5)),
        )

    torch.testing.assert_close(results(wrap), results(lambda value: value), rtol=0, atol=0)


def test_rare_types_of_scores_labels_and_bounds(place):
    labels = torch.tensor([0, 1, 1, 0])
    expected = cannery.nms_rotated(A, SCORES, 0.0, labels=labels)
    assert torch.equal(
        cannery.nms_rotated(A, SCORES.to(torch.float8_e4m3fn), 0.0, labels=labels.bool()), expected
    )
    best_two = [pcdet.nms_gpu(A, s, 1.0, pre_maxsize=2)[0] for s in (SCORES, SCORES.to(torch.float8_e4m3fn))]
    assert [kept.tolist() for kept in best_two] == [[1, 3], [1, 3]]
    assert torch.equal(cannery.histc(A, 5, 0, torch.tensor(3, dtype=torch.uint16)), cannery.histc(A, 5, 0, 3))


@pytest.mark.parametrize("leading", [(2, 1, 1, 1, 1, 1, 2), (1, 0, 1, 1, 1, 1, 1, 3)])
def test_batches_of_more_axes_than_an_npu_has(place, leading):
    def results(a, b):
        return (
            cannery.boxes_iou_bev(a, b),
            cannery.boxes_iou_3d(a, b, aligned=True),
            cannery.match_boxes(a, b, a_labels=a[..., 0].long(), b_labels=b[..., 0].long()),
            cannery.nms_rotated_padded(a, b[..., 0], 0.2, 3),
            cannery.locate_points(a, b),
        )

    batched = results(A.expand(*leading, 4, 7), B.expand(*leading, 4, 7))
    for result, single in zip(tree_leaves(batched), tree_leaves(results(A, B)), strict=True):
        assert torch.equal(result, single.expand(*leading, *single.shape))


def test_calls_pickle_by_name():
    for name in cannery.__all__:
        assert pickle.loads(pickle.dumps(getattr(cannery, name))) is getattr(cannery, name)


@pytest.mark.parametrize("option", ["profle", "blocks"])
def test_simulate_refuses_an_unknown_option_at_once(option):
    with pytest.raises(TypeError, match=f"simulate takes soc, collect, .* got '{option}'"):
        cannery.simulate(**{option: 1}).__enter__()


@pytest.mark.parametrize(
    "call",
    [
        lambda a: cannery.overlapping_pairs(a, B),
        lambda a: cannery.voxelize(a, [1] * 3, [0] * 3 + [4] * 3, 2, 9),
    ],
)
def test_vmap_of_a_call_whose_size_depends_on_the_data_is_refused(call):
    with pytest.raises(NotImplementedError, match=r"vmap cannot map .* call it in a loop"):
        torch.vmap(call)(A[None])

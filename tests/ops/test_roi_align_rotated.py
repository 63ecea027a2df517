import math

import pytest
import torch

import cannery
from cannery.compat import mmcv, mx_driving
from reference.roi_oracle import exact_roi_align, random_rois
from support.resources import using_threads


def with_gradient(call, features, rois, *arguments, **options):
    features = features.detach().requires_grad_()
    pooled = call(features, rois, *arguments, **options)
    weights = torch.arange(pooled.numel()).reshape(pooled.shape).sin().to(pooled)
    return pooled.detach(), torch.autograd.grad(pooled, features, weights)[0]


def check(backend, features, rois, *arguments, **options):
    found = backend(with_gradient, cannery.roi_align_rotated, features, rois, *arguments, **options)
    exact = with_gradient(exact_roi_align, features.double(), rois, *arguments, **options)
    torch.testing.assert_close(found, exact, atol=3e-5, rtol=1e-5, check_dtype=False)


@pytest.mark.backends("cpu", "ascend910b", "ascend910b-perturbed", "ascend950-perturbed")
@pytest.mark.parametrize("sampling_ratio", [0, 3])
@pytest.mark.parametrize(("aligned", "clockwise"), [(True, True), (False, False)])
def test_rois_partly_and_wholly_outside_the_map(backend, sampling_ratio, aligned, clockwise):
    rois = random_rois(40, 2, 50, 24) - torch.tensor([0, 10, 10, 4.5, 0, 0])
    options = {"sampling_ratio": sampling_ratio, "aligned": aligned, "clockwise": clockwise}
    check(backend, torch.randn(2, 16, 13, 11), rois, (3, 4), 0.5, **options)


@pytest.mark.parametrize(
    ("shape", "count"),
    [
        ((1, 1, 1, 1), 5),
        ((3, 8, 1, 6), 5),
        ((1, 8, 6, 1), 5),
        ((2, 5, 6, 6), 2000),
        ((1, 701, 5, 5), 3),
        ((1, 4, 5, 5), 0),
    ],
)
def test_sizes(backend, shape, count):
    """2000 RoIs are more than the cores load at once, and 701 channels more than fit UB."""
    rois = random_rois(count, shape[0], 5, 4)
    features = torch.randn(shape)
    if count == 0:
        pooled, grad = backend(with_gradient, cannery.roi_align_rotated, features, rois, 2)
        assert (pooled.shape, grad.abs().sum()) == ((0, 4, 2, 2), 0)
    else:
        check(backend, features, rois, (1, 2), sampling_ratio=1 if count > 100 else 2)


def test_the_angle_turns_as_it_does_for_boxes(backend):
    """On a map that holds each pixel's x and y, a bin's value is its centre."""
    features = torch.stack(torch.meshgrid(torch.arange(20.0), torch.arange(20.0), indexing="xy"))[None] + 0.5
    centres = backend(
        cannery.roi_align_rotated, features, torch.tensor([[0, 10, 10, 8, 2, math.pi / 2]]), (1, 2)
    )
    torch.testing.assert_close(centres[0, :, 0].T, torch.tensor([[10.0, 8], [10, 12]]))


def test_a_bad_roi_gives_nan_and_harms_no_other(backend):
    features, rois = torch.randn(2, 8, 9, 9), random_rois(16, 2, 9, 6)
    spoilt = [
        (0, 2),
        (0, -1),
        (0, math.nan),
        (1, math.inf),
        (2, math.nan),
        (3, -math.inf),
        (4, 1e9),
        (5, math.inf),
    ]
    for roi, (column, value) in zip(rois[::2], spoilt, strict=True):
        roi[column] = value
    pooled, grad = backend(with_gradient, cannery.roi_align_rotated, features, rois, 2)
    assert pooled[::2].isnan().all() and grad.isfinite().all()
    torch.testing.assert_close(
        pooled[1::2].double(), exact_roi_align(features, rois[1::2], (2, 2)), atol=1e-5, rtol=0
    )


def test_a_roi_of_no_area_has_no_adaptive_samples(backend):
    rois = torch.tensor([[0, 2, 2, 0, 3, 0.0], [0, 2, 2, 3, -1, 0]])
    assert backend(cannery.roi_align_rotated, torch.ones(1, 2, 4, 4), rois, 2).abs().sum() == 0


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_halves_and_channels_last(backend, dtype):
    features, rois = torch.randn(2, 8, 9, 9).to(dtype), random_rois(6, 2, 9, 6)
    expected = backend(cannery.roi_align_rotated, features.float(), rois, 3)
    last = backend(cannery.roi_align_rotated, features.contiguous(memory_format=torch.channels_last), rois, 3)
    assert torch.equal(last, expected.to(dtype))


def test_the_result_keeps_the_layout_and_the_bits_for_any_threads():
    features, rois = torch.randn(2, 100, 9, 9), random_rois(50, 2, 9, 6)
    results = []
    for threads, layout in ((1, torch.contiguous_format), (3, torch.channels_last)):
        laid_out = features.contiguous(memory_format=layout)
        with using_threads(threads):
            results.append(with_gradient(cannery.roi_align_rotated, laid_out, rois, 3))
        assert results[-1][0].is_contiguous(memory_format=layout)
    torch.testing.assert_close(*results, atol=0, rtol=0)


def test_the_gradient_agrees_with_finite_differences():
    features = torch.randn(2, 2, 4, 5, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda x: cannery.roi_align_rotated(x, random_rois(4, 2, 5, 4), 2), features
    )


def test_the_drop_in_forms_turn_counter_clockwise():
    features, rois = torch.randn(1, 3, 9, 9), random_rois(5, 1, 18, 12)
    expected = exact_roi_align(features, rois, (2, 3), 0.5, 2, clockwise=False).float()
    torch.testing.assert_close(
        mmcv.RoIAlignRotated(out_size=(2, 3), spatial_scale=0.5, sample_num=2)(features, rois), expected
    )
    torch.testing.assert_close(mx_driving.roi_align_rotated(features, rois, 0.5, 2, 2, 3), expected)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"features": torch.ones(3, 4, 4)}, r"features must have shape \[B, C, H, W\]"),
        ({"rois": torch.ones(2, 5)}, r"rois must have shape \[K, 6\]"),
        ({"output_size": 0}, "output_size must be from 1 to 512"),
        ({"output_size": (1, 2, 3)}, "output_size must be an int or two"),
        ({"sampling_ratio": -1}, "sampling_ratio must be from 0 to 64"),
    ],
)
def test_bad_arguments_are_named(changes, complaint):
    arguments = {"features": torch.ones(1, 3, 4, 4), "rois": torch.ones(2, 6), "output_size": 2}
    with pytest.raises(ValueError, match=complaint):
        cannery.roi_align_rotated(**arguments | changes)

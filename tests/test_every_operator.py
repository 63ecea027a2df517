"""What holds for every operator. A spec's samples are all that a new one needs to be covered."""

import pytest
import torch
from torch.utils._pytree import tree_leaves

import cannery
from cannery._runtime.cpu import has_cpu_path
from cannery._runtime.samples import assert_results_agree, reference_place, sample_arguments, torch_op
from cannery._runtime.specs import specs
from cannery._spec.spec import RandomTensor
from support.samples import Sample, each_operator, on_tensors

SPECS = list(specs().values())


def chip_rows():
    """Every type row on an operator's first chip; on the others, the first and last rows."""
    for spec in SPECS:
        for soc in spec.chips:
            rows = spec.rows_on(soc)
            for row in rows if soc == spec.chips[0] else rows[:: max(1, len(rows) - 1)]:
                types = dict.fromkeys(row.values())
                yield pytest.param(spec, soc, row, id="-".join([spec.name, soc, *types]))


@pytest.mark.parametrize(("spec", "soc", "row"), list(chip_rows()))
def test_each_chip_agrees_with_the_reference(spec, soc, row):
    for arguments in sample_arguments(spec, row):
        with reference_place(spec):
            expected = torch_op(spec)(*arguments)
        with cannery.simulate(soc) as run:
            assert_results_agree(spec, torch_op(spec)(*arguments), expected)
        assert len(run.launches) == 1
        assert run.cycles > 0


@each_operator
def test_opcheck(spec):
    arguments = Sample(spec).arguments
    is_gradient = spec.name.endswith("_grad")
    arguments = on_tensors(lambda x: x.requires_grad_(x.is_floating_point() and not is_gradient), arguments)
    with reference_place(spec):
        assert set(torch.library.opcheck(torch_op(spec), tuple(arguments)).values()) == {"SUCCESS"}


@each_operator
def test_compiles_whole_with_symbolic_sizes(spec):
    operator = torch_op(spec)
    torch._dynamo.reset()
    compiled = torch.compile(lambda *args: operator(*args), fullgraph=True, dynamic=True, backend="aot_eager")
    arguments = Sample(spec).arguments
    with reference_place(spec):
        torch.testing.assert_close(compiled(*arguments), operator(*arguments), rtol=0, atol=0, equal_nan=True)


@each_operator
def test_meta_tensors_give_the_real_shapes_and_types(spec):
    for arguments in sample_arguments(spec, spec.npu_rows[-1]):
        with reference_place(spec):
            real = tree_leaves(torch_op(spec)(*arguments))
        meta = tree_leaves(torch_op(spec)(*on_tensors(lambda x: x.to("meta"), arguments)))
        assert [(x.shape, x.dtype, x.is_meta) for x in meta] == [(x.shape, x.dtype, True) for x in real]


@each_operator
def test_views_give_the_same_result_and_stay_untouched(spec, backend):
    if backend.is_cpu and not has_cpu_path(spec):
        pytest.skip("no CPU path")
    arguments = Sample(spec).arguments
    views = on_tensors(lambda x: torch.stack([torch.zeros_like(x), x], dim=-1)[..., 1], arguments)
    result = backend(torch_op(spec), *views)
    torch.testing.assert_close(result, backend(torch_op(spec), *arguments), rtol=0, atol=0, equal_nan=True)
    # Such views are copied on their way in; the contiguous arguments reach the kernel themselves.
    for used in (views, arguments):
        for given, value in zip(used, Sample(spec).arguments, strict=True):
            assert torch.equal(given, value) if isinstance(given, torch.Tensor) else given == value


@each_operator
def test_an_unsupported_type_is_refused_by_name(spec):
    first, *others = Sample(spec).arguments
    with reference_place(spec), pytest.raises(TypeError, match=f"{spec.inputs[0].name} must be .* complex64"):
        torch_op(spec)(first.to(torch.complex64), *others)


@pytest.mark.parametrize(
    "spec", [s for s in SPECS if sum(isinstance(v, RandomTensor) for v in s.samples[0].values()) > 1]
)
def test_tensors_on_different_devices_are_refused(spec):
    first, *others = Sample(spec).arguments
    with pytest.raises(ValueError, match="on one device"):
        torch_op(spec)(first.to("meta"), *others)

"""What holds for every operator. A spec's samples are all that a new one needs to be covered."""

import importlib
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest
import torch

import cannery
from cannery._operator import Operator
from cannery._package import installed_package
from cannery._runtime.cpu import has_cpu_path
from cannery._runtime.samples import assert_results_agree, reference_place, sample_arguments, torch_op
from cannery._runtime.torch_internals import leaves, on_tensors
from cannery._spec.spec import Spec, TypeRow
from cannery.testing._arbitrary import arbitrary_arguments
from cannery.testing._backend import Backend


def chip_cases(specs: Iterable[Spec]) -> Iterator[Any]:
    """Every type row on an operator's first chip; on the others, the first and last rows."""
    for spec in specs:
        for soc in spec.chips:
            rows = spec.rows_on(soc)
            for row in rows if soc == spec.chips[0] else rows[:: max(1, len(rows) - 1)]:
                yield pytest.param(
                    spec, soc, row, id="-".join([spec.name, soc, *dict.fromkeys(row.values())])
                )


def _first_sample(spec: Spec) -> list[Any]:
    return next(sample_arguments(spec, spec.rows_on(spec.chips[0])[0]))


def _operator(spec: Spec) -> Operator:
    defined = vars(importlib.import_module(f"{spec.package}._ops.{spec.name}")).values()
    return next(value for value in defined if isinstance(value, Operator) and value.spec is spec)


def _assert_identical(actual: Any, expected: Any) -> None:
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


def _skip_unless_it_runs(spec: Spec, backend: Backend) -> None:
    if not (has_cpu_path(spec) if backend.is_cpu else backend.chip in spec.chips):
        pytest.skip(f"{spec.name} does not run on {backend.name}")


class EveryOperator:
    """Derive a class whose name starts with Test, and set `package` to the name of an installed package."""

    package: str

    def test_each_chip_writes_its_outputs_and_agrees_with_the_reference(
        self, spec: Spec, soc: str, row: TypeRow
    ) -> None:
        """Without a CPU path the first chip is the reference, and only the operator's own tests judge it."""
        for arguments in sample_arguments(spec, row):
            with cannery.simulate(soc) as run:
                result = torch_op(spec)(*arguments)
            assert len(run.launches) == any(tensor.numel() for tensor in leaves(result))
            # Outputs start with all bits set. An integer may well be -1, but arithmetic gives no such NaN.
            for output, tensor in zip(spec.outputs, leaves(result), strict=True):
                if tensor.is_floating_point() or tensor.dtype == torch.bool:
                    octets = tensor.flatten().view(torch.uint8).view(-1, tensor.itemsize)
                    unwritten = int((octets == 0xFF).all(1).sum())
                    assert not unwritten, f"the kernel left {unwritten} elements of {output.name} unwritten"
            if has_cpu_path(spec) or (soc != spec.chips[0] and row in spec.rows_on(spec.chips[0])):
                with reference_place(spec):
                    assert_results_agree(spec, result, torch_op(spec)(*arguments))

    def test_opcheck(self, spec: Spec) -> None:
        wants_grad = not spec.name.endswith("_grad")
        arguments = on_tensors(
            lambda x: x.requires_grad_(wants_grad and x.is_floating_point()), _first_sample(spec)
        )
        with reference_place(spec):
            assert set(torch.library.opcheck(torch_op(spec), tuple(arguments)).values()) == {"SUCCESS"}

    def test_compiles_whole_with_symbolic_sizes(self, spec: Spec) -> None:
        operator, arguments = torch_op(spec), _first_sample(spec)
        torch.compiler.reset()
        compiled = torch.compile(
            lambda *args: operator(*args), fullgraph=True, dynamic=True, backend="aot_eager"
        )
        with reference_place(spec):
            _assert_identical(compiled(*arguments), operator(*arguments))

    def test_meta_tensors_give_the_real_shapes_and_types(self, spec: Spec) -> None:
        for arguments in sample_arguments(spec, spec.rows_on(spec.chips[0])[-1]):
            with reference_place(spec):
                real = leaves(torch_op(spec)(*arguments))
            meta = leaves(torch_op(spec)(*on_tensors(lambda x: x.to("meta"), arguments)))
            assert [(x.shape, x.dtype, x.is_meta) for x in meta] == [(x.shape, x.dtype, True) for x in real]

    @pytest.mark.filterwarnings(
        "ignore::DeprecationWarning", "ignore::FutureWarning", "ignore::torch.jit.TracerWarning"
    )
    def test_each_exports_as_one_onnx_node(self, tmp_path: Path) -> None:
        """All in one model, because an export takes seconds."""
        onnx = pytest.importorskip("onnx")
        pytest.importorskip("onnxscript")
        specs = list(installed_package(self.package).specs.values())
        calls = [(_operator(spec), _first_sample(spec)) for spec in specs]

        class Model(torch.nn.Module):
            def forward(self, *tensors: torch.Tensor) -> Any:
                supply, results = iter(tensors), []
                for operator, arguments in calls:
                    with reference_place(operator.spec):
                        results.append(operator(*on_tensors(lambda _: next(supply), arguments)))
                return results

        inputs = tuple(value for _, arguments in calls for value in arguments if torch.is_tensor(value))
        torch.onnx.export(Model().eval(), inputs, tmp_path / "model.onnx", verbose=False)
        model = onnx.load(tmp_path / "model.onnx")
        onnx.checker.check_model(model, full_check=True)
        nodes = [(node.op_type, len(node.output)) for node in model.graph.node if node.domain == self.package]
        assert sorted(nodes) == sorted((spec.op_type, len(spec.outputs)) for spec in specs)

    def test_views_give_the_same_result_and_stay_untouched(self, spec: Spec, backend: Backend) -> None:
        _skip_unless_it_runs(spec, backend)
        arguments = _first_sample(spec)
        views = on_tensors(lambda x: torch.stack([torch.zeros_like(x), x], dim=-1)[..., 1], arguments)
        _assert_identical(backend(torch_op(spec), *views), backend(torch_op(spec), *arguments))
        # Such views are copied on their way in; the contiguous arguments reach the kernel themselves.
        for used in (views, arguments):
            for given, value in zip(used, _first_sample(spec), strict=True):
                assert torch.equal(given, value) if isinstance(given, torch.Tensor) else given == value

    @pytest.mark.backends("cpu", "ascend910b", "ascend950")
    def test_arbitrary_input_is_refused_or_answered_like_plain_copies(
        self, spec: Spec, backend: Backend
    ) -> None:
        _skip_unless_it_runs(spec, backend)
        chance, generator = random.Random(spec.name), torch.Generator().manual_seed(0)
        # Each further row would be one more kernel to compile.
        rows = spec.cpu_rows if backend.chip is None else [spec.rows_on(backend.chip)[i] for i in (0, -1)]
        answers = 0
        for _ in range(300 if backend.is_cpu else 25):
            arguments = arbitrary_arguments(spec, chance.choice(rows), chance, generator)
            try:
                result = backend(torch_op(spec), *arguments)
            except ValueError as error:
                assert re.search(r"\b(must|needs?|may|takes)\b", str(error)), "a refusal says what is allowed"
                continue
            _assert_identical(
                result, backend(torch_op(spec), *on_tensors(torch.Tensor.contiguous, arguments))
            )
            answers += 1
        assert answers >= 5

    def test_an_unsupported_type_is_refused_by_name(self, spec: Spec) -> None:
        first, *others = _first_sample(spec)
        with (
            reference_place(spec),
            pytest.raises(TypeError, match=f"{spec.inputs[0].name} must be .* complex64"),
        ):
            torch_op(spec)(first.to(torch.complex64), *others)

    def test_tensors_on_different_devices_are_refused(self, spec: Spec) -> None:
        first, *others = _first_sample(spec)
        if not any(map(torch.is_tensor, others)):
            pytest.skip("the first sample has one tensor")
        with pytest.raises(ValueError, match="on one device"):
            torch_op(spec)(first.to("meta"), *others)

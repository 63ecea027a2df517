import acme_ops
import pytest
import torch

import cannery

X = torch.tensor([1.0, 2.0, -4.0, 8.0, 16.0])
MASK = torch.tensor([True, True, True, False, True])


def test_lists_defaults_and_bool_tensors(backend):
    sums, positive = backend(acme_ops.weighted_sums, X, MASK, [2, 2])
    assert sums.tolist() == [[17, -1], [-4, 0]]
    assert positive.tolist() == [True, True, False, True, True]
    assert backend(acme_ops.weighted_sums, X, MASK, (1, 2), [1, 2, 3])[0].tolist() == [[21, 4]]


def test_a_zeroed_output_is_zeroed_at_every_size(backend):
    for rows in (1, 300, 2, 1000):
        sums, _ = backend(acme_ops.weighted_sums, X, MASK, [rows, 5])
        assert sums[0].tolist() == [1, -1, -4, 0, 16]
        assert not sums[1:].any()


def test_a_check_shows_a_list(backend):
    with pytest.raises(ValueError, match=r"sizes must be two numbers from 1 to 1000, got \[2, -1\]"):
        backend(acme_ops.weighted_sums, X, MASK, [2, -1])


@pytest.mark.backends("ascend910b")
def test_beside_an_operator_of_cannery(backend):
    def both(x, y):
        return acme_ops.squared_difference(cannery.hypot(x, y), x)

    assert backend(both, torch.tensor([3.0]), torch.tensor([4.0])).tolist() == pytest.approx([4])

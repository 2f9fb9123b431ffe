"""How references and hidden units are chosen."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mlm_nb import EMLMRegressor

from conftest import GRID, assert_close, assert_learned, build, output, plain, problem

METHODS = pytest.mark.parametrize("method", ["maximin", "random"])


@METHODS
def test_references_are_rows_and_a_prefix_of_the_next_size(DistanceBased, method):
    X, y = problem(DistanceBased())
    X = 100 * X + 7
    small, large = (plain(DistanceBased, size, references=method, scaling="robust").fit(X, y) for size in (15, 16))
    np.testing.assert_array_equal(small.reference_indices_, large.reference_indices_[:15])
    np.testing.assert_allclose(large.references_, X[large.reference_indices_])


def test_hidden_units_are_uniform_and_a_prefix_of_the_next_size(ELM):
    X, y = problem(ELM())
    small, large = (ELM.from_paper(size, random_state=0).fit(X, y).hidden_weights_ for size in (50, 51))
    assert large.shape == (51, 4)
    np.testing.assert_array_equal(small, large[:50])
    np.testing.assert_allclose(np.quantile(large, [0, 0.25, 0.5, 0.75, 1]), [-1, -0.5, 0, 0.5, 1], atol=0.2)
    assert np.abs(large).max() <= 1


def test_the_seed_changes_a_random_basis(Published):
    X, y = problem(Published())
    first, second = (output(Published.from_paper(6, random_state=seed).fit(X, y), GRID) for seed in (0, 1))
    assert np.abs(first - second).max() > 1e-3


@METHODS
@pytest.mark.parametrize(("size", "expected"), [(1, 1), (10, 10), (0.25, 10), (1.0, 40), (1000, 40)])
def test_size_counts_distinct_rows_with_positive_weight(DistanceBased, method, size, expected):
    X, y = (np.concatenate([part, part]) for part in problem(DistanceBased(), 50))
    weights = np.tile(np.arange(50) >= 10, 2).astype(float)
    model = plain(DistanceBased, size, references=method).fit(X, y, sample_weight=weights)
    assert model.n_references_ == len(np.unique(model.references_, axis=0)) == expected
    assert weights[model.reference_indices_].all()


def test_each_maximin_reference_is_the_row_farthest_from_those_before():
    X, y = problem(EMLMRegressor())
    chosen = plain(EMLMRegressor, 20, references="maximin").fit(X, y).reference_indices_
    farthest = np.minimum.accumulate(cdist(X, X[chosen]), axis=1).argmax(axis=0)
    np.testing.assert_array_equal(chosen[1:], farthest[:-1])


def test_given_references_override_the_size_and_lose_their_repeats(EMLM):
    points = np.random.default_rng(3).uniform(size=(40, 3))
    model = build(EMLM, 5, references=np.vstack([points, points[:3]]))
    assert_learned(model.fit(*problem(model)))
    np.testing.assert_allclose(model.references_, points)


def test_min_max_scaling_drops_constant_columns(Published):
    X, y = problem(Published())
    narrow = Published.from_paper(8, random_state=0).fit(X, y)
    wide = Published.from_paper(8, random_state=0).fit(np.insert(X, 1, 5.0, axis=1), y)
    assert_close(output(wide, np.insert(GRID, 1, -40.0, axis=1)), output(narrow, GRID), 1e-6)

"""Changes to the data that must not change the model."""

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.base import clone, is_classifier

from conftest import GRID, assert_close, build, fixed_basis, output, plain, problem, solver_tolerance

# Every example costs fits, so there are few, and failures are not shrunk. The fixtures are classes and hold no state.
few_examples = settings(
    max_examples=4,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
seeds = st.integers(0, 2**16)
factors = st.floats(-6, 6).map(lambda exponent: 10.0**exponent)
shifts = st.floats(-1e3, 1e3)


@few_examples
@given(seed=seeds, scale=st.tuples(*[factors] * 4).map(np.array), shift=st.tuples(*[shifts] * 4).map(np.array))
def test_units_of_the_inputs_and_the_target(Estimator, seed, scale, shift):
    model = build(Estimator)
    X, y = problem(model, 60, seed, noise=0.1)
    expected = output(model.fit(X, y), GRID)
    y_scale, y_shift = (1, 0) if is_classifier(model) else (scale[3], shift[3])
    model.fit((X + shift[:3]) * scale[:3], (y + y_shift) * y_scale)
    actual = output(model, (GRID + shift[:3]) * scale[:3]) / y_scale - y_shift
    assert_close(actual, expected, solver_tolerance(model))


@few_examples
@given(seed=seeds, shift=st.floats(-1e6, 1e6))
def test_rigid_motion_of_unscaled_inputs(DistanceBased, seed, shift):
    model = plain(DistanceBased, 12)
    X, y = problem(model, seed=seed, noise=0.1)
    rotation = ortho_group.rvs(3, random_state=seed)
    moved = clone(model).fit(X @ rotation + shift, y)
    assert_close(output(moved, GRID @ rotation + shift), output(model.fit(X, y), GRID), solver_tolerance(model))


@few_examples
@given(order=st.permutations(range(60)))
def test_order_of_the_rows(Linear, order):
    model = fixed_basis(Linear)
    X, y = problem(model, 60)
    assert_close(output(clone(model).fit(X[order], y[order]), GRID), output(model.fit(X, y), GRID), 1e-6)


@few_examples
@given(seed=seeds, factor=factors)
def test_weights_act_as_repeats_whatever_their_unit(Linear, seed, factor):
    model = fixed_basis(Linear)
    X, y = problem(model, 60, seed)
    counts = np.random.default_rng(seed).integers(0, 4, 60)
    repeated = clone(model).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_close(output(model.fit(X, y, sample_weight=counts * factor), GRID), output(repeated, GRID), 1e-6)


@few_examples
@given(renaming=st.permutations(range(3)).map(np.array))
def test_names_of_the_classes(Classifier, renaming):
    model = plain(Classifier)
    X, y = problem(model)
    assert_close(output(clone(model).fit(X, renaming[y]), GRID)[:, renaming], output(model.fit(X, y), GRID), 1e-6)


@few_examples
@given(rows=st.lists(st.integers(0, len(GRID) - 1), min_size=1, max_size=20))
def test_the_other_rows_of_a_query(Estimator, rows):
    model = plain(Estimator, 12)
    model.fit(*problem(model))
    with_a_far_row = output(model, np.vstack([GRID, np.full(3, 1e8)]))
    np.testing.assert_allclose(output(model, GRID[rows]), with_a_far_row[rows], rtol=0, atol=1e-7)

"""What the learned metric, the powers of the target and the log loss add."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from mlm_nb import ELMRegressor, EMLMClassifier, EMLMRegressor

from conftest import GRID, assert_close, assert_learned, build, output, problem, signal


def error(model, X, truth):
    return np.sqrt(np.mean((model.predict(X) - truth) ** 2, axis=0))


def test_a_smooth_function_is_fitted_below_its_noise():
    X, y = problem(EMLMRegressor(), 200, noise=0.01)
    assert error(EMLMRegressor().fit(X, y), GRID, signal(GRID)) < 0.007


def test_a_linear_trend_goes_on():
    X = (rng := np.random.default_rng(0)).uniform(0, 10, (200, 2))
    model = EMLMRegressor().fit(X, 2 * X[:, 0] + np.sin(X[:, 1]) + rng.normal(0, 0.1, 200))
    np.testing.assert_allclose(model.predict([[-10, 0.1], [20, 0.1], [30, 0.1]]), [-20, 40, 60], rtol=0.1)


def test_columns_over_orders_of_magnitude():
    Z = np.random.default_rng(0).normal(size=(1500, 3))
    assert (
        error(EMLMRegressor().fit(np.exp(2 * Z[:500]), Z[:500].sum(axis=1)), np.exp(2 * Z[500:]), Z[500:].sum(axis=1))
        < 0.25
    )


def test_a_row_number_that_goes_on_does_no_harm():
    X, y = problem(EMLMRegressor(), 400, noise=0.1)
    numbered = error(EMLMRegressor().fit(np.c_[X, :400], y), np.c_[GRID, 400:1300:3], signal(GRID))
    assert numbered < 1.5 * error(EMLMRegressor().fit(X, y), GRID, signal(GRID))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_skewed_target_keeps_its_mean(sign):
    X, mean = (rng := np.random.default_rng(0)).random((700, 3)), lambda X: sign * np.exp(3 * X[:, 0] + X[:, 1])
    y = mean(X) * rng.gamma(3, 1 / 3, 700)
    model = EMLMRegressor().fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.02)
    assert error(model, GRID, mean(GRID)) < error(EMLMRegressor(learn_metric=False).fit(X, y), GRID, mean(GRID))


@pytest.mark.parametrize(
    "model", [EMLMRegressor(), EMLMRegressor(60, learn_metric=False), ELMRegressor(random_state=0)], ids=repr
)
def test_a_noisy_output_does_not_spoil_a_clean_one(model):
    X, y = problem(model, 300, noise=0.005)
    Y = np.c_[y, X + np.random.default_rng(1).normal(size=X.shape)]
    alone = error(model.fit(X, y), GRID, signal(GRID))
    together = model.fit(X, Y).predict(GRID)
    assert np.std(together[:, 0] - signal(GRID)) < 1.5 * alone and model.alpha_[0] < model.alpha_[1:].min()
    assert_close(model.set_params(alpha=model.alpha_).fit(X, Y).predict(GRID), together, 1e-5)


def test_the_log_loss_for_every_basis(Classifier):
    model = build(Classifier, loss="log")
    assert_learned(model.fit(*problem(model)))


def test_the_log_loss_does_not_stream():
    model = EMLMClassifier(loss="log")
    with pytest.raises(ValueError, match="all rows at once"):
        model.partial_fit(*problem(model))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_match_the_true_models(n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4500, 5))
    y = (2 * X[:, :n_classes] + rng.gumbel(size=(4500, n_classes))).argmax(axis=1)
    ours, best = (
        log_loss(y[500:], m.fit(X[:500], y[:500]).predict_proba(X[500:]))
        for m in (EMLMClassifier(), LogisticRegression())
    )
    assert ours < 1.05 * best


def test_classes_on_a_few_levels_get_their_observed_rates():
    level = (rng := np.random.default_rng(0)).integers(4, size=2000)
    rates, X = np.array([0.05, 0.7, 0.3, 0.95]), np.array([*"abcd"])[:, None]
    model = EMLMClassifier().fit(X[level], rng.random(2000) < rates[level])
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], rates, atol=0.05)


@pytest.mark.parametrize("Model", [EMLMRegressor, EMLMClassifier])
def test_units_and_row_order_do_not_matter_when_the_likelihood_takes_blocks(Model):
    X, y = problem(Model(), 1000, noise=0.02)
    moved = Model().fit(((X + 77) * [1e-3, 3, 1e4])[::-1], y[::-1])
    assert_close(output(moved, (GRID + 77) * [1e-3, 3, 1e4]), output(Model().fit(X, y), GRID), 1e-3)


def test_probabilities_stay_sharp_when_a_stream_goes_on_from_a_blend():
    X, y = problem(EMLMClassifier(), 160, noise=0.1)
    model = EMLMClassifier().fit(X[:150], y[:150])
    before = model.predict_proba(GRID).max(axis=1).mean()
    assert model.partial_fit(X[150:], y[150:]).predict_proba(GRID).max(axis=1).mean() == pytest.approx(before, abs=0.1)


def test_two_columns_are_found_among_thousands():
    X = np.random.default_rng(0).normal(size=(700, 3000))
    y = X[:, 0] + X[:, 1] > 0
    assert EMLMClassifier().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.85

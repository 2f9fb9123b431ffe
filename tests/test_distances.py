"""`distance`: names, functions and precomputed matrices."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import mlm_nb
from mlm_nb import EMLMRegressor, MLMRegressor, defaults, load, multilaterate, save, size_path

from conftest import GRID, NAMES, assert_close, assert_learned, build, contaminate, min_max, output, problem, signal

X, Y = problem(EMLMRegressor())
D = cdist(X, X)


def manhattan(A, B):
    return np.abs(A[:, None] - B).sum(axis=2)


@pytest.mark.parametrize("name", ["cityblock", "chebyshev", "canberra"])
@pytest.mark.parametrize("form", ["name", "function", "precomputed"])
def test_from_paper_is_the_literal_equations(name, form):
    Z, queries = min_max(X)(X), min_max(X)(GRID)
    distance = {"name": name, "function": lambda A, B: cdist(A, B, name)}.get(form, form)
    given, asked = (cdist(Z, Z, name), cdist(queries, Z, name)) if form == "precomputed" else (X, GRID)
    emlm, mlm = (
        Model.from_paper(25, distance=distance, random_state=0).fit(given, Y) for Model in (EMLMRegressor, MLMRegressor)
    )
    H, new = (cdist(rows, Z[emlm.reference_indices_], name) for rows in (Z, queries))
    assert_close(emlm.predict(asked), new @ np.linalg.solve(H.T @ H + 1e-6 * 150 / 25 * np.eye(25), H.T @ Y), 1e-6)
    anchors = Y[mlm.reference_indices_, None]
    B = np.linalg.lstsq(H, cdist(Y[:, None], anchors), rcond=None)[0]
    assert_close(mlm.predict(asked), multilaterate(anchors, new @ B)[:, 0], 1e-6)


@pytest.mark.parametrize("size", [None, 40])
def test_precomputed_euclidean_distances_are_the_coordinates(DistanceBased, size):
    model = build(DistanceBased, size, distance="precomputed")
    X, y = problem(model, noise=0.1)
    X, y, weights = np.r_[X, X[:9]], np.r_[y, y[:9]], np.arange(159) % 4
    twin = clone(model).set_params(distance="euclidean", scaling=None)
    twin = twin.set_params(learn_metric=False) if "learn_metric" in twin.get_params() else twin
    model.fit(cdist(X, X), y, weights)
    assert_close(output(model, cdist(GRID, X)), output(twin.fit(X, y, weights), GRID), 1e-6)
    assert (model.penalty_, model.distance_power_) == ("smooth", 1)


def test_a_name_a_function_and_a_matrix_agree(DistanceBased):
    X, y = problem(DistanceBased())
    name, function = (build(DistanceBased, distance=d, scaling=None).fit(X, y) for d in ("manhattan", manhattan))
    assert_learned(name)
    assert_close(output(function, GRID), output(name, GRID), 1e-6)
    matrix = build(DistanceBased, distance="precomputed").fit(manhattan(X, X), y)
    assert_close(output(matrix, manhattan(GRID, X)), output(name, GRID), 1e-6)


@pytest.mark.parametrize("name", ["cityblock", "chebyshev", "sqeuclidean"])
@pytest.mark.parametrize("checked_rows", [2500, 100])
def test_defaults_beat_tuned_neighbours_on_an_interaction(name, checked_rows, monkeypatch):
    monkeypatch.setattr(defaults, "CHECKED_ROWS", checked_rows)
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (1300, 3))
    truth, between = X[:, 0] * X[:, 1] + X[:, 2] / 4, cdist(X, X[:300], name)
    y = truth[:300] + rng.normal(0, 0.05, 300)
    grid = {"n_neighbors": [1, 3, 5, 9], "weights": ["uniform", "distance"]}
    ours, theirs = EMLMRegressor(distance="precomputed"), GridSearchCV(KNeighborsRegressor(metric="precomputed"), grid)
    scores = [model.fit(between[:300], y).score(between[300:], truth[300:]) for model in (ours, theirs)]
    assert scores[0] > scores[1]
    lower, upper = ours.predict_interval(between[300:])
    new = truth[300:] + rng.normal(0, 0.05, 1000)
    assert np.mean((lower <= new) & (new <= upper)) == pytest.approx(0.9, abs=0.06)


def test_the_smooth_penalty_is_kept_only_for_negative_type():
    used = [EMLMRegressor(distance=d, learn_metric=False).fit(X, Y).penalty_ for d in ("cityblock", "chebyshev")]
    assert used == ["smooth", "ridge"]


@pytest.mark.parametrize(
    "name",
    [
        "braycurtis",
        "correlation",
        "cosine",
        "hamming",
        "jaccard",
        "jensenshannon",
        "mahalanobis",
        "minkowski",
        "russellrao",
        "seuclidean",
    ],
)
def test_names_of_scipy_learn_and_do_not_depend_on_the_batch(name):
    flags = np.c_[np.ones(300), np.zeros(300), np.random.default_rng(0).random((300, 8)) < 0.5]
    y = flags[:, 2:5].sum(axis=1)
    model = EMLMRegressor(distance=name, scaling=None).fit(flags[:200], y[:200])
    assert model.score(flags[200:], y[200:]) > 0.8
    assert model.predict(flags[-1:]) == pytest.approx(model.predict(flags)[-1:])


def test_a_function_sees_only_real_rows():
    def look_up(A, B):
        assert not (A % 1).any() and not (B % 1).any()
        return D[np.ix_(A[:, 0].astype(int), B[:, 0].astype(int))]

    numbers = np.arange(150)[:, None]
    model = EMLMRegressor(distance=look_up, scaling=None).fit(numbers[:100], Y[:100])
    assert model.score(numbers[100:], Y[100:]) > 0.9 and np.isfinite(model.predict_interval(numbers[100:])).all()


def test_outliers_are_found_from_distances_alone():
    y, planted = contaminate(Y, 0.15)
    model = mlm_nb.RobustEMLMRegressor(distance="precomputed").fit(cdist(X, X, "chebyshev"), y)
    assert np.mean(model.outlier_mask_ == planted) > 0.97


def test_cross_validation_groups_and_recalibration_cut_the_matrix():
    model = EMLMRegressor(distance="precomputed")
    twin = EMLMRegressor(scaling=None, learn_metric=False)
    assert_close(cross_val_predict(model, D, Y, cv=3), cross_val_predict(twin, X, Y, cv=3), 1e-6)
    groups = np.arange(150) // 3
    assert_close(model.fit(D, Y, groups=groups).predict(D), twin.fit(X, Y, groups=groups).predict(X), 1e-6)
    lower, upper = model.recalibrate(cdist(GRID, X), signal(GRID) + 5).predict_interval(cdist(GRID, X))
    assert np.mean((lower <= signal(GRID) + 5) & (signal(GRID) + 5 <= upper)) > 0.85


def test_other_forms_of_a_matrix():
    model = EMLMRegressor(distance="precomputed")
    expected, names = model.fit(D, Y).predict(D), [f"row {i}" for i in range(150)]
    for form in D.astype("f4"), 1e-20 * D, D.tolist(), pd.DataFrame(D, names, names), np.asfortranarray(D):
        assert_close(clone(model).fit(form, Y).predict(form), expected, 1e-4)
    assert_close(model.predict(da.from_array(D, 40)).compute(), expected, 1e-9)
    assert D.diagonal().max() == 0 and not hasattr(model, "partial_fit") and not hasattr(model, "feature_importances_")


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (D[:, :100], "square"),
        (np.where(D > 1, -D, D), "Negative"),
        (np.where(D > 1, np.nan, D), "NaN"),
        (np.where(D > 1, np.inf, D), "infinity"),
        (D + np.triu(D), "not symmetric"),
        (np.exp(-D), "similarity"),
        (np.corrcoef(X), "similarity"),
        (csr_array(D), "dense"),
        (da.from_array(D), "in memory"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_cause(matrix, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        MLMRegressor(distance="precomputed").fit(matrix, Y)


@pytest.mark.parametrize(
    ("queries", "cause"), [(D[:5, :100], "150 features"), (-D[:5], "Negative"), (np.full((2, 150), np.nan), "NaN")]
)
def test_bad_queries_are_refused(queries, cause):
    with pytest.raises(ValueError, match=cause):
        EMLMRegressor(distance="precomputed").fit(D, Y).set_params(distance="euclidean").predict(queries)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        (dict(distance="euclidian"), "euclidian"),
        (dict(distance=3), "distance must be"),
        (dict(distance=lambda a, b: np.abs(a - b).sum()), "two 2-D arrays"),
        (dict(distance=lambda A, B: np.exp(-cdist(A, B))), "similarity"),
        (dict(distance=lambda A, B: -cdist(A, B)), "Negative"),
        (dict(distance="jensenshannon"), "NaN or infinity"),
        (dict(distance="cosine", learn_metric="full"), "needs the Euclidean"),
    ],
)
def test_a_bad_distance_is_refused_with_its_cause(params, cause):
    with pytest.raises(ValueError, match=cause):
        EMLMRegressor(**params).fit(X, Y)


@pytest.mark.parametrize("distance", ["mahalanobis", "chebyshev", "precomputed"])
def test_saving(DistanceBased, distance, tmp_path):
    model = build(DistanceBased, 30, distance=distance)
    X, y = problem(model)
    X, queries = (manhattan(X, X), manhattan(GRID, X)) if distance == "precomputed" else (X, GRID)
    save(model.fit(X, y), tmp_path / "model.npz")
    method = "predict_proba" if is_classifier(model) else "predict_interval"
    np.testing.assert_array_equal(
        getattr(load(tmp_path / "model.npz"), method)(queries), getattr(model, method)(queries)
    )


def test_save_refuses_a_function(tmp_path):
    with pytest.raises(TypeError, match="callable.*holds no code"):
        save(EMLMRegressor(distance=manhattan).fit(X, Y), tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


def test_streams_dask_given_points_and_the_size_path_take_a_name():
    model = EMLMRegressor(60, distance="chebyshev")
    rows, y = problem(model, 900)
    assert_learned(clone(model).fit(da.from_array(rows, 300), da.from_array(y, 300)))
    assert_learned(clone(model).set_params(references=rows[:60]).fit(rows, y))
    for batch in np.split(np.argsort(rows[:, 0]), 6):
        model.partial_fit(rows[batch], y[batch])
    assert_learned(model)
    paper = EMLMRegressor.from_paper(40, distance="chebyshev", random_state=0)
    refit = np.mean((paper.fit(X, Y).predict(X) - Y) ** 2)
    assert size_path(paper, X, Y, [10, 40]).train_mse[-1] == pytest.approx(refit)


def test_class_weights_and_probabilities_with_precomputed_distances():
    model = mlm_nb.EMLMClassifier(distance="precomputed")
    X, y = problem(model, noise=0.5)
    between, queries = manhattan(X, X), manhattan(GRID, X)
    scores, probabilities = model.fit(between, y).decision_function(queries), model.predict_proba(queries)
    np.testing.assert_array_equal(scores.argmax(axis=1), probabilities.argmax(axis=1))
    assert np.mean(model.set_params(class_weight={0: 1e4}).fit(between, y).predict(queries) == 0) > 0.8
    assert set(model.fit(between, y, sample_weight=y == 1).predict(queries)) == {1}


NO_DISTANCES = {
    "check_class_weight_classifiers": "it passes a kernel",
    "check_classifiers_one_label_sample_weights": "it passes a random square matrix",
    "check_decision_proba_consistency": "it passes coordinates",
}


@parametrize_with_checks([getattr(mlm_nb, name)(distance="precomputed") for name in NAMES if "MLM" in name])
def test_the_estimator_checks_with_precomputed_distances(estimator, check):
    if check.func.__name__ not in NO_DISTANCES:
        return check(estimator)
    with pytest.raises((ValueError, AssertionError)) as refusal:
        check(estimator)
    refusal = refusal.value.__cause__ or refusal.value
    assert "similarity" in str(refusal) or "square" in str(refusal) or "Negative" in str(refusal)

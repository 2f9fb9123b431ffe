"""The plots draw the model's own numbers, on the axes that they are given."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection, PolyCollection
from scipy.spatial.distance import cdist

from mlm_nb import EMLMRegressor, RobustEMLMRegressor, plot_fit, plot_importances, plot_weights, size_path

from conftest import build, contaminate, problem

# Matplotlib reads text between dollar signs as mathematics, and hides legend entries that start with an underscore.
AWKWARD_NAMES = ["$x$", "_a", r"from $\frac{ to $"]
x = np.linspace(0, 6, 80)[:, None]
y, _ = contaminate(np.sin(x[:, 0]) + np.random.default_rng(0).normal(0, 0.05, 80), 0.1)


@pytest.fixture
def ax():
    plt.switch_backend("agg")
    yield plt.subplots(1, 2)[1][0]  # not the current axes
    plt.close("all")


def series(ax):
    """The (n, 2) coordinates of every line and every set of markers, once the figure has rendered."""
    ax.figure.canvas.draw()
    markers = [np.asarray(each.get_offsets()) for each in ax.collections if isinstance(each, PathCollection)]
    return [line.get_xydata() for line in ax.lines] + markers


def is_drawn(ax, values):
    """Whether one series has just these horizontal coordinates, or just these vertical ones."""
    candidates = [column for points in series(ax) if len(points) == len(values) for column in points.T]
    return any(np.allclose(np.sort(column), np.sort(values)) for column in candidates)


def test_fit_shows_the_curve_its_interval_references_and_outliers(Regressor, ax):
    model = build(Regressor, 15).fit(x, y)
    assert plot_fit(model, x, y, ax=ax) is ax
    assert any(len(line) > 20 and np.allclose(model.predict(line[:, :1]), line[:, 1]) for line in series(ax))
    assert any(isinstance(each, PolyCollection) for each in ax.collections)
    if hasattr(model, "references_"):
        assert is_drawn(ax, model.references_[:, 0])
    if hasattr(model, "outlier_mask_"):
        assert is_drawn(ax, y[model.outlier_mask_])


def test_fit_of_an_uncalibrated_model_has_no_interval(ax):
    plot_fit(EMLMRegressor.from_paper(15, random_state=0).fit(x, y), x, y, ax=ax)
    assert series(ax) and not any(isinstance(each, PolyCollection) for each in ax.collections)


def test_weights_are_drawn_against_residuals(Robust, ax):
    model = build(Robust, 15).fit(x, y)
    assert plot_weights(model, x, y, ax=ax) is ax
    expected = np.column_stack([np.abs(y - model.predict(x)), model.robust_weights_])
    assert cdist(expected, np.abs(np.vstack(series(ax)))).min(axis=1).max() < 1e-6


def test_importances_are_bars_with_literal_names(EMLM, ax):
    X, target = problem(EMLM(), 80)
    model = build(EMLM).fit(pd.DataFrame(X, columns=AWKWARD_NAMES), target)
    assert plot_importances(model, ax=ax) is ax
    ax.figure.canvas.draw()
    names = [label.get_text().replace(r"\$", "$") for label in ax.get_yticklabels()]
    bars = {names[round(bar.get_center()[1])]: bar.get_width() for bar in ax.patches}
    assert bars == pytest.approx(dict(zip(AWKWARD_NAMES, model.feature_importances_, strict=True)))


@pytest.mark.parametrize("name", AWKWARD_NAMES)
@pytest.mark.parametrize("plot", [plot_fit, plot_weights])
def test_awkward_names_render_on_axes_of_the_plots_own(plot, name, ax):
    frame, target = pd.DataFrame(x, columns=[name]), pd.Series(y, name=name)
    assert series(plot(build(RobustEMLMRegressor, 15).fit(frame, target), frame, target))


def test_size_path_shows_its_three_errors(ax):
    model = EMLMRegressor.from_paper(1, random_state=0)
    path = size_path(model, *problem(model), [5, 10, 20], *problem(model, seed=1))
    assert path.plot(ax=ax) is ax
    assert all(is_drawn(ax, errors) for errors in (path.train_error, path.loo_error, path.test_error))


def test_a_fit_of_several_features_is_refused(ax):
    X, target = problem(EMLMRegressor(), 40)
    with pytest.raises(ValueError):
        plot_fit(EMLMRegressor().fit(X, target), X, target, ax=ax)

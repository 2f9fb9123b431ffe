"""Frames with text, dates and gaps are taken as they are, through every route."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier

from mlm_nb import EMLMClassifier, EMLMRegressor, load, save

from conftest import GRID, assert_close, assert_learned, build, output, plain, problem

SOILS = {"clay": 0.0, "sand": 1.0, "peat": -1.0, None: 2.0}


def table(model, n_rows=300, seed=0):
    """Every column but the last two adds to the target, and so does the absence of a depth or a soil."""
    rng = np.random.default_rng(seed)
    soil, days, wet = rng.choice(list(SOILS), n_rows), rng.integers(1000, size=n_rows), rng.random(n_rows) < 0.5
    depth, hours = np.where(rng.random(n_rows) < 0.2, np.nan, rng.random(n_rows)), rng.integers(48, size=n_rows)
    frame = pd.DataFrame({"soil": soil, "depth": depth, "wet": wet, "wait": pd.to_timedelta(hours, "h")}).assign(
        day=pd.Timestamp("2020") + pd.to_timedelta(days, "D"),
        name=[f"plot {seed}-{i}" for i in range(n_rows)],
        blank=None,
    )
    y = np.array([SOILS[s] for s in soil]) + np.nan_to_num(depth, nan=-1) + wet + hours / 48 + days / 500
    return frame, y > 2.8 if is_classifier(model) else y + rng.normal(0, 0.05, n_rows)


def assert_learned_table(model):
    assert model.score(*table(model, 500, seed=1)) > (0.88 if is_classifier(model) else 0.93)


FORMS = {
    "categories in another order": lambda f: f.astype(
        {"soil": pd.CategoricalDtype(["sand", "unused", "peat", "clay"])}
    ),
    "nullable": lambda f: f.convert_dtypes(),
    "arrow": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "other units": lambda f: f.astype({"day": "datetime64[s]", "wait": "timedelta64[ms]"}),
    "another zone": lambda f: f.assign(day=f.day.dt.tz_localize("UTC").dt.tz_convert("America/Lima")),
    "numbers and dates as text": lambda f: f.assign(depth=f.depth.map(repr), day=f.day.astype(str)),
    "objects": lambda f: f.astype(object),
    "polars": lambda f: pl.from_pandas(f).with_columns(pl.col("soil").cast(pl.Categorical), pl.col("day").dt.date()),
}


def test_every_kind_of_column_counts_and_is_saved(Estimator, tmp_path):
    model = build(Estimator)
    frame, y = table(model)
    assert_learned_table(model.fit(frame, y))
    save(model, tmp_path / "model.npz")
    np.testing.assert_array_equal(output(load(tmp_path / "model.npz"), frame), output(model, frame))
    assert b"plot 0-" not in (tmp_path / "model.npz").read_bytes().replace(b"\0", b"")


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_form_of_a_table_does_not_matter(EMLM, form):
    frame, y = table(EMLM(), 80)
    model, queries = EMLM().fit(frame, y), table(EMLM(), 50, seed=1)[0]
    assert_close(output(model, form(queries)), output(model, queries), 1e-9)
    assert_close(output(EMLM().fit(form(frame), y), queries), output(model, queries), 1e-3)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("Frame", [pd.DataFrame, pl.DataFrame])
def test_reordered_columns_are_refused(Frame):
    a, b = np.random.default_rng(0).random((2, 15))
    model = EMLMRegressor().fit(Frame({"a": a, "b": b}), a)
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(Frame({"b": b, "a": a}))


def test_the_order_of_a_tables_rows_does_not_matter(EMLM):
    frame, y = table(EMLM(), 120)
    assert_close(output(EMLM().fit(frame[::-1], y[::-1]), frame), output(EMLM().fit(frame, y), frame), 1e-3)


def test_unseen_levels_and_new_gaps_get_middling_predictions():
    frame, y = table(EMLMRegressor())
    model, clay = EMLMRegressor().fit(frame, y), frame.assign(soil="clay")
    assert 0 < np.mean(model.predict(frame.assign(soil="chalk")) - model.predict(clay)) < 1
    assert np.abs(model.predict(frame.assign(day=pd.NaT, blank="now text")) - y).max() < 1.5


def test_nan_and_masks_in_an_array(Estimator):
    X, y = problem(Estimator(), 200)
    gaps = np.random.default_rng(1).random(X.shape) < 0.04
    model = build(Estimator).fit(np.where(gaps, np.nan, X), y)
    assert_learned(model)
    masked = build(Estimator).fit(np.ma.array(np.where(gaps, -9999, X), mask=gaps), y)
    assert_close(output(masked, GRID), output(model, GRID), 1e-9)


@pytest.mark.parametrize("named", [["code"], [1], [False, True]])
def test_codes_are_categories_when_named(named):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(200), "code": rng.integers(12, size=200)})
    y, as_category = frame.x + rng.normal(size=12)[frame.code], frame.astype({"code": "category"})
    model = EMLMRegressor(categorical_features=named).fit(frame, y)
    assert_close(model.predict(frame.astype(float)), EMLMRegressor().fit(as_category, y).predict(as_category), 1e-9)


def test_a_thousand_levels_each_have_their_effect():
    rng = np.random.default_rng(0)
    x, shop = rng.random(4000), rng.integers(1000, size=4000)
    frame = pd.DataFrame({"x": x, "shop": [f"{number}a" for number in shop]})
    y = np.sin(6 * frame.x) + rng.normal(size=1000)[shop] + rng.normal(0, 0.1, 4000)
    model, known = EMLMRegressor().fit(frame[:2500], y[:2500]), np.isin(shop[2500:], shop[:2500])
    assert np.std((model.predict(frame[2500:]) - y[2500:])[known]) < 0.2


def test_a_stream_of_frames_survives_saving(LeastSquares, tmp_path):
    model = build(LeastSquares)
    frame, y = table(model, 900)
    classes = {"classes": [False, True]} if is_classifier(model) else {}
    order = np.r_[np.argsort(frame.soil[:40].fillna("")), 40:900]  # the first batch knows one soil
    for rows in np.split(order, [5, 40, 600]):
        save(model.partial_fit(frame.iloc[rows], y[rows], **classes), tmp_path / "stream.npz")
        model = load(tmp_path / "stream.npz")
    assert_learned_table(model)


def test_a_dask_frame_gives_the_in_memory_model(LeastSquares):
    model = plain(LeastSquares, 60, scaling="robust")
    frame, y = table(model)
    frame = frame.assign(y=y).sort_values("soil").reset_index(drop=True)
    lazy = dd.from_pandas(frame, 4)
    spread = clone(model).fit(lazy.drop(columns="y"), lazy.y)
    expected = output(model.fit(frame.drop(columns="y"), frame.y), frame.drop(columns="y"))
    assert_close(output(spread, lazy.drop(columns="y")).compute().to_numpy(), expected, 1e-6)


def test_references_come_back_as_given_and_can_be_given_again():
    frame, y = table(EMLMClassifier())
    model = EMLMClassifier(20, alpha=1e-3, learn_metric=False).fit(frame, y)
    assert list(model.references_[:, 4]) == list(frame.day.iloc[model.reference_indices_])
    again = EMLMClassifier(references=frame.iloc[model.reference_indices_], alpha=1e-3).fit(frame, y)
    assert_close(output(again, frame), output(model, frame), 1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("fitted", "asked"),
    [
        ([False, True], [0, 1]),
        ([1, 2], ["1.0", "2.0"]),
        (["01", "02"], [1, 2]),
        ([12345.671, 12345.672], ["12345.671", "12345.672"]),
        (pd.date_range("2020", periods=2, tz="UTC"), ["2020-01-01", "2020-01-02"]),
    ],
)
def test_a_level_is_known_in_another_form(fitted, asked):
    model = EMLMRegressor(categorical_features=[0]).fit(pd.DataFrame({"code": list(fitted) * 20}), [3, 7] * 20)
    np.testing.assert_allclose(model.predict(pd.DataFrame({"code": asked})), [3, 7], atol=0.01)


@pytest.mark.parametrize("early", [lambda frame: frame[frame.soil == "clay"], lambda frame: frame.assign(soil=None)])
def test_levels_that_come_after_a_small_fit_count(early):
    frame, y = table(EMLMRegressor())
    first = early(frame[:100])
    assert (
        EMLMRegressor().fit(first, y[first.index]).partial_fit(frame[100:], y[100:]).score(frame[100:], y[100:])
        > 0.8  # without the soil, under 0.5
    )


def test_dask_turns_booleans_with_gaps_into_text():
    frame = pd.DataFrame({"flag": [True, False, None] * 20})
    model = EMLMRegressor().fit(frame, [1, 2, 4] * 20)
    np.testing.assert_allclose(model.predict(dd.from_pandas(frame, 2)).compute(), model.predict(frame))


def test_formatted_numbers_are_not_taken_for_identifiers():
    prices = np.linspace(500, 2000, 60)
    with pytest.raises(ValueError, match="'price' holds numbers, but has '1,0"):
        EMLMRegressor().fit(pd.DataFrame({"price": [f"{price:,.2f}" for price in prices]}), prices)

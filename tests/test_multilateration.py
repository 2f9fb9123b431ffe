"""`multilaterate` finds the global minimum of equation (5) within the anchors' affine hull."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mlm_nb import multilaterate

from conftest import multilaterate_by_search, multilateration_cost

SCATTERED = np.random.default_rng(0).normal(size=(7, 3))
ANCHORS = {
    "one output": SCATTERED[:, :1],
    "two points": np.array([[-1.0], [1.0]]),
    "scattered": SCATTERED,
    "collinear": SCATTERED[:, :1] * [1, 2, -1] + 5,
    "square": np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]]),
    "rectangle": np.array([[3.0, 1], [3, -1], [-3, 1], [-3, -1]]),
    "simplex": np.eye(4),
    "repeated": SCATTERED[[0, 0, 0, 1, 1, 2, 3]],
    "constant column": np.insert(SCATTERED[:, :2], 1, 4.0, axis=1),
}
each_layout = pytest.mark.parametrize("anchors", ANCHORS.values(), ids=ANCHORS)


@each_layout
def test_never_worse_than_a_search_from_many_starts(anchors):
    random = np.random.default_rng(1).uniform(-0.5, 4, (8, len(anchors)))
    # Equal distances, and distances from above the centre, have several minima when the anchors are symmetric.
    equal = np.outer([0, 1, 10], np.ones(len(anchors)))
    lifted = np.hypot(cdist(anchors.mean(axis=0, keepdims=True) + 0.1 * np.eye(1, anchors.shape[1]), anchors), 5)
    distances = np.vstack([random, equal, lifted])
    points = multilaterate(anchors, distances)
    best = multilateration_cost(multilaterate_by_search(anchors, distances), anchors, distances)
    assert np.all(multilateration_cost(points, anchors, distances) <= best * (1 + 1e-9) + 1e-12)
    directions, offsets = (anchors - anchors[0]).T, (points - anchors[0]).T
    np.testing.assert_allclose(directions @ np.linalg.lstsq(directions, offsets, rcond=1e-10)[0], offsets, atol=1e-8)


@each_layout
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-8, 0), (1e8, 0), (1, 1e6)])
def test_exact_distances_give_the_point_back(anchors, scale, shift):
    points = np.random.default_rng(2).dirichlet(np.ones(len(anchors)), 20) @ anchors
    found = multilaterate(anchors * scale + shift, cdist(points, anchors) * scale)
    np.testing.assert_allclose((found - shift) / scale, points, atol=1e-6)


def test_anchors_at_one_point_give_that_point():
    np.testing.assert_allclose(multilaterate(np.tile([2.0, 3.0], (4, 1)), np.ones((2, 4))), [[2, 3], [2, 3]])


@pytest.mark.parametrize("distances", [np.ones((2, 6)), np.full((2, 7), np.nan)], ids=["wrong width", "NaN"])
def test_bad_distances_are_refused(distances):
    with pytest.raises(ValueError):
        multilaterate(SCATTERED, distances)

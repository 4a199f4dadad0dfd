import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from stenella.training.heads import calibration
from stenella.training.heads.ridge import fit_ridge


def test_without_copies_the_head_is_weighted_ridge_regression():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((200, 16)).astype(np.float32)
    points = (points - points.mean(axis=0)) / points.std(axis=0) * 3 + 7
    classes, weights = rng.integers(3, size=200), rng.dirichlet(np.ones(200)).astype(np.float32)
    head = fit_ridge(points, classes, weights, np.arange(200), count=3, penalty=0.01)
    unit = normalize(points - weights @ points)
    oracle = Ridge(alpha=0.01).fit(unit, np.eye(3)[classes], weights)
    np.testing.assert_allclose(head(points), oracle.predict(unit), atol=1e-4)


def test_what_differs_between_copies_of_a_window_counts_for_less():
    rng = np.random.default_rng(0)
    classes, windows = np.repeat([0, 1], 400), np.repeat(np.arange(200), 4)
    steady, fickle = rng.standard_normal(200)[windows], rng.standard_normal(800)
    points = np.float32(np.column_stack([steady, fickle]) + classes[:, None])
    head = fit_ridge(
        points, classes, np.full(800, 1 / 800, np.float32), windows, count=2, penalty=1e-3
    )
    assert head.weights[0, 1] > 1.8 * head.weights[1, 1] > 0


def test_calibration_recovers_the_curves_that_made_the_data():
    rng = np.random.default_rng(0)
    raw = rng.random(20_000)
    truth = rng.random(len(raw)) < expit(8 * raw - 5)
    line = calibration.fit_sigmoid(raw, truth, np.ones(len(raw)))
    assert line == pytest.approx((8, -5), rel=0.05)

    outputs = rng.random((8_000, 3))
    classes = (softmax(5 * outputs, axis=1).cumsum(axis=1) < rng.random((8_000, 1))).sum(axis=1)
    assert calibration.fit_slope(outputs, np.arange(8_000), classes) == pytest.approx(5, rel=0.08)


def test_a_column_that_hardly_varies_in_training_cannot_take_over_later():
    rng = np.random.default_rng(0)
    classes = np.repeat([0, 1], 100)
    points = np.float32(rng.standard_normal((200, 3)) * [1, 1, 1e-7] + np.outer(classes, [6, 0, 0]))
    weights = np.full(200, 1 / 200, np.float32)
    head = fit_ridge(points, classes, weights, np.arange(200), count=2, penalty=1e-3)
    assert np.mean(head(points + np.float32([0, 0, 0.01])).argmax(axis=1) == classes) > 0.95

import numpy as np
import pytest
from sklearn import metrics

from workbench import stats


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    true, predicted = random.normal(size=(2, 40))
    peers = metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error
    assert list(stats.number_scores(true, predicted).values()) == pytest.approx(
        [f(true, predicted) for f in peers]
    )
    true, predicted = random.choice(list("abc"), (2, 40), p=[0.6, 0.2, 0.2])
    peers = metrics.accuracy_score, metrics.balanced_accuracy_score
    assert list(stats.class_scores(true, predicted).values()) == pytest.approx(
        [f(true, predicted) for f in peers]
    )
    np.testing.assert_array_equal(stats.confusion(true, predicted), metrics.confusion_matrix(true, predicted))

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from workbench.flow import InputError
from workbench.learn import Target, build_network
from workbench.learn.model import fit

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(3, 2, (50, 4)).astype(np.float32)
Y = X @ [[1], [-2], [0], [0.5]] + RANDOM.normal(size=(50, 1))


def test_a_linear_network_reaches_the_ridge_solution_and_reports_its_true_loss():
    layers = [{"layer": "Dense", "units": 1, "l2": 0.1}]
    model = fit(layers, [Target("y")], (X[:40], Y[:40]), (X[40:], Y[40:]), 600, 0.05, 40, seed=0)
    scaled = (X - X[:40].mean(axis=0)) / X[:40].std(axis=0)
    ridge = Ridge(alpha=0.1 * 40).fit(scaled[:40], Y[:40, 0])
    np.testing.assert_allclose(model["weights"], [*ridge.coef_, ridge.intercept_], atol=2e-3)
    errors = (ridge.predict(scaled) - Y[:, 0]) ** 2
    assert float(model["loss"][-1]) == pytest.approx(errors[:40].mean(), rel=5e-3)
    assert float(model["validation_loss"][-1]) == pytest.approx(errors[40:].mean(), rel=5e-3)


def test_a_diverging_run_says_so():
    with pytest.raises(InputError, match="diverged"):
        fit([{"layer": "Dense", "units": 1}], [Target("y")], (X, Y), (X[:0], Y[:0]), 5, 1e30, 8, seed=0)


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ({"layer": "Lambda"}, "the layers are"),
        ({"layer": "Dense", "units": 1, "kernel_initializer": {}}, "no option kernel_initializer"),
        ({"layer": "Dense", "units": 1, "activation": {"class_name": "function"}}, "the activations are"),
        ({"layer": "Dense", "units": 10**9}, "no size may pass"),
        ({"layer": "Conv2D", "filters": 1, "kernel_size": 3}, "layer 1"),
    ],
)
def test_a_layer_list_holds_only_known_layers(layer, words):
    with pytest.raises(InputError, match=words):
        build_network([layer], (4,))


def test_a_network_too_large_to_hold_is_refused():
    with pytest.raises(InputError, match="which layer 3 passes"):
        build_network([{"layer": "Dense", "units": 4096}] * 100, (4,))

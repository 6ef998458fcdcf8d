import subprocess
import sys
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image
from scipy import stats
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from workbench.flow import SAMPLES
from workbench.io import read_images
from workbench.labs.surface import moment_features, photograph, read_heights, roughness, synthetic_surface
from workbench.labs.surface.samples import write_samples
from workbench.labs.surface.synthetic import Finish


def test_the_committed_samples_are_what_the_generator_makes(tmp_path):
    write_samples(tmp_path)
    for folder in ("surfaces", "heights"):
        made = sorted((tmp_path / folder).iterdir())
        assert [path.name for path in made] == sorted(path.name for path in (SAMPLES / folder).glob("[!.]*"))
        for path in made:
            committed = SAMPLES / folder / path.name
            if path.suffix == ".png":
                assert np.abs(np.array(Image.open(path), int) - Image.open(committed)).max() <= 1
            elif path.suffix == ".txt":
                assert path.read_text("utf-8") == committed.read_text("utf-8")
            elif folder == "surfaces":
                pd.testing.assert_frame_equal(pd.read_csv(path), pd.read_csv(committed), atol=2e-3)
            else:
                xr.testing.assert_allclose(read_heights(path), read_heights(committed), atol=2e-4)


@pytest.mark.parametrize("finish", get_args(Finish))
def test_a_surface_has_the_sa_asked_for(finish):
    z = synthetic_surface(finish, sa=0.3, rows=64, columns=48, seed=1)
    assert z.shape == (64, 48)
    assert abs(z - z.mean()).mean() == pytest.approx(0.3)
    assert not z.equals(synthetic_surface(finish, sa=0.3, rows=64, columns=48, seed=2))


def test_grinding_is_gaussian_and_pits_skew_it():
    ground = synthetic_surface("ground", rows=512, columns=512).values
    assert [stats.skew(ground, None), stats.kurtosis(ground, None)] == pytest.approx([0, 0], abs=0.25)
    assert stats.skew(synthetic_surface("pitted").values, None) < -2


def test_a_slope_is_brighter_when_it_faces_the_lamp():
    ramp = np.tile(0.2 * np.arange(8), (8, 1))
    away, flat, facing = (photograph(k * ramp, azimuth=0, exposure=0.4, noise=0) for k in (1, 0, -1))
    np.testing.assert_allclose(flat, 0.4)
    assert away.max() < 0.4 < facing.min()


def test_the_sample_heights_have_their_stated_roughness():
    profile = roughness(read_heights(SAMPLES / "heights" / "ground-profile.csv"))
    assert (profile.attrs["sampling_lengths"], profile.attrs["cutoff"]) == (5, 0.8)
    assert profile["Ra"] == pytest.approx(0.4, rel=0.05)
    heights = read_heights(SAMPLES / "heights" / "ground-map.x3p")
    assert 0.005 < heights.isnull().mean() < 0.02
    assert roughness(heights, gaussian_filter=False, form="quadratic")["Sa"] == pytest.approx(0.4, rel=0.05)


def test_the_photos_can_be_learnt_but_not_perfectly():
    images = read_images(SAMPLES / "surfaces")
    features = moment_features(images).to_dataframe()

    def score(model, target):
        pipeline = make_pipeline(StandardScaler(), model)
        folds = GroupKFold(5).split(features, groups=images["specimen"].values)
        return cross_val_score(pipeline, features, images[target].values, cv=folds).mean()

    assert score(LogisticRegression(), "finish") > 0.8
    assert 0.6 < score(RidgeCV(), "Sa") < 0.98


def test_importing_the_lab_loads_no_heavy_library():
    code = (
        "import sys, workbench.labs.surface; print(*{'numba', 'sklearn', 'jax', 'keras'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, cwd=SAMPLES.parent)
    assert run.stdout.split() == []

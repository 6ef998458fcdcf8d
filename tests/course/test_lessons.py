"""The lesson format, and every claim that a lesson's prose makes about its own run."""

import shutil

import numpy as np
import pytest

from workbench.course import find_lesson, read_lesson
from workbench.course.lesson import LESSONS
from workbench.flow import InputError
from workbench.flow.evaluation import Evaluation
from workbench.flow.workspace import Workspace


def result(lesson, node, **changes):
    flow = find_lesson(lesson).flow.with_settings(
        {key.replace("__", "."): value for key, value in changes.items()}
    )
    return Evaluation(flow, Workspace()).result(node)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("run.kp", "run.stiffness", "under 'Reach a goal': arm.simulate_pd has no setting 'stiffness'"),
        ("{data: run}", "{data: ran}", "under 'The dataset': there is no node 'ran'"),
        ("version: 1", "version: 2", "version 2"),
        ("downloads:", "download:", "download: extra inputs"),
    ],
)
def test_a_mistake_in_a_lesson_is_placed(tmp_path, right, wrong, words):
    folder = shutil.copytree(LESSONS / "first-arm", tmp_path / "mine")
    text = (folder / "lesson.md").read_text(encoding="utf-8")
    (folder / "lesson.md").write_text(text.replace(right, wrong), encoding="utf-8")
    with pytest.raises(InputError, match=r"mine/lesson\.md") as refusal:
        read_lesson(folder)
    assert words in str(refusal.value)


def test_a_longer_cut_off_raises_ra():
    short, long = (
        result("reading-a-surface", "roughness", roughness__cutoff=cutoff) for cutoff in (0.8, 2.5)
    )
    assert long["Ra"] > 1.2 * short["Ra"]


def test_rugosity_and_deviation_say_nearly_the_same():
    found = result("reading-a-surface", "correlation", correlation__between="features")
    assert found["correlation"].sel(first="rugosity", second="deviation") > 0.95


def test_the_finish_is_memorised_and_sa_is_not():
    finish = result("learning-from-images", "model")
    assert finish["loss"][-1] < finish["loss"][100] / 5
    assert finish["validation_loss"][-1] > 0.8 * finish["validation_loss"][100]
    sa = result("learning-from-images", "model", model__targets=["Sa"])
    assert sa["validation_loss"][-1] < 2 * sa["loss"][-1]


def test_the_recipe_for_memorising_works():
    recipe = {"targets": ["Sa"], "crops": 1, "noise": 0, "decay": 0}
    model = result(
        "learning-from-images", "model", **{f"model__{name}": value for name, value in recipe.items()}
    )
    assert model["loss"][-1] < model["loss"][100] / 10
    assert model["validation_loss"][-1] > model["validation_loss"][100]


def test_little_separates_the_network_from_the_linear_model():
    network, linear, constant = result("learning-from-images", "held_out")["score"].sel(measure="accuracy")[0]
    assert abs(network - linear) < 0.1
    assert network > constant + 0.5


def test_what_the_arm_lesson_says():
    usual = result("first-arm", "run")
    assert result("first-arm", "run", run__kd=7.5)["overshoot"][0] > 1.5 * usual["overshoot"][0]
    sagging = result("first-arm", "run", run__gravity_compensation=False).isel(time=-1)
    assert np.degrees(sagging["reference"] - sagging["angle"])[0] > 10
    shaking = result("first-arm", "run", run__period=30).sel(time=slice(3, None))
    assert np.degrees(np.ptp(shaking["angle"].values[:, 1])) > 10
    soft, stiff = (result("first-arm", "following", following__kp=kp)["rms_error"] for kp in (100, 600))
    assert ((soft > stiff) & (stiff > 0)).all()
    assert np.degrees(stiff[0]) > 0.1


def test_what_the_gimbal_lesson_says():
    usual, tight = (result("first-gimbal", "run", run__gain=gain) for gain in (4, 16))
    assert abs(usual["platform_angle"]).max() < abs(usual["base_angle"]).max() / 10
    assert tight["rms_error"] < usual["rms_error"] / 2
    assert abs(tight["angle"] - usual["angle"]).max() < abs(usual["angle"]).max() / 10
    assert result("first-gimbal", "run", run__gyro_noise=1)["rms_error"] > 2 * usual["rms_error"]
    assert "gimbal lock" in result("first-gimbal", "run", run__period=100).attrs["status"]
    rough, smooth = (result("first-gimbal", "following", robot__dry_friction=dry) for dry in (0.02, 0))
    assert smooth["rms_error"] < rough["rms_error"] / 2

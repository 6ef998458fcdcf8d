import shutil
import socket

import pytest

from widgets.cli import main
from workbench import io
from workbench.course import find_lesson, lesson_names
from workbench.flow import SAMPLES
from workbench.labs import arm


def test_list_prints_one_name_a_line(capsys):
    assert main(["list"]) == 0
    assert capsys.readouterr().out.splitlines()[:2] == ["reading-a-surface", "learning-from-images"]


@pytest.mark.parametrize("name", lesson_names())
def test_run_writes_every_dataset(name, tmp_path):
    assert main(["run", name, "--out", str(tmp_path)]) == 0
    assert {path.stem for path in tmp_path.glob("*.nc")} == set(find_lesson(name).flow.nodes) - {"robot"}


def test_run_gives_the_plain_calls_numbers_and_a_flow_that_repeats_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "trajectories/arm-log.csv", "my log.csv")
    settings = ["run.kp=250", "run.gravity_compensation=false", "robot.payload=0,5", "log.path=my log.csv"]
    assert main(["run", "first-arm", "--out", "one", *(f"--set={setting}" for setting in settings)]) == 0
    assert main(["run", "one/as-run.yaml", "--out", "two"]) == 0
    plain = arm.simulate_pd(arm.two_link(payload=0.5), kp=250, gravity_compensation=False)
    assert all(io.read_dataset(f"{folder}/run.nc").identical(plain) for folder in ("one", "two"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nothing"], "there is no lesson 'nothing'"),
        (["nothing.yaml"], "nothing.yaml: No such file"),
        (["first-arm", "--set", "run.kp"], "node.setting=value"),
        (["first-arm", "--set", "ran.kp=1"], "no node 'ran'"),
        (["first-arm", "--set", "run.kp=-1"], "kp must be at least 0"),
        (["first-arm", "--set", "log.path=absent.csv"], "log: absent.csv was not found"),
    ],
)
def test_a_mistake_gets_one_line_and_runs_nothing(arguments, words, tmp_path, capsys):
    assert main(["run", *arguments, "--out", str(tmp_path)]) == 1
    assert words in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_unlabelled_photos_can_be_read_but_not_learned_from(tmp_path, capsys):
    options = ["--out", str(tmp_path), "--set", "images.source=samples:new-surfaces"]
    assert main(["run", "reading-a-surface", *options]) == 0
    assert main(["run", "learning-from-images", *options]) == 1
    assert "model: there are no labels" in capsys.readouterr().err
    assert (tmp_path / "saved_predictions.nc").exists()


def test_a_busy_port_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--no-browser", "--port", str(taken.getsockname()[1])]) == 1
    assert "is in use" in capsys.readouterr().err

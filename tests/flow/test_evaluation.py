import threading
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from workbench.flow import Field, File, InputError, atomic, progress, step
from workbench.flow.cache import Cache, MemoryCache
from workbench.flow.evaluation import Evaluation, Given, Waiting
from workbench.flow.graph import Flow, Node
from workbench.flow.jobs import Job
from workbench.flow.workspace import Workspace

calls = []


@step
def source(value: float = 1.0) -> Field:
    calls.append("source")
    return xr.DataArray([value], dims="x")


@step
def scaled(field: Field, by: float = 2.0) -> Field:
    calls.append(f"scaled by {by:g}")
    return field * by


@step(slow=True)
def length(path: Annotated[str | Path, File()]) -> Field:
    calls.append("length")
    return xr.DataArray([len(Path(path).read_bytes())], dims="x")


FORK = Flow(
    {
        "start": Node(source.step),
        "left": Node(scaled.step, {"field": "start"}),
        "right": Node(scaled.step, {"field": "start"}, {"by": 3}),
        "end": Node(scaled.step, {"field": "right"}, {"by": 5}),
    }
)


def computed(flow, workspace, **given):
    calls.clear()
    evaluation = Evaluation(flow, workspace, {name: Given(value) for name, value in given.items()})
    return {name: evaluation.result(name).item() for name in flow.nodes}, list(calls)


def measuring(path):
    return Flow({"size": Node(length.step, settings={"path": path})})


def test_a_changed_setting_recomputes_only_what_depends_on_it(tmp_path):
    workspace = Workspace(tmp_path)
    computed(FORK, workspace)
    results, ran = computed(FORK.with_settings({"right.by": 7}), workspace)
    assert ran == ["scaled by 7", "scaled by 5"]
    assert results == {"start": 1, "left": 2, "right": 7, "end": 35}
    assert computed(FORK, workspace)[1] == []


@given(
    st.lists(st.tuples(st.sampled_from(["start.value", "left.by", "right.by", "end.by"]), st.integers(0, 3)))
)
def test_cached_results_always_equal_fresh_ones(tmp_path_factory, changes):
    flow, workspace = FORK, Workspace(tmp_path_factory.getbasetemp())
    for address, value in changes:
        flow = flow.with_settings({address: value})
        product = flow.value("start.value") * flow.value("right.by") * flow.value("end.by")
        assert computed(flow, workspace)[0]["end"] == product


def test_given_values_count_by_content(tmp_path):
    workspace = Workspace(tmp_path)
    assert computed(FORK, workspace, start=xr.DataArray([4.0]))[0]["end"] == 60
    assert computed(FORK, workspace, start=xr.DataArray([4.0]))[1] == []
    assert computed(FORK, workspace, start=xr.DataArray([5.0]))[0]["end"] == 75


def test_files_count_by_content(tmp_path):
    workspace, flow = Workspace(tmp_path), measuring("data.txt")
    for content, expected in ((b"one", ["length"]), (b"one", []), (b"three", ["length"])):
        (tmp_path / "data.txt").write_bytes(content)
        assert computed(flow, workspace) == ({"size": len(content)}, expected)


def test_only_results_of_sample_data_are_shared(tmp_path):
    one, other = Workspace(tmp_path / "one"), Workspace(tmp_path / "other")
    (tmp_path / "data.txt").write_text("private")
    for path, ran in (("samples:heights/README.txt", []), (tmp_path / "data.txt", ["length"])):
        computed(measuring(path), one)
        assert computed(measuring(path), other)[1] == ran


def test_a_slow_step_waits_to_be_started(tmp_path):
    (tmp_path / "data.txt").write_text("four")
    evaluation = Evaluation(measuring("data.txt"), Workspace(tmp_path))
    with pytest.raises(Waiting):
        evaluation.result("size", slow=False)
    evaluation.result("size")
    assert Evaluation(evaluation.flow, evaluation.workspace).result("size", slow=False) == 4


@pytest.mark.parametrize("name", ["../outside.txt", "samples:../run.py", __file__])
def test_a_confined_workspace_refuses_other_paths(tmp_path, name):
    (tmp_path / "outside.txt").touch()
    with pytest.raises(InputError, match="outside the workspace"):
        Workspace(tmp_path / "mine", confined=True).resolve(name)


def test_uploads_stay_inside_and_never_replace_each_other(tmp_path):
    workspace = Workspace(tmp_path, confined=True)
    names = [workspace.store_upload([("../../a.csv", content)]) for content in (b"first", b"second")]
    assert [workspace.resolve(name).read_bytes() for name in names] == [b"first", b"second"]
    assert set(workspace.uploads((".csv",), folders=False)) == set(names)
    assert workspace.uploads((".png",), folders=True) == []
    with pytest.raises(InputError, match="same name"):
        workspace.store_upload([("a/1.png", b"1"), ("b/1.PNG", b"2")])


def test_the_memory_cache_forgets_the_least_recently_used():
    cache = MemoryCache(3_500_000)
    for key in "abc":
        cache.put(key, np.zeros(125_000))
    cache.get("a")
    cache.put("d", np.zeros(125_000))
    assert [key for key in "abcd" if cache.get(key) is not None] == ["a", "c", "d"]


def test_the_disk_cache_outlives_memory_keeps_its_bound_and_survives_damage(tmp_path):
    value = xr.DataArray(np.random.default_rng(0).random(50_000), dims="x")
    cache = Cache(tmp_path, MemoryCache(0), disk_bytes=1_000_000)
    for key in "abcd":
        cache.put(key, value, seconds=10)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1_000_000
    assert Cache(tmp_path, MemoryCache(0)).get("d").identical(value)
    (tmp_path / "d.nc").write_bytes((tmp_path / "d.nc").read_bytes()[:500])
    assert Cache(tmp_path, MemoryCache(0)).get("d") is None


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    (tmp_path / "a.txt").write_text("earlier")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "a.txt") as scratch:
        scratch.write_text("hal")
        raise OSError("the disk is full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_job_reports_progress_and_stops():
    halfway, resume = threading.Event(), threading.Event()

    def work():
        for item in progress.track(range(10), "Counting"):
            if item == 5:
                halfway.set()
                resume.wait()

    job = Job(work)
    halfway.wait()
    assert job.update == progress.Update("Counting", 5, 10)
    assert job.seconds_left > 0
    job.stop()
    resume.set()
    assert isinstance(job.future.exception(), progress.Stopped)
    assert job.update.done == 5


def test_a_change_behind_a_linked_folder_changes_the_key(tmp_path):
    for name in ("photos", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "photos/class").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/loop").symlink_to(tmp_path / "photos")
    before = Evaluation(measuring("photos"), Workspace(tmp_path)).key("size")
    (tmp_path / "elsewhere/new.png").touch()
    assert Evaluation(measuring("photos"), Workspace(tmp_path)).key("size") != before

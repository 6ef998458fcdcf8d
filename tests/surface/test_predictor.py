import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import xarray as xr
from PIL import Image
from scipy import ndimage, stats

from benchmarks.learning import five_fold
from workbench import io
from workbench.flow import SAMPLES, InputError, progress
from workbench.flow.cache import MemoryCache
from workbench.flow.evaluation import Evaluation, Given
from workbench.flow.graph import Flow, Node
from workbench.flow.workspace import Workspace
from workbench.labs import surface
from workbench.labs.surface.front_end import FrontEnd


@pytest.fixture(scope="module")
def images():
    return io.read_images(SAMPLES / "surfaces")


@pytest.fixture(scope="module")
def model(images):
    return surface.train_predictor(images, targets=["finish", "Sa"], test_share=0.2, epochs=40)


def test_the_front_end_measures_what_scipy_does(images):
    crop = io.load_image(images, 100).values.astype(float)
    blurred = ndimage.correlate(crop, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="mirror")
    features = FrontEnd("moments", 128, 128, 2).read(images.isel(sample=[100]))[0, 1]
    for found, field in ((features[3:7], crop), (features[7:11], crop - blurred)):
        d = field[:64, 64:].ravel() - field[:64, 64:].mean()
        moments = np.log(np.abs(d).mean()), np.log(d.var()), np.arcsinh(stats.skew(d))
        np.testing.assert_allclose(found, [*moments, np.log(stats.kurtosis(d, fisher=False))], atol=1e-3)


def test_the_model_beats_a_constant_on_images_that_it_never_saw(model, images):
    judged = surface.evaluate(model, images)
    assert set(judged["sample"].values) == set(model["sample"].values[model["part"] == "test"])
    accuracy = judged["score"].sel(target="finish", measure="accuracy")
    explained = judged["score"].sel(target="Sa", measure="R²")
    assert accuracy.sel(predictor="Keras network") > 0.7 > 0.3 > accuracy.sel(predictor="constant")
    assert explained.sel(predictor="Keras network") > 0.7 > 0 >= explained.sel(predictor="constant")


def test_specimens_stay_together_by_default(model, images):
    assert model["part"].to_series().groupby(images["specimen"].values).nunique().max() == 1


def test_held_out_images_and_labels_cannot_reach_the_weights_or_the_scaling(model, images):
    training = (model["part"] == "training").values
    alone = surface.train_predictor(
        images.isel(sample=training), ["finish", "Sa"], validation_share=0, epochs=40
    )
    for name in ("weights", "input_mean", "input_scale"):
        np.testing.assert_array_equal(alone[name], model[name])
    assert alone.attrs["targets"] == model.attrs["targets"]


class StopAfter:
    """Asks for a stop partway through an epoch."""

    def __init__(self, checks):
        self.checks, self.epochs = checks, []

    def report(self, update):
        if update.partial is not None:
            self.epochs.append(update.partial.sizes["epoch"])

    def stopping(self):
        self.checks -= bool(self.epochs)
        return self.checks < 0


@pytest.mark.parametrize("network", ["moments", "convolutional"])
def test_stopping_and_continuing_give_the_very_same_models_as_plain_calls(images, tmp_path, network):
    few, settings = images.isel(sample=slice(0, None, 4)), {"network": network, "crops": 2, "batch_size": 16}
    nodes = {
        "images": Node(io.read_images.step, settings={"source": "samples:surfaces"}),
        "model": Node(surface.train_predictor.step, {"images": "images"}, settings | {"epochs": 12}),
    }
    flow, context = Flow(nodes), (Workspace(tmp_path), {"images": Given(few)})
    with pytest.raises(progress.Stopped) as stop, progress.reporting_to(StopAfter(20)):
        Evaluation(flow, *context).result("model")
    reached = stop.value.settings["model.epochs"]
    assert 1 < reached < 12
    stopped = Evaluation(flow.with_settings(stop.value.settings), *context).result("model", slow=False)
    assert stopped.identical(surface.train_predictor(few, epochs=reached, **settings))
    # As after a restart, when the stopped run is found again on disk.
    context[0].cache.memory = MemoryCache(1 << 30)
    Evaluation(flow.with_settings(stop.value.settings), *context).result("model", slow=False)
    with progress.reporting_to(listener := StopAfter(10**9)):
        continued = Evaluation(flow, *context).result("model")
    assert listener.epochs[0] == reached + 1
    assert continued.identical(surface.train_predictor(few, epochs=12, **settings))


def test_a_saved_model_reopens_and_answers_the_same(model, images, tmp_path):
    io.save(model, tmp_path / "model.nc")
    reopened = surface.read_model(tmp_path / "model.nc")
    assert reopened.identical(model)
    assert surface.predict(reopened, images).identical(surface.predict(model, images))


def test_the_sample_model_reads_new_specimens():
    new = io.read_images(SAMPLES / "new-surfaces")
    answers = surface.predict(surface.read_model(SAMPLES / "models/finish-and-sa.nc"), new)
    finish, _, sa = np.array([name.removesuffix(".png").split("-") for name in new["sample"].values]).T
    assert (answers["finish"].values == finish).mean() >= 7 / 8
    np.testing.assert_allclose(answers["Sa"], sa.astype(float), atol=0.12)


PLAIN_KERAS = """
import sys, keras, numpy as np
model = keras.saving.load_model("model.keras")
answers = model.predict(keras.utils.img_to_array(keras.utils.load_img("photo.png"))[None] / 255, verbose=0)
assert "workbench" not in sys.modules
np.savez("answers.npz", **answers)
"""


def test_the_export_runs_in_plain_keras_on_a_photo_of_another_size(model, tmp_path):
    grey = np.array(Image.open(SAMPLES / "new-surfaces/honed-Sa-0.65.png").resize((301, 203)))
    Image.fromarray(np.dstack([grey, grey - 3, grey - 6])).save(tmp_path / "photo.png")
    surface.export_keras(model, tmp_path / "model.keras")
    subprocess.run([sys.executable, "-c", PLAIN_KERAS], cwd=tmp_path, check=True)
    theirs = np.load(tmp_path / "answers.npz")
    with pytest.warns(UserWarning, match="differ in size"):
        ours = surface.predict(model, io.read_images(tmp_path / "photo.png"))
    classes = json.loads(zipfile.ZipFile(tmp_path / "model.keras").read("targets.json"))["finish"]["classes"]
    assert classes[theirs["finish"].argmax()] == ours["finish"].item()
    assert theirs["Sa"].item() == pytest.approx(ours["Sa"].item(), abs=1e-3)
    assert theirs["finish"].max() == pytest.approx(ours["finish confidence"].item(), abs=1e-3)


def test_mixed_sizes_blank_images_and_coded_classes(tmp_path):
    random = np.random.default_rng(0)
    for index in range(16):
        noise = random.normal(128, 40 * (index % 2), (40 + index, 70 - index, 3))
        Image.fromarray(noise.clip(0, 255).astype(np.uint8)).save(tmp_path / f"{index}.png")
    images = io.read_images(tmp_path).assign(label=("sample", np.arange(16) % 2 + 7))
    model = surface.train_predictor(images.isel(sample=slice(12)), targets=["label"], epochs=20)
    assert surface.predict(model, images.isel(sample=slice(12, None)))["label"].values.tolist() == [
        7,
        8,
        7,
        8,
    ]


@pytest.mark.parametrize(
    ("change", "arguments", "words"),
    [
        (lambda images: images.drop_vars(images.data_vars), {}, "there are no labels"),
        (lambda images: images, {"targets": ["Rz"]}, "no column 'Rz'; the columns are: finish, Sa"),
        (lambda images: images.isel(sample=slice(3)), {}, "needs 4 samples"),
        (lambda images: images.isel(sample=slice(20)), {}, "nothing to learn"),
        (lambda images: images, {"treat_as": "numbers"}, "finish holds text"),
        (lambda images: images, {"targets": ["Sa"], "treat_as": "classes"}, "too many to be classes"),
    ],
)
def test_labels_that_cannot_be_learned_are_explained(images, change, arguments, words):
    with pytest.raises(InputError, match=words):
        surface.train_predictor(change(images), **arguments)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda model: xr.Dataset({"a": 1}), "not a model"),
        (lambda model: model.assign_attrs(model_version=2), "version 2"),
        (lambda model: model.isel(weight=slice(9)), "9 are stored"),
        (lambda model: model.assign_attrs(layers=[{"layer": "Lambda"}]), "the layers are"),
        (lambda model: model.assign_attrs(targets=[3]), "damaged"),
    ],
)
def test_a_bad_model_file_is_refused_by_name(model, tmp_path, damage, words):
    io.save(damage(model), tmp_path / "sent.nc")
    with pytest.raises(InputError, match=rf"sent\.nc: .*{words}"):
        surface.read_model(tmp_path / "sent.nc")


@pytest.mark.parametrize(
    ("folder", "target", "least"), [("surface-neu", "label", 0.97), ("surface-ra-bhandari", "Ra", 0.5)]
)
def test_the_default_model_on_real_photos(reference_data, folder, target, least):
    assert five_fold(io.read_images(reference_data / folder), target, seeds=range(3)).network >= least


def test_predict_takes_one_image_or_paths(model, images):
    every = surface.predict(model, images)["Sa"].values
    assert surface.predict(model, images.isel(sample=3))["Sa"].item() == pytest.approx(every[3], abs=1e-5)
    assert surface.predict(model, [images["path"].values[3]])["Sa"].item() == pytest.approx(
        every[3], abs=1e-5
    )

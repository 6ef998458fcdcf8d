import os
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import ask, choose, download, go_to, press_slider, shown, spot, until, upload
from workbench import io
from workbench.course import find_lesson, lesson_names
from workbench.flow import SAMPLES
from workbench.labs import arm, surface


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A zip of real steel photos or, without the reference data, of the samples."""
    reference = os.environ.get("NEUROSERVO_REFERENCE_DATA")
    folder = Path(reference) / "surface-neu" if reference else SAMPLES / "surfaces"
    return Path(
        shutil.make_archive(tmp_path_factory.mktemp("zip") / "photos", "zip", folder.parent, folder.name)
    )


def open_with(page, address, photos):
    page.goto(address)
    expect(page.get_by_text("120 images")).to_be_visible()
    upload(page, "source", photos)
    expect(shown(page, ".file-source")).to_contain_text(photos.name)
    images = io.read_images(photos)
    expect(page.get_by_text(f"{images.sizes['sample']} images")).to_be_visible()
    return images


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize("name", lesson_names())
def test_every_section_draws_when_reached_from_the_home_page(page, app, name):
    lesson = find_lesson(name)
    page.goto(app)
    page.get_by_role("link", name=lesson.heading.title).click()
    for index, section in enumerate(lesson.sections):
        if index:
            page.get_by_role("button", name=f"Next: {section.title}").click()
        page.get_by_role("heading", name=section.title).wait_for()
        if section.run:
            expect(shown(page, ".view")).to_be_visible()
            button(page, "Train").click()
            expect(button(page, "Continue")).to_be_enabled()
        expect(shown(page, ".view")).to_have_count(len(section.views))
        expect(shown(page, ".problem")).to_have_count(0)
        until(page, "figures().every((view) => view.frame.bbox.right <= view.canvas_view.bbox.width)")


def test_from_a_zip_to_maps_and_a_heatmap(page, app, photos, tmp_path):
    images = open_with(page, f"{app}/lesson/reading-a-surface", photos)
    card = shown(page, ".card").nth(3)
    card.click()
    expect(card).to_have_attribute("aria-pressed", "true")
    levelled = surface.level(surface.grey_to_depth(io.pick_image(images, card.get_attribute("value"))))

    go_to(page, "Local moments")
    until(page, "data('Local kurtosis')")
    press_slider(page, "Window", "ArrowRight", 3)
    expect(page.get_by_text("21 × 21 px")).to_be_visible()
    expected = surface.local_moments(levelled, window=21)
    drawn = ask(page, "Array.from(data('Local kurtosis').image[0])")
    np.testing.assert_allclose(drawn, expected["kurtosis"].values.ravel(), rtol=1e-4)
    page.mouse.click(*spot(page, "Local mean", 30, 90))
    until(page, "figures().some((view) => /x = (29|30|31), y = (89|90|91)/.test(view.model.title.text))")
    assert ask(page, "data('The window').top.reduce((a, b) => a + b)") == 21**2
    saved = io.read_dataset(download(page, "local", "netCDF", tmp_path))
    np.testing.assert_allclose(saved["skewness"], expected["skewness"], atol=1e-4)

    go_to(page, "What goes with what")
    until(page, "data('Pearson')")
    page.mouse.click(*spot(page, "Pearson", 1, 3))
    until(page, "figure(' samples').model.left[0].axis_label === 'kurtosis'")
    x, y = ask(page, "[data(' samples').x[0], data(' samples').y[0]]")
    page.mouse.click(*spot(page, " samples", x, y))
    expect(shown(page, ".card").first).to_have_attribute("value", images["sample"].values[0])
    shown(page, ".card").first.click()
    expect(shown(page, "dialog img")).to_be_visible()


def test_train_watch_stop_continue_download_and_reopen(page, app, photos, tmp_path):
    images = open_with(page, f"{app}/lesson/learning-from-images", photos)
    go_to(page, "Train")
    until(page, "figure('Loss')")
    press_slider(page, "Epochs", "End")
    button(page, "Train").click()
    reached = "(data('Loss', 1).x.at(-1) ?? 0)"

    def train_a_little_more(than):
        until(page, f"{reached} > {than}")
        until(page, f"{reached} > {ask(page, reached)}")
        expect(page.get_by_text(re.compile(r"Training: \d+ of 50000, about .* left"))).to_be_visible()
        button(page, "Stop").click()
        expect(button(page, "Continue")).to_be_enabled()
        epochs = ask(page, reached)
        expect(shown(page, ".MuiFormControl-root", has_text="Epochs")).to_contain_text(str(epochs))
        return epochs

    first = train_a_little_more(0)
    button(page, "Continue").click()
    # Training goes on while another section is on show.
    go_to(page, "Labelled images")
    go_to(page, "Train")
    second = train_a_little_more(first)
    assert first < second < 50_000
    assert "model.weights.h5" in zipfile.ZipFile(download(page, "model", "Keras", tmp_path)).namelist()
    stored = download(page, "model", "reopen", tmp_path)
    again = surface.train_predictor(images, test_share=0.2, validation_share=0.15, epochs=second)
    np.testing.assert_array_equal(surface.read_model(stored)["weights"], again["weights"])

    go_to(page, "Judge it")
    until(page, "data('Confusion')")
    page.mouse.click(*spot(page, "Confusion", 0, 0))
    expect(page.get_by_text(re.compile(r"True (\w+), predicted \1"))).to_be_visible()
    go_to(page, "Reopen a saved model")
    expect(page.get_by_text("Predicted: finish, Sa.").filter(visible=True)).to_be_visible()
    upload(page, "path", stored)
    expect(
        page.get_by_text(f"Predicted: {again.attrs['targets'][0]['name']}.").filter(visible=True)
    ).to_be_visible()


def test_a_bad_file_is_named_and_names_stay_text(page, app, tmp_path):
    page.goto(f"{app}/lesson/reading-a-surface")
    expect(page.get_by_text("120 images")).to_be_visible()
    (tmp_path / "broken.zip").write_bytes(b"PK\x03\x04 and no more")
    upload(page, "source", tmp_path / "broken.zip")
    expect(shown(page, ".problem")).to_contain_text("broken.zip")
    expect(page.get_by_text("120 images")).to_be_visible()

    markup = "<img src=x onerror=console.error(1)>"
    (tmp_path / "labels.csv").write_text(f"file;{markup}\nblasted-01a.png;{markup}\nabsent.png;b\n")
    upload(page, "labels", tmp_path / "labels.csv")
    expect(shown(page, ".card").first).to_contain_text(f"{markup}: {markup}")
    expect(page.get_by_text("Labels with no image (1): absent.png")).to_be_visible()

    go_to(page, "Any table")
    until(page, "data('Pearson')")
    (tmp_path / "table.csv").write_text(f"{markup};$$b$$\n1,5;2\n2,5;1\n4,5;7\n")
    upload(page, "path", tmp_path / "table.csv")
    until(page, "data('Pearson').dw[0] === 2")
    page.mouse.move(*spot(page, "Pearson", 0, 0), steps=3)
    expect(page.locator(".bk-tooltip-row-value", has_text=markup).first).to_be_visible()


def test_a_large_photo_is_sent_at_screen_size_and_sharpens_on_zoom(page, app, tmp_path):
    pixels = np.random.default_rng(0).integers(60, 200, (4000, 5000), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "large.jpg")
    page.goto(f"{app}/lesson/reading-a-surface")
    # A section that has been visited before must still answer to the mouse.
    go_to(page, "Local moments")
    until(page, "data('Local mean')")
    go_to(page, "Choose a photo")
    upload(page, "source", tmp_path / "large.jpg")
    expect(page.get_by_text("5000 × 4000")).to_be_visible()
    go_to(page, "Local moments")
    until(page, "data('Local mean')?.dw[0] === 5000")
    page.mouse.move(*spot(page, "Local mean", 2500, 2000))
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -200)
    until(page, "data('Local kurtosis').dw[0] < 3000")
    assert ask(page, "Math.max(...data('Local kurtosis').image[0].shape)") < 512


def test_the_maps_follow_a_crop_in_and_out(page, app):
    page.goto(f"{app}/lesson/reading-a-surface")
    go_to(page, "From grey to depth")
    until(page, "data('Photo')")
    for key, start in (("PageUp", 10), ("Home", -0.5)):
        press_slider(page, "Columns", key)
        until(page, f"Math.abs(figure('Photo').model.x_range.start - {start}) < 3")
        assert ask(page, "figure('Photo').model.x_range.start === data('Levelled').x[0]")


def test_the_arm_follows_its_sliders_and_its_own_saved_run(page, app, tmp_path):
    page.goto(f"{app}/lesson/first-arm")
    cursor = "figure('Joint angle').model.center.find((part) => part.type === 'Span').location"
    until(page, f"figure('Joint angle') && {cursor} > 0.2")
    page.mouse.click(*spot(page, "Motor torque", 3, 50))
    expect(button(page, "Play")).to_be_visible()
    assert float(shown(page, "output").inner_text().split()[0]) == pytest.approx(3, abs=0.05)
    shown(page, ".bar input").fill("1.5")
    assert ask(page, cursor) == 1.5

    press_slider(page, "Shoulder goal", "ArrowLeft", 10)
    until(page, "Math.abs(data('Joint angle').ys[0].at(-1) - 50) < 0.1")
    saved = download(page, "run", "CSV", tmp_path)
    go_to(page, "Replay a recording")
    until(page, "data('Joint angle')")
    upload(page, "path", saved)
    until(page, "Math.abs(data('Joint angle').ys[0].at(-1) - 50) < 0.1")
    go_to(page, "Lay it over a run")
    until(page, "data('Joint angle', 2)?.ys.length === 2")
    go_to(page, "Follow it")
    followed = io.read_dataset(download(page, "following", "MATLAB", tmp_path))
    wanted = arm.simulate_pd(arm.two_link(), shoulder_goal=50)["angle"]
    # The path to follow is a spline through knots 10 ms apart, which rounds off the abrupt start.
    np.testing.assert_allclose(followed["reference"], wanted, atol=5e-3)


def test_a_log_with_no_units_asks_for_them(page, app, tmp_path):
    (tmp_path / "log.csv").write_text("time,q1,q2\n" + "".join(f"{t / 10},{t},{-t}\n" for t in range(31)))
    page.goto(f"{app}/lesson/first-arm")
    go_to(page, "Replay a recording")
    until(page, "data('Joint angle')")
    upload(page, "path", tmp_path / "log.csv")
    expect(shown(page, ".problem")).to_contain_text("units")
    choose(page, "Time units", "s")
    choose(page, "Angle units", "deg")
    until(page, "Math.abs(data('Joint angle').ys[0].at(-1) - 30) < 1e-3")
    expect(shown(page, ".problem")).to_have_count(0)

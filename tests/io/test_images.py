import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import png
import pytest
import tifffile
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from workbench import io
from workbench.flow import InputError

DATA = Path(__file__).parent / "data"
RGB = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
DEEP = np.random.default_rng(1).integers(0, 65536, (6, 9, 3), np.uint16)


def assert_reads_as(path, expected, tolerance=1e-7):
    image = io.read_image(path)
    assert image.shape == np.shape(expected), path
    np.testing.assert_allclose(image, expected, rtol=0, atol=tolerance, err_msg=str(path))


def test_an_image_is_labelled(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.png")
    image = io.read_image(tmp_path / "a.png")
    assert image.dims == ("y", "x", "channel")
    assert image.dtype == np.float32
    assert list(image.channel) == ["red", "green", "blue"]
    assert {"long_name", "units"} <= set(image.attrs)


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp", "webp", "ppm"])
def test_lossless_formats(tmp_path, suffix):
    Image.fromarray(RGB).save(tmp_path / f"a.{suffix}", lossless=True)
    assert_reads_as(tmp_path / f"a.{suffix}", RGB / 255)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_16_bit_colour_keeps_its_depth(tmp_path, suffix):
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), DEEP[..., ::-1])
    assert_reads_as(tmp_path / f"a.{suffix}", DEEP / 65535)


@pytest.mark.parametrize("suffix", ["png", "tif", "webp", "jpg"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation(tmp_path, suffix, orientation):
    path, exif = tmp_path / f"a.{suffix}", Image.Exif()
    exif[274] = orientation
    Image.fromarray(RGB).save(path, exif=exif)
    with Image.open(path) as picture:
        expected = np.asarray(ImageOps.exif_transpose(picture)) / 255
    assert_reads_as(path, expected)
    assert io.read_images(path).height.item() == expected.shape[0] == (6 if orientation < 5 else 9)


def test_heic_is_turned_once():
    # Stored 96 wide and 64 high, with red and green above blue and grey, and marked "turn clockwise".
    image = io.read_image(DATA / "quadrants_turned.heic")
    assert image.shape == (96, 64, 3)
    expected = [[(0, 0, 1), (1, 0, 0)], [(0.5, 0.5, 0.5), (0, 1, 0)]]
    np.testing.assert_allclose(image[24::48, 16::32], expected, atol=0.03)
    assert io.read_images(DATA / "quadrants_turned.heic").width.item() == 64


def test_10_bit_heic_keeps_its_depth():
    # The ramp climbs one 10-bit level a pixel, which 8 bits would flatten into 24 steps.
    row = io.read_image(DATA / "ramp_10bit.heic").values[0, :, 1]
    np.testing.assert_allclose(row, (468 + np.arange(96)) / 1023, atol=0.6 / 1023)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats_are_not_clipped_or_rounded(tmp_path, dtype):
    heights = np.array([[-1e6, np.nan], [1 / 3, 7e-9]], dtype)
    tifffile.imwrite(tmp_path / "a.tif", heights, byteorder=">")
    image = io.read_image(tmp_path / "a.tif")
    assert image.dtype == dtype
    np.testing.assert_array_equal(image, heights)


GREY = RGB[..., 0]
COLOURS = np.random.default_rng(2).integers(0, 65536, (3, 256), np.uint16)
INKS = np.array([[[255, 0, 0, 0], [0, 0, 0, 255], [0, 51, 0, 51]]], np.uint8)


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (DEEP.transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate"}, DEEP / 65535),
        (GREY, {"photometric": "miniswhite"}, 1 - GREY / 255),
        (GREY > 99, {"photometric": "miniswhite"}, GREY <= 99),
        (GREY, {"colormap": COLOURS}, COLOURS.T[GREY] / 65535),
        (INKS, {"photometric": "separated"}, [[(0, 1, 1), (0, 0, 0), (0.8, 0.64, 0.8)]]),
        (DEEP.transpose(2, 0, 1), {"photometric": "minisblack"}, DEEP[..., 0] / 65535),
        (np.array([[-32768, 32767]], np.int16), {}, [[0, 1]]),
        (RGB[..., :2], {"photometric": "minisblack", "extrasamples": ["unassalpha"]}, RGB[..., :2] / 255),
    ],
    ids=["planar", "min-is-white", "bilevel", "palette", "cmyk", "pages", "signed", "alpha"],
)
def test_kinds_of_tiff(tmp_path, stored, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", stored, **options)
    assert_reads_as(tmp_path / "a.tif", np.asarray(expected, float))


def test_png_suite_matches_pypng(reference_data):
    paths = sorted((reference_data / "images-pngsuite").glob("*.png"))
    assert len(paths) > 150
    for path in paths:
        assert_reads_as(path, pixels_by_pypng(path.read_bytes()))


def pixels_by_pypng(content):
    reader = png.Reader(bytes=content)
    width, height, rows, about = reader.read()
    pixels = np.array([list(row) for row in rows]).reshape(height, width, -1)
    if reader.colormap:
        return np.array(about["palette"])[pixels[..., 0]] / 255
    scaled = pixels / (2 ** about["bitdepth"] - 1)
    if "transparent" in about:
        scaled = np.dstack([scaled, (pixels != about["transparent"]).any(axis=2)])
    return scaled[..., 0] if scaled.shape[2] == 1 else scaled


def test_exif_photos_all_stand_upright(reference_data):
    upright, *others = map(io.read_image, sorted((reference_data / "images-exif").glob("*.jpg")))
    assert len(others) == 7
    for image in others:
        # Each shows its own number, so they are not quite the same.
        assert np.abs(image.values[::8, ::8] - upright.values[::8, ::8]).mean() < 0.01


def test_pillow_samples_match_opencv(reference_data):
    folder = reference_data / "images-pillow"
    for name in io.read_table(folder / "index.csv").file.values:
        if name == "hopper_gray_4bpp.tif" or "cmyk" in name or name == "multipage.tiff":
            with Image.open(folder / name) as picture:
                expected = np.asarray(picture.convert("L" if "gray" in name else "RGB")) / 255
            assert_reads_as(folder / name, expected, tolerance=1 / 255)
        elif name == "10ct_32bit_128.tiff":
            with Image.open(folder / name) as picture:
                assert_reads_as(folder / name, np.asarray(picture))
        else:
            pixels = cv2.imread(str(folder / name), cv2.IMREAD_UNCHANGED)
            pixels = pixels[..., 2::-1] if pixels.ndim == 3 else pixels
            assert_reads_as(folder / name, pixels / np.iinfo(pixels.dtype).max)


def huge_png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    size = struct.pack(">IIBBBBB", 100_000, 100_000, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + size) + chunk(b"IDAT")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"<html>", "not a PNG"), (b"II*\0junk", "damaged"), (huge_png(), "megapixels")],
)
def test_a_bad_image_is_named(tmp_path, content, cause):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.png: .*{cause}"):
        io.read_image(tmp_path / "bad.png")


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp", "webp", "gif"])
def test_half_a_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"half.{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=path.name):
        io.read_image(path)


@given(st.tuples(*[st.floats(0, 1)] * 4))
def test_grey_is_luma_whatever_the_alpha(pixel):
    grey = io.to_grey(xr.DataArray([[pixel]], dims=("y", "x", "channel"), attrs={"units": "1"}))
    assert grey.dims == ("y", "x")
    assert grey.units == "1"
    assert grey.item() == pytest.approx(0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2])
    assert io.to_grey([[pixel[:2]]]).item() == pixel[0]

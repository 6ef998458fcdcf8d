"""From the bytes of an image file to upright grey or RGB pixels, at the file's own depth.

Pillow cuts 16-bit colour to 8 bits, so PNG, TIFF and HEIC each have a library of their own.
"""

import logging
from collections.abc import Callable
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from workbench.flow import InputError
from workbench.io.reading import decoding

MAX_PIXELS = 250_000_000
Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Its own limit is below the 200 megapixels of some phones.
# libpng remarks on every interlaced file.
logging.getLogger("imagecodecs").setLevel(logging.ERROR)
_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "GIF", "PPM")
_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


class Header(NamedTuple):
    """The stored size and EXIF orientation, and a function that decodes the stored pixels."""

    width: int
    height: int
    orientation: int
    decode: Callable[[], np.ndarray]


def image_size(content: bytes) -> tuple[int, int]:
    """Upright width and height, from the header alone."""
    with decoding("an image"):
        width, height, orientation, _ = _header(content, None)
    return (height, width) if orientation in (5, 6, 7, 8) else (width, height)


def decode_pixels(content: bytes, longest: int | None = None) -> np.ndarray:
    """Pixels over (y, x) or (y, x, channel): floats, or integers that span their type's range.

    `longest` permits, but does not promise, a smaller picture whose longer side is at least that.
    """
    with decoding("an image"):
        header = _header(content, longest)
        pixels = header.decode()
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    return _upright(pixels, header.orientation)


def to_float(pixels: np.ndarray) -> np.ndarray:
    """Integers scaled from their type's range to 0-1; floats as they are."""
    if pixels.dtype.kind in "fb":
        return pixels.astype(np.float64 if pixels.itemsize >= 8 else np.float32, order="C", copy=False)
    limits = np.iinfo(pixels.dtype)
    # float32 has 24 bits, too few to tell all 32-bit levels apart.
    scaled: np.ndarray = pixels.astype(np.float32 if pixels.itemsize <= 2 else np.float64, order="C")
    if limits.min:
        scaled -= limits.min
    scaled /= limits.max - limits.min
    return scaled


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Each of the eight EXIF orientations is a choice of three: transpose, mirror, turn over."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels


def _header(content: bytes, longest: int | None) -> Header:
    if content.startswith(_TIFF_MAGIC):
        header = _tiff_header(content)
    elif content[4:8] == b"ftyp":
        header = _heic_header(content)
    else:
        header = _pillow_header(content, longest)
    if not 0 < header.width * header.height <= MAX_PIXELS:
        size = f"{header.width} × {header.height}"
        raise InputError(f"it has {size} pixels; the limit is {MAX_PIXELS // 10**6} megapixels")
    return header


def _pillow_header(content: bytes, longest: int | None) -> Header:
    try:
        picture = Image.open(BytesIO(content), formats=_PILLOW_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"it is larger than the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise InputError("it is not a PNG, JPEG, TIFF, BMP, WebP, HEIC, GIF or PGM image") from None
    width, height = picture.size
    if picture.format != "PNG":
        return Header(
            width, height, _orientation(picture.getexif()), lambda: _pillow_pixels(picture, longest)
        )
    # To look for EXIF after the pixels, Pillow decodes them all. Spare it that when there is none.
    late_exif = b"eXIf" in content and width * height <= MAX_PIXELS
    exif = picture.getexif() if late_exif else Image.Image.getexif(picture)
    return Header(width, height, _orientation(exif), lambda: _png_pixels(content))


def _orientation(exif: Image.Exif) -> int:
    return exif.get(ExifTags.Base.Orientation, 1)


def _png_pixels(content: bytes) -> np.ndarray:
    import imagecodecs

    return imagecodecs.png_decode(content)


def _pillow_pixels(picture: Image.Image, longest: int | None) -> np.ndarray:
    if longest:
        # A JPEG can be decoded at 1/2, 1/4 or 1/8 of its size for a fraction of the work.
        picture.draft(None, fitted_size(*picture.size, longest))
    if picture.mode == "I":  # Pillow holds a 16-bit PGM in 32 bits.
        return np.asarray(picture).astype(np.uint16)
    if picture.mode not in ("L", "LA", "RGB", "RGBA", "F"):
        colour = "RGBA" if picture.has_transparency_data else "RGB"
        picture = picture.convert("L" if picture.mode == "1" else colour)
    return np.asarray(picture)


def fitted_size(width: int, height: int, longest: int) -> tuple[int, int]:
    scale = longest / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def _heic_header(content: bytes) -> Header:
    import pi_heif

    # libheif applies the file's rotation itself; the EXIF tag only repeats it.
    photo = pi_heif.open_heif(content, convert_hdr_to_8bit=False, hdr_to_16bit=False)

    def decode() -> np.ndarray:
        return _fill_range(np.array(photo), photo.info["bit_depth"])

    return Header(photo.size[0], photo.size[1], 1, decode)


def _tiff_header(content: bytes) -> Header:
    import tifffile

    page = tifffile.TiffFile(BytesIO(content)).pages.first
    if page.samplesperpixel > 5 or page.imagedepth > 1 or page.dtype is None or page.dtype.kind == "c":
        raise InputError(f"it holds {page.dtype} of shape {page.shape}, which is not a grey or colour image")
    orientation = int(page.tags.valueof("Orientation", 1))
    return Header(page.imagewidth, page.imagelength, orientation, lambda: _tiff_pixels(page))


def _tiff_pixels(page: Any) -> np.ndarray:
    from tifffile import COMPRESSION, PHOTOMETRIC

    stored = page.asarray()
    if page.axes.startswith("S"):
        stored = np.moveaxis(stored, 0, -1)
    stored = stored.reshape(page.imagelength, page.imagewidth, -1)
    model = page.tags.valueof("PhotometricInterpretation", PHOTOMETRIC.MINISBLACK)
    if model == PHOTOMETRIC.PALETTE:
        # Some programs write 8-bit colours into the 16-bit table.
        colours = page.colormap.T.astype(np.uint8 if page.colormap.max() < 256 else np.uint16)
        return colours[stored[..., 0].astype(np.uint16)]
    pixels = _fill_range(stored, page.bitspersample)
    if model == PHOTOMETRIC.SEPARATED:
        blank = 1 - to_float(pixels[..., :4])
        return np.dstack([blank[..., :3] * blank[..., 3:], to_float(pixels[..., 4:])])
    # Floats are measurements, such as heights, so they keep their sign however they are displayed.
    if model == PHOTOMETRIC.MINISWHITE and stored.dtype.kind != "f":
        pixels = to_float(pixels)
        pixels[..., 0] = 1 - pixels[..., 0]
    jpeg = model == PHOTOMETRIC.YCBCR and page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
    if not (jpeg or model in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB)):
        raise InputError(f"its colours are stored as {PHOTOMETRIC(model).name}; save it as RGB or grey")
    return pixels[..., :4]


def _fill_range(pixels: np.ndarray, bits: int) -> np.ndarray:
    """Scale 4, 10 or 12 bits to 0-1 here, because their type has room for more."""
    if pixels.dtype.kind == "u" and bits < 8 * pixels.itemsize:
        return pixels.astype(np.float32) / (2**bits - 1)
    return pixels

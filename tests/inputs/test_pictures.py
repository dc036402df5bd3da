"""Pictures reach a model as Pillow would read them."""

import io
import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from inputs.files import Echo, picture
from support.builder import Quant

RGBA = np.random.default_rng(0).integers(0, 256, (6, 7, 4), np.uint8)
RGB = RGBA[..., :3].copy()
AS_PIXELS = ("--scale", "0,255")


def smooth(width, height):
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / 9) * np.cos(y / 7), 2 * x / width - 1, np.sin((x + 2 * y) / 15)]
    return Image.fromarray((127 + 120 * np.stack(waves, -1)).astype(np.uint8))


def opened(content):
    return Image.open(io.BytesIO(content))


def top_down(bmp):
    stride = (RGB.shape[1] * 3 + 3) // 4 * 4
    rows = np.frombuffer(bmp[54:], np.uint8).reshape(-1, stride)
    return bmp[:22] + struct.pack("<i", -len(rows)) + bmp[26:54] + rows[::-1].tobytes()


def lossless_variants():
    colour = Image.fromarray(RGB)
    return [
        *(picture(Image.fromarray(RGBA).convert(mode)) for mode in ("RGB", "RGBA", "L", "LA", "1")),
        picture(colour.quantize(16)),
        picture(colour.quantize(4), bits=2, transparency=1),
        *(picture(colour.convert(mode), "BMP") for mode in ("RGB", "L", "1")),
        picture(colour.quantize(16), "BMP"),
        picture(RGBA, "BMP"),
        top_down(picture(colour, "BMP")),
    ]


@pytest.mark.parametrize(("mode", "channels", "tolerance"), [("RGB", 3, 0), ("L", 1, 0.51)])
def test_reads_grey_palette_and_alpha(midge, mode, channels, tolerance):
    files = lossless_variants()
    echo = Echo(midge, (1, 6, 7, channels))
    expected = [np.asarray(opened(file).convert("RGBA").convert(mode)) for file in files]
    found = echo.each(".png", files, *AS_PIXELS)
    assert_allclose(found.reshape(np.shape(expected)), expected, rtol=0, atol=tolerance)
    assert f"converted RGB with alpha to {'RGB' if channels == 3 else 'grey'}" in echo.notes


def test_keeps_alpha_for_four_channels(midge):
    found = Echo(midge, (1, 6, 7, 4), "uint8").each(".png", [picture(RGBA), picture(RGB)])
    assert_array_equal(found[:, 0], [RGBA, np.dstack([RGB, np.full((6, 7), 255)])])


def test_keeps_the_precision_of_16_bits(midge):
    deep = np.arange(42, dtype=np.uint16).reshape(6, 7) * 1501
    found = Echo(midge, (6, 7))("deep.PNG", picture(deep), "--scale", "0,65535")
    assert_allclose(found, deep, atol=0.01)


def test_reads_each_kind_of_jpeg_upright(midge):
    image = smooth(32, 32)
    files = [
        picture(image, "JPEG", quality=95, progressive=True),
        picture(image, "JPEG", quality=95, subsampling=0),
        picture(image.convert("L"), "JPEG"),
        picture(image.convert("CMYK"), "JPEG", quality=95),
    ]
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        files.append(picture(image, "JPEG", quality=95, exif=exif))
    expected = [np.asarray(ImageOps.exif_transpose(opened(file)).convert("RGB")) for file in files]
    echo = Echo(midge, (32, 32, 3))
    assert_allclose(echo.each(".jpg", files, *AS_PIXELS), expected, atol=4)
    assert "EXIF orientation says (7 files)" in echo.notes


@pytest.mark.parametrize(
    ("method", "reference"),
    [("stretch", Image.Image.resize), ("crop", ImageOps.fit), ("pad", ImageOps.pad)],
)
def test_resizes_as_pillow_does(midge, method, reference):
    images = [smooth(96, 36), smooth(48, 72), smooth(8, 6)]
    echo = Echo(midge, (12, 16, 3))
    found = echo.each(".png", [picture(image) for image in images], "--resize", method, *AS_PIXELS)
    expected = np.array([reference(image, (16, 12), Image.Resampling.BILINEAR) for image in images])
    # The two weigh the pixels at an edge differently.
    assert np.abs(found - expected).mean() < 0.8
    assert np.abs(found - expected).max() < 10
    assert "read a 96x36 PNG" in echo.notes and "to 16x12" in echo.notes


def test_shrinking_averages_and_does_not_alias(midge):
    stripes = np.tile(np.array([0, 255], np.uint8), (64, 32))
    found = Echo(midge, (8, 8))("a.png", picture(stripes), "--resize", "stretch", *AS_PIXELS)
    assert_allclose(found[:, 1:-1], 127.5, atol=0.5)


@pytest.mark.parametrize("channels_first", [False, True])
def test_scales_each_channel(midge, channels_first):
    expected = (RGB[..., ::-1] / 255 - [0.1, 0.2, 0.3]) / [2, 4, 8]
    if channels_first:
        expected = expected.transpose(2, 0, 1)
    echo = Echo(midge, (1, *expected.shape))
    options = ("--bgr", "--scale", "0,1", "--mean", "0.1,0.2,0.3", "--std", "2,4,8")
    assert_allclose(echo("a.png", picture(RGB), *options)[0], expected, atol=1e-7)
    assert all(word in echo.notes for word in ("blue", "0..1", "subtracted 0.1", "divided by 2"))


@pytest.mark.parametrize(
    ("quant", "options", "expected"),
    [
        (Quant(1 / 255, -128), (), RGB - 128.0),
        (Quant(1 / 127.5, -1), (), RGB - 128.0),
        (Quant(1 / 127.5, -1), ("--scale", "raw"), RGB.view(np.int8)),
        (Quant(0.02, 3), ("--scale", "-1,1"), np.round((RGB / 127.5 - 1) / 0.02) + 3),
    ],
)
def test_fills_a_quantised_input(midge, quant, options, expected):
    found = Echo(midge, (1, 6, 7, 3), "int8", quant)("a.bmp", picture(RGB, "BMP"), *options)
    assert_array_equal(found[0], expected)


def test_fills_a_flat_input_and_knows_a_picture_by_its_content(midge):
    assert_array_equal(Echo(midge, (1, 126), "uint8")("frame", picture(RGB))[0], RGB.ravel())


def test_raw_bytes_may_start_as_a_picture_does(midge):
    assert Echo(midge, (4,), "uint8")("frame.bin", b"BM\1\2").tobytes() == b"BM\1\2"


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 16000, 16000, 8, 0, 0, 0, 0)
    small = picture(RGB)
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (picture(smooth(9, 6)), ["7x6", "9x6", "--resize"]),
        (picture(RGB), ["float32", "--scale 0,1"]),
        (picture(RGB)[:-30], ["damaged PNG"]),
        (picture(RGB, "BMP")[:-30], ["damaged BMP", "cut short"]),
        (picture(smooth(64, 64), "JPEG")[:-200], ["damaged JPEG"]),
        (picture(RGB, "GIF"), ["no PNG, JPEG or BMP"]),
        (huge_png(), ["16000x16000", "limit"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_refuses_a_picture(midge, content, words):
    Echo(midge, (1, 6, 7, 3)).assert_refuses("a.png", content, ["a.png", *words])


def test_does_not_guess_an_unusual_scale(midge):
    echo = Echo(midge, (1, 6, 7, 3), "int8", Quant(0.0187, -14))
    echo.assert_refuses("a.png", picture(RGB), ["-2.132..2.637", "--scale"])


def test_refuses_an_option_that_has_no_effect(midge):
    echo = Echo(midge, (6, 7, 3), "uint8")
    echo.assert_refuses("a.png", picture(RGB), ["--sample-rate", "sound"], "--sample-rate", "8000")

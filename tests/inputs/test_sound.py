"""WAV clips, and the front ends that turn them into features."""

import wave

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cli.models import delay_line, passthrough
from inputs.files import Echo, wav
from support.builder import Quant
from support.oracles import run_tflm
from support.paths import ROOT

CORPUS = ROOT.parent / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus")

# Exact at any depth.
CLIP = np.random.default_rng(0).integers(-100, 100, 64) / 128


def tone(hertz, rate):
    return np.sin(2 * np.pi * hertz * np.arange(rate // 10) / rate) / 4


@pytest.mark.parametrize(("dtype", "full_scale"), [("int16", 32768), ("float32", 1)])
def test_reads_each_encoding_and_stereo(midge, dtype, full_scale):
    files = [wav(CLIP, encoding=encoding) for encoding in ("u1", "i2", "i3", "i4", "f4", "f8")]
    stereo = np.stack([CLIP + 0.125, CLIP - 0.125], -1)
    files += [wav(stereo), wav(stereo, encoding="i3", extensible=True), wav(stereo, encoding="f4")]
    echo = Echo(midge, (1, 64), dtype)
    assert_array_equal(echo.each(".wav", files)[:, 0], [CLIP * full_scale] * len(files))
    assert "averaged the channels (3 files)" in echo.notes and "24 bit" in echo.notes


def test_keeps_all_24_bits(midge):
    quiet = np.arange(-32, 32) / 2**23
    assert_array_equal(Echo(midge, (64,))("a.wav", wav(quiet, encoding="i3")), quiet)


def test_saturates_floats_past_full_scale(midge):
    found = Echo(midge, (3,), "int16")("a.wav", wav(np.array([1, 1.5, -2]), encoding="f4"))
    assert_array_equal(found, [32767, 32767, -32768])


@pytest.mark.parametrize("channels_first", [False, True])
def test_keeps_the_channels_that_the_input_has(midge, channels_first):
    stereo = CLIP.reshape(32, 2)
    expected = stereo.T if channels_first else stereo
    assert_array_equal(Echo(midge, (1, *expected.shape))("a.wav", wav(stereo))[0], expected)


def test_resamples_without_aliasing(midge):
    files = [wav(tone(440, 44100) + tone(15000, 44100), 44100), wav(tone(440, 8000), 8000)]
    echo = Echo(midge, (1600,))
    found = echo.each(".wav", files, "--sample-rate", "16000")
    assert_allclose(found[:, 300:-300], [tone(440, 16000)[300:-300]] * 2, atol=1e-3)
    assert "resampled from 44100 Hz to 16000 Hz" in echo.notes


@pytest.mark.parametrize(
    ("length", "options", "expected", "note"),
    [
        (40, ("--length", "fit"), CLIP[:40], "used the first 40 samples"),
        (70, ("--length", "fit"), np.pad(CLIP, (0, 6)), "padded"),
        (30, ("--length", "stream"), CLIP[:60].reshape(2, 30), "2 windows"),
        (40, ("--hop", "1ms"), [CLIP[:40], CLIP[16:56]], "16 apart"),
    ],
)
def test_fits_the_length(midge, length, options, expected, note):
    echo = Echo(midge, (length,))
    assert_array_equal(echo("a.wav", wav(CLIP), *options), np.float32(expected), strict=True)
    assert note in echo.notes


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (wav(CLIP[:50], 8000), ["64 samples", "50 at 8000 Hz", "--length fit", "--sample-rate"]),
        (wav(CLIP)[:30], ["cannot be read as sound"]),
        (wav(CLIP * np.nan, encoding="f4"), ["NaN"]),
    ],
    ids=["length", "cut", "NaN"],
)
def test_refuses_a_clip(midge, content, words):
    Echo(midge, (64,)).assert_refuses("a.wav", content, ["a.wav", *words])


def test_does_not_guess_the_scale_of_a_wide_input(midge):
    echo = Echo(midge, (64,), "int16", Quant(1.0))
    echo.assert_refuses("a.wav", wav(CLIP), ["--scale=-32768,32768"])
    assert_array_equal(echo("a.wav", None, "--scale=-32768,32768"), CLIP * 32768)


def test_refuses_clips_of_different_rates(midge):
    (midge.folder / "clips").mkdir()
    for rate in (8000, 16000):
        midge.write(f"clips/{rate}.wav", wav(CLIP, rate))
    Echo(midge, (64,)).assert_refuses("clips", None, ["8000 Hz", "16000 Hz", "--sample-rate"])


def test_a_front_end_keeps_its_state_within_a_clip_only(midge):
    front_end = midge.write("front.tflite", delay_line())
    echo = Echo(midge, (1, 3, 2), "int8", Quant(1 / 128))
    found = echo.each(".wav", [wav(CLIP[:8])] * 2, "--preprocess", front_end, "--hop", "3")
    assert_array_equal(found[:, 0], [np.array([[0, 0], CLIP[0:2], CLIP[3:5]]) * 128] * 2)
    assert "3 frames for each invoke" in echo.notes


def test_a_front_end_streams(midge):
    front_end = midge.write("front.tflite", passthrough((1, 8), "int16"))
    options = ("--preprocess", front_end, "--hop", "8", "--length", "stream")
    found = Echo(midge, (24,), "int16", Quant(0.1))("a.wav", wav(CLIP), *options)
    assert_array_equal(found, CLIP[:48].reshape(2, 24) * 32768)


@pytest.mark.parametrize(
    ("width", "words"), [(5, ["(5,)", "(24,)"]), (8, ["3 frames of 8, 320 apart", "--hop"])]
)
def test_refuses_a_front_end_that_does_not_fit(midge, width, words):
    front_end = midge.write("front.tflite", passthrough((width,), "float32"))
    Echo(midge, (24,)).assert_refuses("a.wav", wav(CLIP), words, "--preprocess", front_end)


def corpus_model(name):
    return CORPUS / "real" / name / "model.tflite"


def recorded(word):
    with wave.open(str(CORPUS / "media" / f"{word}_1000ms.wav")) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")


def recognise(midge, clips, *options):
    report = midge.json(
        *("run", corpus_model("micro_speech"), "--input", clips, "-o", "out", *options),
        *("--preprocess", corpus_model("audio_preprocessor"), "--labels", "silence,unknown,yes,no"),
    )
    return [prediction["top"][0]["label"] for prediction in report["predictions"]]


@needs_corpus
def test_the_corpus_clips_give_their_words_and_tflms_scores(midge):
    assert recognise(midge, CORPUS / "media") == ["no", "silence", "silence", "yes"]
    for word, scores in zip(("no", "noise", "silence", "yes"), midge.output(), strict=True):
        windows = np.lib.stride_tricks.sliding_window_view(recorded(word), 480)[::320, np.newaxis]
        (features,) = run_tflm(corpus_model("audio_preprocessor").read_bytes(), [windows.copy()])
        (expected,) = run_tflm(
            corpus_model("micro_speech").read_bytes(), [features.reshape(1, 1, -1)]
        )
        assert_array_equal(scores, expected[0])


@needs_corpus
def test_a_studio_recording_gives_its_word(midge):
    upsampled = np.fft.irfft(np.fft.rfft(recorded("yes") / 32768), 48000) * 3
    midge.write("take.wav", wav(np.stack([upsampled] * 2, -1), 48000, "i3"))
    assert recognise(midge, "take.wav", "--sample-rate", "16000") == ["yes"]


@needs_corpus
def test_the_corpus_pictures_give_their_classes(midge):
    report = midge.json(
        *("run", corpus_model("person_detect"), "--input", CORPUS / "media"),
        *("--scale", "raw", "--labels", "no_person,person"),
    )
    assert (report["accuracy"]["right"], report["accuracy"]["scored"]) == (2, 2)


def test_says_when_a_clip_is_cut_short(midge):
    echo, whole = Echo(midge, (64,)), wav(CLIP)
    of_unknown_length = whole[:4] + b"\xff" * 4 + whole[8:]
    for content, is_cut in ((whole, False), (whole[:-40], True), (of_unknown_length, False)):
        echo("a.wav", content, "--length", "fit")
        assert ("cut short" in echo.notes) == is_cut


def test_says_when_it_clips_samples_for_an_input_with_no_scale(midge):
    echo = Echo(midge, (2,), "int8")
    assert_array_equal(echo("a.wav", wav([0.5, -0.125]), "--scale=-512,512"), [127, -64])
    assert "clipped" in echo.notes

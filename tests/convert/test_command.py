"""`midge convert` itself. A script stands in for the framework, whose results are then known."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cli.models import passthrough
from support.builder import Model, Quant

# The "float model" is the identity, and "converting" gives the file that the test has prepared.
STAND_IN = f"""#!{sys.executable}
import json, pathlib, shutil, sys

folder = pathlib.Path(sys.argv[-1])
if folder.is_absolute():
    assert (folder / "midge_convert" / "main.py").exists()
    if json.loads((folder / "request.json").read_text())["quantize"]:
        shutil.copy("converted.bin", folder / "model.tflite")
        shutil.copy(folder / "validation_0.npy", folder / "expected_0.npy")
        shutil.copy(folder / "calibration_0.npy", "calibrated_on.npy")
    port = dict(name="x", dtype="float32", shape=[1, 3])
    (folder / "reply.json").write_text(json.dumps(dict(inputs=[port], notes=["a note"])))
"""
SAMPLES = np.float32([[0.1, 0.2, 0], [1, 2, 3], [0.6, -1, 0], [70, 0, 0]])


@pytest.fixture
def convert(midge):
    (midge.folder / midge.write("python", STAND_IN.encode())).chmod(0o755)
    midge.write("converted.bin", passthrough((1, 3), "int8", Quant(0.5)))
    source, samples = midge.write("net.keras", b""), midge.write("samples.npy", SAMPLES)
    return ["convert", source, "--calibration", samples, "-o", "net.tflite", "--python", "./python"]


def test_measures_the_error_and_runs_the_checks(midge, convert):
    report = midge.json(*convert, "--target", "cortex-m4")
    noise = np.clip(np.round(SAMPLES * 2), -128, 127) / 2 - SAMPLES
    (error,) = report["errors"]
    assert_allclose(
        [error["largest"], error["rms"], error["snr_db"]],
        [6.5, np.sqrt(np.mean(noise**2)), 10 * np.log10(np.sum(SAMPLES**2) / np.sum(noise**2))],
        rtol=1e-5,
    )
    assert (error["same_top_class"], report["samples"]) == (3, 4)
    checked = midge.json("check", "net.tflite", "--target", "cortex-m4")
    assert (report["arena_bytes"], report["checks"]) == (checked["arena_bytes"], checked["checks"])


def test_spreads_the_samples_and_validates_on_others(midge, convert):
    others = midge.write("others.csv", b"1,2,3.125\n")
    shown = midge(*convert, "--max-samples", "2", "--validation", others)
    assert_array_equal(np.load(midge.folder / "calibrated_on.npy")[:, 0], SAMPLES[[0, 2]])
    assert "1 sample for validation" in shown.stdout and "0.125" in shown.stdout
    assert "a note" in shown.stderr and "took 2 of 4 samples" in shown.stderr


def test_a_model_that_does_not_fit_fails_but_is_kept(midge, convert):
    assert "output 0" in midge(*convert, "--ram", "16", status=1).stdout
    midge("check", "net.tflite")


def test_a_model_that_cannot_run_fails(midge, convert):
    model = Model()
    values = model.input((1, 3), "float32")
    model.custom("FlexErf", [values], model.like(values), b"")
    midge.write("converted.bin", model)
    assert "FlexErf" in midge(*convert, status=1).stderr


def test_replaces_only_its_own_output(midge, convert):
    midge.write("net.tflite", b"somebody's work")
    assert "--force" in midge.refusal(*convert)
    midge(*convert, "--force")
    midge.write("converted.bin", passthrough((1, 3), "int8", Quant(0.25)))
    midge(*convert)


def test_refuses_samples_with_nan(midge, convert):
    midge.write("samples.npy", SAMPLES * np.nan)
    assert "samples.npy holds NaN" in midge.refusal(*convert)


def test_a_misspelt_file_is_refused_before_python_starts(midge, convert):
    midge.write("python", b"#!/bin/sh\nexit 1\n")
    assert "cannot read other.npz:" in midge.refusal(*convert, "--validation", "other.npz:x")


def test_says_what_a_python_that_died_said(midge, convert):
    midge.write("python", b'#!/bin/sh\ncase "$3" in /*) echo out of memory; kill -9 $$;; esac\n')
    message = midge.refusal(*convert)
    assert "status 137" in message and "out of memory" in message


@pytest.mark.parametrize(
    ("name", "content", "package"),
    [
        ("a.h5", b"", "tensorflow"),
        ("a.pt2", b"", "litert-torch"),
        ("a.py:net", b"import numpy as np, torch.nn as nn", "litert-torch"),
        ("a.py:net", b"\xef\xbb\xbffrom torchvision import models\r\n", "litert-torch"),
        ("a.py:net", b"import os; import keras  # Was: import torch", "tensorflow"),
        ("a.py:net", b'"""Ported\nfrom torch to Keras."""\nimport tensorflow as tf', "tensorflow"),
    ],
)
def test_a_missing_framework_gives_the_line_that_installs_it(midge, name, content, package):
    bare = midge.write("python", f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n'.encode())
    (midge.folder / bare).chmod(0o755)
    (midge.folder / "tensorflow").mkdir()
    midge.write(name.partition(":")[0], content)
    message = midge.refusal("convert", name, "--quantize=none", "-o", "a", "--python", "./python")
    assert f"./python -m pip install {package}\n" in message


@pytest.mark.parametrize(
    ("name", "remedy"), [("a.pth", "--weights a.pth"), ("a.onnx", ".keras or .h5")]
)
def test_refuses_what_no_framework_loads(midge, name, remedy):
    assert remedy in midge.refusal("convert", midge.write(name, b""), "--quantize=none", "-o", "a")


def test_refuses_source_that_names_no_framework(midge):
    midge.write("a.py", b"from networks import net")
    assert '"import torch"' in midge.refusal("convert", "a.py:net", "--quantize=none", "-o", "a")


def test_quantising_needs_calibration(midge):
    assert "--calibration" in midge("convert", "a.keras", "-o", "a", status=2).stderr

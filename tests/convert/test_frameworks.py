"""From a trained model to firmware, with the real frameworks.

The PyTorch tests run only with MIDGE_TEST_PYTORCH=1, since its packages take several gigabytes.
"""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from convert.frameworks import LITERT_TORCH, TENSORFLOW, python_with
from inputs.files import npz, picture
from support.consumer import Consumer, succeed
from support.oracles import run_tflm

pytestmark = pytest.mark.slow
opt_in = pytest.mark.skipif(not os.environ.get("MIDGE_TEST_PYTORCH"), reason="opt-in")

SHAPES = ["bar", "column", "diagonal"]

TRAIN_KERAS = """
import keras, numpy as np
from keras import layers

keras.utils.set_random_seed(0)
data = np.load("train.npz")
model = keras.Sequential([
    keras.Input((12, 12, 1)), layers.Conv2D(8, 3, activation="relu"), layers.MaxPool2D(),
    layers.Flatten(), layers.Dropout(0.1), layers.Dense(3, activation="softmax"),
])
model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy")
model.fit(data["x"][..., None] / 255, data["y"], epochs=15, verbose=0)
model.save("net.keras")
model.save("net.h5")
model.export("saved")

# Neither the inputs' names nor the outputs' are in alphabetical order.
steps, extra = keras.Input((None, 3), name="steps"), keras.Input((2,), name="extra")
joined = layers.Concatenate()([layers.LSTM(6)(steps), extra])
heads = [layers.Dense(width, name=name)(joined) for width, name in ((5, "z"), (2, "a"), (3, "m"))]
branched = keras.Model([steps, extra], heads)
branched.save("branched.keras")
samples = np.load("branched.npz")
np.savez("expected.npz", *branched.predict([samples["steps"], samples["extra"]], verbose=0))
"""

AWKWARD_KERAS = """
import keras, tensorflow as tf
from keras import layers

def model_of(layer):
    keras.utils.set_random_seed(0)
    return keras.Sequential([keras.Input(batch_shape=(1, 4, 3)), layer])

def mixed():
    return model_of(layers.Dense(2, dtype="mixed_float16"))

def stateful():
    return model_of(layers.LSTM(2, stateful=True))

def exotic():
    return model_of(layers.Lambda(lambda x: tf.linalg.det(x[:, :3])))

if __name__ == "__main__":
    keras.Sequential([keras.Input((4, 3)), layers.LSTM(2)]).export("looping")
"""

TORCH_MODEL = """
import numpy as np, torch
from torch import nn

def build():
    return nn.Sequential(
        nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2),
        nn.Flatten(), nn.Dropout(0.1), nn.Linear(200, 3),
    )

if __name__ == "__main__":
    torch.manual_seed(0)
    data = np.load("train.npz")
    x, y = torch.tensor(data["x"][:, None] / 255).float(), torch.tensor(data["y"])
    model = build()
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(100):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimiser.step()
    torch.save({"epoch": 100, "model_state_dict": model.state_dict()}, "checkpoint.pt")
    torch.save(model.state_dict(), "weights.pt")
    torch.save(model, "pickled.pt")
    torch.export.save(torch.export.export(model, (x[:8],)), "training.pt2")
    torch.export.save(torch.export.export(model.eval(), (x[:8],)), "net.pt2")
"""


def drawings(seed, count):
    """Noisy pictures, each with one bright line, and their classes."""
    rng = np.random.default_rng(seed)
    classes = np.arange(count) % 3
    pictures = rng.integers(0, 80, (count, 12, 12), np.uint8)
    for image, kind, at in zip(pictures, classes, rng.integers(2, 10, count), strict=True):
        row, column = np.indices(image.shape)
        image[[row == at, column == at, row - column == at - 6][kind]] = 255
    return pictures, classes


TEST_PICTURES, TEST_CLASSES = drawings(1, 30)


def trained(folder, python, script):
    pictures, classes = drawings(0, 300)
    (folder / "train.npz").write_bytes(npz(x=pictures, y=classes))
    for index, (image, kind) in enumerate(zip(TEST_PICTURES, TEST_CLASSES, strict=True)):
        (folder / "test" / SHAPES[kind]).mkdir(parents=True, exist_ok=True)
        (folder / "test" / SHAPES[kind] / f"{index}.png").write_bytes(picture(image))
    (folder / "net.py").write_text(script)
    succeed(python, "net.py", cwd=folder)
    return folder, python


@pytest.fixture(scope="module")
def keras(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keras")
    rng = np.random.default_rng(2)
    np.savez(folder / "branched.npz", steps=rng.random((40, 4, 3)), extra=rng.random((40, 2)))
    return trained(folder, python_with("tensorflow", TENSORFLOW, folder), TRAIN_KERAS)


@pytest.fixture(scope="module")
def torch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch")
    return trained(folder, python_with("litert_torch", LITERT_TORCH, folder), TORCH_MODEL)


def convert(midge, project, name, *options):
    """The report, once it shows that the model still tells the drawings apart."""
    folder, python = project
    report = midge.json(
        *("convert", folder / name, "-o", "net.tflite", "--python", python, *options),
        *("--calibration", folder / "train.npz:x", "--validation", folder / "test"),
        *("--scale", "0,1", "--target", "cortex-m4", "--ram", "16K"),
    )
    assert report["errors"][0]["same_top_class"] == report["samples"] == len(TEST_CLASSES)
    assert report["errors"][0]["snr_db"] > 25
    scored = midge.json(
        *("run", "net.tflite", "--input", folder / "test"),
        *("--scale", "0,1", "--labels", ",".join(SHAPES)),
    )
    assert scored["accuracy"]["right"] == len(TEST_CLASSES)
    return report


def assert_firmware_is_right(midge):
    checked = midge.json("check", "net.tflite", "--target", "cortex-m4", "--ram", "16K")
    assert not [form for form in checked["resolver"] if "Float" in form or "uantize" in form]
    (port,) = checked["inputs"]
    assert (port["type"], port["shape"][0], port["zero_point"]) == ("int8", 1, -128)
    inputs = [(TEST_PICTURES - 128.0).astype(np.int8).reshape(-1, *port["shape"])]
    model = (midge.folder / "net.tflite").read_bytes()
    expected = run_tflm(model, inputs)

    consumer = Consumer(midge.folder.parent / "firmware")
    consumer.model.write_bytes(model)
    consumer.configure("compile")
    consumer.build()
    (scores,) = consumer.run(inputs, like=expected)
    assert_array_equal(scores, expected[0])
    assert_array_equal(scores.argmax(-1).ravel(), TEST_CLASSES)


def test_a_keras_model_reaches_firmware(midge, keras):
    convert(midge, keras, "net.keras")
    assert_firmware_is_right(midge)


@pytest.mark.parametrize(
    ("name", "quantize", "dtype", "largest_error"),
    [("saved", "16x8", "int16", 0.02), ("net.h5", "none", "float32", 1e-5)],
)
def test_other_keras_files_and_types(midge, keras, name, quantize, dtype, largest_error):
    report = convert(midge, keras, name, "--quantize", quantize)
    assert [port["type"] for port in report["inputs"] + report["outputs"]] == [dtype] * 2
    assert report["errors"][0]["largest"] < largest_error


def test_a_recurrent_model_keeps_the_order_of_its_ports(midge, keras):
    folder, python = keras
    source = ("convert", folder / "branched.keras", "-o", "net.tflite", "--python", python)
    samples = folder / "branched.npz"
    assert "--input-shape 1,N,3" in midge.refusal(*source, "--calibration", samples)
    midge(*source, "--calibration", samples, "--input-shape", "1,4,3", "1,2")
    ports = midge.json("run", "net.tflite", "--input", samples, "-o", "out")["outputs"]
    for index, expected in enumerate(np.load(folder / "expected.npz").values()):
        levels = midge.output(index)[:, 0].astype(int) - ports[index]["zero_point"]
        assert_allclose(levels * ports[index]["scale"], expected, atol=0.03)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    python = python_with("tensorflow", TENSORFLOW, folder)
    np.save(folder / "samples.npy", np.random.default_rng(0).random((20, 4, 3)))
    (folder / "nets.py").write_text(AWKWARD_KERAS)
    succeed(python, "nets.py", cwd=folder)
    options = "--calibration", folder / "samples.npy", "-o", "net.tflite", "--python", python
    return lambda name: ("convert", folder / name, *options)


def test_mixed_precision_is_undone(midge, awkward):
    assert midge.json(*awkward("nets.py:mixed"))["errors"][0]["snr_db"] > 25


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nets.py:stateful", "return_state=True"),
        ("nets.py:exotic", "no operator for MatrixDeterminant"),
        ("looping", "unroll=True"),
    ],
)
def test_what_the_converter_cannot_take_gets_a_remedy(midge, awkward, name, words):
    assert words in midge.refusal(*awkward(name))


@opt_in
def test_a_pytorch_model_reaches_firmware(midge, torch):
    convert(midge, torch, "net.pt2")
    assert_firmware_is_right(midge)


@opt_in
def test_pytorch_source_and_weights(midge, torch):
    options = ("--weights", torch[0] / "weights.pt", "--input-shape", "1,1,12,12")
    report = convert(midge, torch, "net.py:build", *options, "--channels-last", "--quantize=16x8")
    assert (report["inputs"][0]["type"], report["inputs"][0]["shape"]) == ("int16", [1, 12, 12, 1])


@opt_in
def test_weights_come_from_a_checkpoint_but_not_from_a_pickled_model(midge, torch):
    folder, python = torch
    options = ("--quantize=none", "--input-shape", "1,1,12,12", "--weights")
    convert(midge, torch, "net.py:build", *options, folder / "checkpoint.pt")
    source = ("convert", folder / "net.py:build", "-o", "other.tflite", "--python", python)
    assert "model.state_dict()" in midge.refusal(*source, *options, folder / "pickled.pt")


@opt_in
def test_refuses_a_program_that_was_exported_in_training_mode(midge, torch):
    folder, python = torch
    options = ("--quantize=none", "-o", "net.tflite", "--python", python)
    assert "model.eval()" in midge.refusal("convert", folder / "training.pt2", *options)

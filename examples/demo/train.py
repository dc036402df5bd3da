"""Trains the demo's classifier and writes it, quantised to int8, to fashion.tflite.

Only this script needs TensorFlow: pip install tensorflow-cpu==2.22.0
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

import fashion_mnist

SEED = 1
EPOCHS = 5
BATCH_SIZE = 64
CALIBRATION_PICTURES = 500


def network() -> keras.Model:
    return keras.Sequential(
        [
            keras.Input(fashion_mnist.PICTURE_SHAPE),
            keras.layers.Conv2D(16, 3, strides=2, padding="same", activation="relu"),
            keras.layers.DepthwiseConv2D(3, padding="same"),
            keras.layers.Conv2D(32, 1, activation="relu"),
            keras.layers.MaxPooling2D(),
            keras.layers.DepthwiseConv2D(3),
            keras.layers.Conv2D(48, 1, activation="relu"),
            keras.layers.Flatten(),
            keras.layers.Dense(len(fashion_mnist.CLASSES), activation="softmax"),
        ]
    )


def train(pictures: NDArray[np.float32], labels: NDArray[np.uint8]) -> keras.Model:
    model = network()
    rate = keras.optimizers.schedules.CosineDecay(0.01, EPOCHS * len(pictures) // BATCH_SIZE)
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy")
    model.fit(pictures, labels, batch_size=BATCH_SIZE, epochs=EPOCHS, verbose=2)
    return model


def quantise(model: keras.Model, samples: NDArray[np.float32]) -> bytes:
    # A fixed batch size keeps shape arithmetic out of the file.
    picture = keras.Input(fashion_mnist.PICTURE_SHAPE, batch_size=1, name="picture")
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(picture, model(picture)))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[np.newaxis]] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def main() -> None:
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.experimental.enable_op_determinism()
    keras.utils.set_random_seed(SEED)

    pictures, labels = fashion_mnist.load("train")
    model = quantise(train(pictures, labels), pictures[:CALIBRATION_PICTURES])
    Path(__file__).with_name("fashion.tflite").write_bytes(model)


if __name__ == "__main__":
    main()

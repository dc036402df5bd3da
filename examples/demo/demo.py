"""Classifies pictures of clothes on an emulated Cortex-M4, and prints what that cost."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import fashion_mnist

MODEL = Path(__file__).with_name("fashion.tflite")
TARGET = "cortex-m4"
PICTURES = 200
PICTURES_DRAWN = 5
COLUMN_WIDTH = 16


def run(midge: str, command: str, *arguments: str | Path) -> str:
    try:
        result = subprocess.run(
            [midge, command, MODEL, *arguments], stdout=subprocess.PIPE, text=True
        )
    except OSError as error:
        raise SystemExit(f"Cannot run {midge}: {error.strerror}. Build it with make.") from None
    if result.returncode != 0:
        raise SystemExit(result.returncode)
    return result.stdout


def classify(midge: str, target: str, pictures: NDArray[np.float32]) -> NDArray[np.int8]:
    """Each picture's score for each class."""
    with tempfile.TemporaryDirectory() as folder:
        # The first axis counts invokes and the second is the model's batch. Midge quantises.
        path = Path(folder, "pictures.npy")
        np.save(path, pictures[:, np.newaxis])
        run(midge, "run", "--target", target, "--input", path, "--output-dir", folder)
        return np.asarray(np.load(Path(folder, "output_0.npy"))[:, 0])


def sketch(picture: NDArray[np.float32]) -> list[str]:
    """A character stands for 4 by 2 pixels, because characters are tall."""
    shades = " .:+*#"
    blocks = picture.reshape(7, 4, 14, 2).mean(axis=(1, 3))
    return ["".join(shades[round(value * (len(shades) - 1))] for value in row) for row in blocks]


def print_answers(
    pictures: NDArray[np.float32], scores: NDArray[np.int8], labels: NDArray[np.uint8]
) -> None:
    columns = []
    for picture, score, label in zip(pictures[:PICTURES_DRAWN], scores, labels, strict=False):
        answer = int(score.argmax())
        confidence = (int(score[answer]) + 128) / 256  # How an int8 softmax stores a probability.
        verdict = "right" if answer == label else f"no: {fashion_mnist.CLASSES[label]}"
        columns.append(
            [*sketch(picture), fashion_mnist.CLASSES[answer], f"{confidence:.0%}, {verdict}"]
        )
    for row in zip(*columns, strict=True):
        print("".join(cell.ljust(COLUMN_WIDTH) for cell in row).rstrip())
    print(f"\n{np.sum(scores.argmax(axis=1) == labels)} of {len(labels)} test pictures are right.")


def print_costs(midge: str) -> None:
    costs = json.loads(run(midge, "bench", "--target", TARGET, "--json"))
    print(f"cycles  {costs['invoke_cycles']:>9,} a picture (modelled, with no flash wait states)")
    print(f"RAM     {costs['arena_bytes']:>9,} bytes of arena")
    print(f"stack   {costs['stack_bytes']:>9,} bytes")
    print(f"flash   {costs['code_bytes']:>9,} bytes of code, and {costs['model_bytes']:,} of model")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--midge", default="build/midge", help="the midge command")
    midge = parser.parse_args().midge

    pictures, labels = (part[:PICTURES] for part in fashion_mnist.load("t10k"))
    scores = classify(midge, TARGET, pictures)
    print(f"\nFashion-MNIST (Zalando SE, MIT licence) on an emulated {TARGET}:\n")
    print_answers(pictures, scores, labels)
    if not np.array_equal(scores, classify(midge, "host", pictures)):
        raise SystemExit("The host gave other scores, which is a fault in Midge. Please report it.")
    print("The host gives the same scores, bit for bit.\n")
    print_costs(midge)


if __name__ == "__main__":
    main()

"""TFLite_Detection_PostProcess."""

import numpy as np
import pytest

from support import (
    EXACT,
    Case,
    Model,
    Quant,
    assert_case,
    assert_refused,
    between,
    case,
    pick,
    random_values,
    run_litert,
    run_tflm,
)

NAME = "TFLite_Detection_PostProcess"
OPTIONS = {
    "max_detections": 4,
    "max_classes_per_detection": 1,
    "num_classes": 2,
    "nms_score_threshold": 0.3,
    "nms_iou_threshold": 0.5,
    "y_scale": 10.0,
    "x_scale": 9.0,
    "h_scale": 5.0,
    "w_scale": 4.0,
}


def detector(anchors, score_width, options, *, encoding_width=4, dtype="float32", shapes=None):
    m, boxes = Model(), len(anchors)
    coarse, fine = (None, None) if dtype == "float32" else (Quant(1 / 64, 128), Quant(1 / 256))
    inputs = [
        m.input([1, boxes, encoding_width], dtype, coarse),
        m.input([1, boxes, score_width], dtype, fine),
        m.constant(anchors if fine is None else np.round(anchors * 256), dtype, fine),
    ]
    if shapes is None:
        slots = options["max_detections"] * options["max_classes_per_detection"]
        shapes = [[1, slots, 4], [1, slots], [1, slots], [1]]
    m.custom(NAME, inputs, [m.tensor(shape) for shape in shapes], options)
    return m


def crowded_anchors(rng, boxes):
    return np.hstack([rng.uniform(0.2, 0.8, (boxes, 2)), rng.uniform(0.2, 0.5, (boxes, 2))])


def random_options(rng, **fixed):
    return OPTIONS | {
        "num_classes": between(rng, 1, 4),
        "nms_iou_threshold": rng.uniform(0.1, 0.7),
        **fixed,
    }


def with_spare_slots_zeroed(model, inputs, run, slots_per_box=1):
    """The oracles leave whatever was in the slots that no detection takes."""

    def expected(*_):
        *tables, counts = run(model, inputs)
        for step, count in enumerate(counts.ravel()):
            for table in tables:
                table[step, 0, int(count) * slots_per_box :] = 0
        return [*tables, counts]

    return Case(model, inputs, expected, EXACT)


def random_data(rng, m):
    """Scores take few values, so that ties are common."""
    encodings, scores = m.inputs
    return [
        random_values(rng, [2, *encodings.shape], "float32"),
        (rng.integers(0, 12, [2, *scores.shape]) / 11).astype(np.float32),
    ]


@case(regular=[False, True])
def detection(rng, regular):
    options = random_options(
        rng,
        use_regular_nms=regular,
        max_detections=between(rng, 2, 8),
        detections_per_class=between(rng, 1, 5),
        nms_score_threshold=pick(rng, [0.0, 0.5, 0.95]),
    )
    anchors = crowded_anchors(rng, between(rng, 8, 40))
    score_width = options["num_classes"] + between(rng, 0, 1)
    m = detector(anchors, score_width, options, encoding_width=pick(rng, [4, 4, 6]))
    return with_spare_slots_zeroed(m, random_data(rng, m), run_tflm)


@case
def detection_of_several_classes_a_box(rng):
    """TFLM writes outside its outputs here."""
    options = random_options(rng, num_classes=between(rng, 3, 5), max_classes_per_detection=2)
    m = detector(crowded_anchors(rng, 20), options["num_classes"] + 1, options)
    encodings, scores = random_data(rng, m)
    inputs = [encodings, rng.random(scores.shape, np.float32)]
    return with_spare_slots_zeroed(m, inputs, run_litert, 2)


@case
def detection_uint8(rng):
    """As in the first published detectors, the outputs have no stored shape."""
    options = random_options(rng)
    anchors, width = crowded_anchors(rng, 30), options["num_classes"] + 1
    m = detector(anchors, width, options, dtype="uint8", shapes=[[]] * 4)
    scores = [rng.permutation(256)[: 30 * width].reshape(1, 30, width) for _ in range(2)]
    inputs = [random_values(rng, [2, 1, 30, 4], "uint8"), np.uint8(scores)]
    return with_spare_slots_zeroed(m, inputs, run_litert)


@pytest.mark.parametrize("regular", [False, True])
def test_scores_that_are_not_numbers_detect_nothing(regular):
    anchors = np.float32([[0.5, 0.5, 0.2, 0.2]] * 2)
    m = detector(anchors, 2, OPTIONS | {"max_detections": 2, "use_regular_nms": regular})
    inputs = [np.zeros((1, 1, 2, 4)), np.float32([[[[np.nan, np.nan], [np.nan, 0.75]]]])]
    expected = [[[[0.4, 0.4, 0.6, 0.6], [0] * 4]], [[1, 0]], [[0.75, 0]], [1]]
    assert_case(Case(m, inputs, lambda *_: [np.float32([values]) for values in expected]))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"num_classes": 5}, ["num_classes is 5", "3 scores"]),
        ({"num_classes": 1}, ["num_classes is 1", "3 scores"]),
        ({"max_detections": -1}, ["max_detections", "-1"]),
        ({"max_detections": 5}, ["size 4", "produces 5"]),
        ({"max_classes_per_detection": 2}, ["size 4", "produces 8"]),
        ({"use_regular_nms": True, "detections_per_class": 0}, ["detections_per_class", "is 0"]),
        ({"nms_iou_threshold": 1.5}, ["nms_iou_threshold is 1.5"]),
        ({"h_scale": 0.0}, ["h_scale"]),
        ({"y_scale": "ten"}, ["damaged"]),
    ],
)
def test_bad_option_is_refused(change, words):
    shapes = [[1, 4, 4], [1, 4], [1, 4], [1]]
    assert_refused(detector(np.ones((6, 4)), 3, OPTIONS | change, shapes=shapes), *words)


def test_too_few_anchors_are_refused():
    m = detector(np.ones((6, 4)), 3, OPTIONS)
    m.raw.tensors[2].shape = [5, 4]
    assert_refused(m, "size 5", "needs 6")


def test_short_box_encodings_are_refused():
    assert_refused(detector(np.ones((6, 4)), 3, OPTIONS, encoding_width=3), "size 3", "needs 4")

import json

import numpy as np

from cli.models import loop_while_input, two_dense_layers
from support.builder import Model, Quant
from support.paths import ROOT


def test_lists_layers_options_and_tensors(midge):
    model = Model()
    picture = model.input([1, 9, 8, 2], "int8", Quant(0.5, -3), name="picture")
    filters = model.constant(np.ones((4, 3, 1, 2)), "int8", Quant([0.5] * 4, [0] * 4, 0), name="f")
    options = {"padding": "VALID", "stride_w": 2, "stride_h": 1, "dilation_h_factor": 3}
    result = model.like(picture, [1, 3, 4, 4])
    model.op("CONV_2D", [picture, filters, None], result, version=3, activation="RELU6", **options)
    model.metadata("notes", b"12345")
    path = midge.write("model.tflite", model)

    listing = midge.json("inspect", path)
    (graph,) = listing["subgraphs"]
    assert graph["nodes"] == [
        {
            "node": 0,
            "name": "CONV_2D",
            "version": 3,
            "activation": "RELU6",
            "inputs": [0, 1],
            "outputs": [2],
            "macs": 3 * 4 * 4 * 3 * 2,
            "options": {**options, "dilation_w_factor": 1},
        }
    ]
    assert [each["scale_count"] for each in graph["tensors"]] == [1, 4, 1]
    assert (graph["tensors"][0]["name"], graph["tensors"][0]["zero_point"]) == ("picture", -3)
    assert (listing["constant_bytes"], listing["metadata"]) == (24, [{"name": "notes", "bytes": 5}])
    text = midge("inspect", path).stdout
    assert "VALID stride_w=2 dilation_h_factor=3\n" in text and "4 scales" not in text
    assert "4 scales" in midge("inspect", path, "--tensors").stdout


def test_reads_what_the_converter_stored(midge):
    listing = midge.json("inspect", ROOT / "examples" / "demo" / "fashion.tflite")
    assert listing["converter_version"].startswith("2.")
    assert listing["signatures"] == [{"key": "serving_default", "subgraph": 0}]


def test_lists_every_subgraph(midge):
    listing = midge.json("inspect", midge.write("model.tflite", loop_while_input()))
    assert [graph["subgraph"] for graph in listing["subgraphs"]] == [0, 1, 2]
    assert listing["subgraphs"][0]["nodes"][0]["options"]["body_subgraph_index"] == 2


def test_lists_a_model_that_does_not_run(midge):
    model = Model()
    x = model.input([4], name="\x1b[2J")
    model.custom("My\x1bOp", [x], model.like(x))
    path = midge.write("model.tflite", model)
    run = midge("inspect", path, status=1)
    assert "1 My\\x1bOp" in run.stdout and "\x1b" not in run.stdout + run.stderr
    listing = json.loads(midge("inspect", path, "--json", status=1).stdout)
    assert "lacks operators" in listing["error"]
    assert listing["arena_bytes"] is None and listing["operator_counts"] == {"My\x1bOp": 1}


def test_lists_nothing_of_a_damaged_graph(midge):
    model = two_dense_layers()
    model.raw.operators[0].inputs[0] = 77
    assert "tensor 77" in midge.refusal("inspect", midge.write("model.tflite", model))


def test_refuses_a_small_file_that_describes_a_vast_list(midge):
    model = Model()
    x = model.input([1], name="x" * 2**20)
    model.op("CONCATENATION", [x] * 100, model.like(x, [100]), axis=0)
    assert "64 MiB" in midge.refusal("inspect", midge.write("model.tflite", model))

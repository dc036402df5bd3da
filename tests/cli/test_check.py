"""What `check` and `plan` say about operators, fit, speed and the rest of the checklist."""

import json

import numpy as np
import pytest

from cli.models import passthrough, two_dense_layers
from support.builder import Model, Quant

Q = Quant(0.5, 1)


def findings(midge, model, *flags, status=0, command="check"):
    run = midge(command, midge.write("model.tflite", model), *flags, "--json", status=status)
    return {finding["topic"]: finding for finding in json.loads(run.stdout)["checks"]}


def add_dense(model, values, width, **options):
    quant = values.quant and Quant(0.01)
    weights = model.constant(np.ones((width, values.shape[-1])), values.dtype, quant, name="w")
    result = model.like(values, [1, width])
    return model.op("FULLY_CONNECTED", [values, weights, None], result, **options)


def hourglass():
    """The two wide tensors live together at node 2."""
    model = Model()
    wide = add_dense(model, add_dense(model, model.input([1, 16], "int8", Q), 16), 4000)
    wide.raw.name = "wide"
    twice = model.tensor([1, 8000], "int8", Q, name="twice")
    model.op("CONCATENATION", [wide, wide], twice, axis=1)
    add_dense(model, twice, 1)
    return model


@pytest.mark.parametrize("command", ["check", "plan", "inspect"])
def test_names_every_missing_operator_with_its_remedy(midge, command):
    model = Model()
    x = model.input([4])
    # Set-up stops here, for another reason than a missing operator.
    x = model.op("ADD", [x, x], model.like(x), activation="TANH")
    x = model.custom("FlexErf", [x], model.like(x))
    x = model.custom("Mine", [x], model.like(x))
    x = model.op("RELU", [x], model.like(x), version=99)
    model.op("UNIQUE", [x], model.like(x))
    lines = midge(command, midge.write("m.tflite", model), status=1).stderr.splitlines()
    expected = [
        ("node 0", "layer of its own"),
        ("FlexErf", "SELECT_TF_OPS"),
        ("Mine", "Register your own"),
        ("RELU version 99", "older converter"),
        ("UNIQUE", "rewrite that layer"),
    ]
    for cause, remedy in expected:
        assert any(cause in line and remedy in line for line in lines), cause


def test_a_plain_check_needs_no_other_program(midge):
    midge.environment["PATH"] = ""
    found = findings(midge, two_dense_layers(), "--target", "cortex-m4")
    passed = [topic for topic in found if found[topic]["verdict"] == "passed"]
    assert passed == ["metadata", "options", "alignment", "speed"]
    assert {found[topic]["verdict"] for topic in ("arena", "flash", "stack")} == {"skipped"}


def test_units_of_size(midge):
    sizes = {"64K": 65536, "64kB": 64000, "0x10000": 65536, "1.5M": 3 << 19, "32.3kB": 32300}
    for text, size in {**sizes, "64 KB": 65536}.items():
        assert findings(midge, two_dense_layers(), "--ram", text)["arena"]["limit"] == size
    for text in ("0", "-1", "64Q", "nan", "1e99", ""):
        assert "64kB" in midge("check", "model.tflite", "--ram", text, status=2).stderr


@pytest.mark.parametrize("command", ["check", "plan"])
def test_the_arena_fits_to_the_byte(midge, command):
    def verdict(ram, status):
        flags = ["--target", "cortex-m4", "--ram", ram]
        found = findings(midge, hourglass(), *flags, status=status, command=command)
        return found["arena"]["verdict"]

    path = midge.write("model.tflite", hourglass())
    arena = midge.json("plan", path, "--target", "cortex-m4")["arena_bytes"]
    assert verdict(2 * arena, 0) == "passed"
    assert verdict(arena, 0) == "warning"
    assert verdict(arena - 1, 1) == "failed"


def test_names_the_peak_and_an_option_that_helps(midge):
    path = midge.write("model.tflite", hourglass())
    plan = midge.json("plan", path)
    at_peak = [each["use"].split(": ")[1] for each in plan["buffers"] if each["at_peak"]]
    assert sorted(at_peak) == ["twice", "wide"]

    ram = plan["arena_bytes"] - 1
    arena = findings(midge, hourglass(), "--ram", ram, status=1)["arena"]
    assert "node 2 (CONCATENATION)" in arena["details"][0]
    assert arena["details"][1].endswith("twice") and arena["details"][2].endswith("wide")
    helpful = arena["alternatives"][0]
    assert helpful["fits"]
    retried = midge.json("check", path, "--ram", ram, *helpful["option"].split())
    assert retried["arena_bytes"] == helpful["bytes"]

    hopeless = midge("check", path, "--ram", "1K", status=1)
    assert "No option is enough" in hopeless.stdout and "which fits" not in hopeless.stdout
    assert hopeless.stderr == "midge: 1 check failed: arena.\n"


def test_flash_warns_when_it_cannot_count_the_code(midge):
    midge.environment["PATH"] = ""
    size = len(bytes(hourglass()))
    flash = findings(midge, hourglass(), "--target", "cortex-m4", "--flash", size)["flash"]
    assert flash["verdict"] == "warning" and "apt install" in flash["details"][0]
    flash = findings(midge, hourglass(), "--flash", size - 1, status=1)["flash"]
    assert flash["details"][2].split()[0] == "64,000"


def test_flash_does_not_pass_a_firmware_that_cannot_be_built(midge):
    path = midge.write("model.tflite", two_dense_layers())
    options = "--target", "cortex-m4", "--flash", "1M", "--cflags=-fno-such-flag"
    assert "-fno-such-flag" in midge.refusal("check", path, *options)


def test_flash_and_stack_are_what_bench_measures(midge):
    model, target = two_dense_layers(), ["--target", "cortex-m4"]
    bench = midge.json("bench", midge.write("model.tflite", model), *target)
    flash, stack = bench["model_bytes"] + bench["code_bytes"], -(-bench["stack_bytes"] * 5 // 4)
    found = findings(midge, model, *target, "--flash", flash, "--stack", stack)
    assert (found["flash"]["bytes"], found["stack"]["bytes"]) == (flash, bench["stack_bytes"])
    found = findings(midge, model, *target, "--stack", stack - 1, status=1)
    assert "80%" in found["stack"]["details"][0]


@pytest.mark.slow
def test_compiling_helps_where_the_code_does_not_fit(midge):
    flags = ["--target", "cortex-m4", "--flash", "12K"]
    (helpful,) = findings(midge, two_dense_layers(), *flags, status=1)["flash"]["alternatives"]
    found = findings(midge, two_dense_layers(), *flags, *helpful["option"].split())
    assert found["flash"]["bytes"] == helpful["bytes"]


def slow_spots(midge, model, *flags):
    spots = findings(midge, model, *flags)["speed"]["slow_spots"]
    return [(spot["kind"], [node["node"] for node in spot["nodes"]]) for spot in spots]


def test_finds_what_slows_a_model(midge):
    model = Model()

    def unary(name, source, dtype):
        return model.op(name, [source], model.tensor([1, 8], dtype, Q if dtype == "int8" else None))

    x = add_dense(model, unary("QUANTIZE", model.input([1, 8]), "int8"), 8)
    x = unary("DEQUANTIZE", unary("RELU", x, "int8"), "float32")
    x = model.op("RESHAPE", [x], model.like(x), new_shape=[1, 8])
    x = add_dense(model, unary("QUANTIZE", x, "int8"), 8)
    x = unary("SIN", unary("DEQUANTIZE", x, "float32"), "float32")
    add_dense(model, unary("QUANTIZE", x, "int8"), 8)
    assert slow_spots(midge, model) == [
        ("float_layers", [8]),
        ("quantize_pair", [3, 5]),
        ("quantize_pair", [7, 9]),
        ("float_ports", [0]),
        ("unfused_activation", [2]),
    ]
    assert "unfused_activation" not in dict(slow_spots(midge, model, "--mode", "compile"))


def test_an_activation_whose_input_has_another_reader_cannot_be_fused(midge):
    model = Model()
    x = add_dense(model, model.input([1, 8], "int8", Q), 8)
    model.output(x, model.op("RELU", [x], model.like(x)))
    assert slow_spots(midge, model) == []


def test_finds_a_heavy_layer_with_no_tuned_kernel(midge):
    model = Model()
    add_dense(model, model.input([1, 8], "uint8", Q), 8)
    assert slow_spots(midge, model, "--target", "cortex-m0plus") == [("portable_kernel", [0])]
    assert slow_spots(midge, model) == []


def warnings(midge, model, topic):
    finding = findings(midge, model)[topic]
    assert finding["verdict"] == "warning"
    return finding["details"]


def test_warns_of_metadata(midge):
    model = Model()
    model.output(model.input([1, 4], signature=[-1, -1]))
    model.metadata("min_runtime_version", b"2.3.0\0\0\0")
    model.metadata("OfflineMemoryAllocation", bytes(12))
    model.metadata("lost", b"x")
    model.root.metadata[-1].buffer = 99
    damaged, offline, open_size = warnings(midge, model, "metadata")
    assert '"lost" names buffer 99' in damaged and "offline" in offline and "(1, 4)" in open_size
    assert findings(midge, model)["metadata"]["summary"].endswith("runtime 2.3.0")


def test_warns_of_options_that_do_not_do_what_they_say(midge):
    model = Model()
    whole, real, byte = model.input([2], "int32"), model.input([1, 2]), model.input([2], "int8", Q)
    model.output(model.op("ADD", [whole, whole], model.like(whole), activation="RELU"))
    model.output(model.op("RELU6", [byte], model.tensor([2], "int8", Quant(0.1, 0))))
    model.output(model.op("SOFTMAX", [real], model.like(real), beta=0.0))
    model.output(model.op("SUB", [real, real], model.like(real), activation="RELU"))
    model.raw.operators[-1].builtinOptionsType = model.raw.operators[0].builtinOptionsType
    words = ["ignores its fused activation", "does not rescale", "beta of 0", "another operator's"]
    for node, (line, word) in enumerate(zip(warnings(midge, model, "options"), words, strict=True)):
        assert line.startswith(f"node {node} ") and word in line


def test_warns_of_a_misaligned_constant(midge):
    model = Model()
    x = model.input([1], "int64")
    model.op("CONCATENATION", [x, np.array([7], np.int64)], model.like(x, [2]), axis=0)
    file = bytes(model)
    verdicts = {}
    for shift in (0, 4):
        # Every offset but the root's is relative, so the rest of the file can move.
        root = int.from_bytes(file[:4], "little") + shift
        moved = root.to_bytes(4, "little") + file[4:8] + bytes(shift) + file[8:]
        verdicts[shift] = findings(midge, moved)["alignment"]["verdict"]
    assert verdicts == {0: "passed", 4: "warning"}


@pytest.mark.parametrize(
    "arguments",
    [["check"], ["check", "m", "--stack", "1K"], ["check", "--budget", "b", "--ram", "1K"]],
    ids=" ".join,
)
def test_wrong_usage(midge, arguments):
    assert midge(*arguments, status=2).stdout == ""


def test_names_stay_text_in_findings(midge):
    path = midge.write("model.tflite", passthrough([64], "int8", Q, name="a\x1b[2J\nb"))
    assert "a\\x1b[2J\\x0ab" in midge("check", path, "--ram", "1", status=1).stdout

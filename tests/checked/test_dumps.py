"""Holds dumps against the format's own reader, and traces against NumPy and zlib."""

import re
import struct
import zlib

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from checked.rig import rig, saved
from corpus.test_corpus import CORPUS
from support import Case, Model, Quant
from support.cases import all_generators

SHORT_NAMES = {"fusedactivationfunction": "activation"}
ENUMS = {"padding": schema.Padding, "activation": schema.ActivationFunctionType}


def fields_of(line):
    return dict(re.findall(r'(\w+)=("[^"]*"|\S+)', line))


def name_in(enum, value):
    return next(name for name, number in vars(enum).items() if number == value)


def assert_option_is_shown(key, value, shown):
    key = SHORT_NAMES.get(key.lower(), key.lower().removesuffix("factor"))
    # The reader knows fields from after the format that Midge reads. No generator sets them.
    if value is None and key not in shown:
        return
    text = shown[key]
    if key in ENUMS:
        assert text == name_in(ENUMS[key], value)
    elif key.endswith("type"):
        assert text == name_in(schema.TensorType, value).lower()
    elif isinstance(value, bool):
        assert text == str(value).lower()
    elif isinstance(value, float):
        assert float(text) == pytest.approx(value, rel=1e-6)
    elif isinstance(value, int):
        assert int(text) == value
    elif text.startswith("["):
        assert text == str([] if value is None else value.tolist()).replace(" ", "")
    else:
        assert text == f'"{(value or b"").decode()}"'


def assert_node_is_shown(root, node, line):
    shown = {key.replace("_", ""): text for key, text in fields_of(line).items()}
    assert int(shown["version"]) == root.operatorCodes[node.opcodeIndex].version
    for key, value in vars(node.builtinOptions).items() if node.builtinOptions else []:
        assert_option_is_shown(key, value, shown)
    if node.customOptions is not None:
        assert shown.get("customoptions", "").startswith(bytes(node.customOptions[:64]).hex())


def assert_tensor_is_shown(tensor, line):
    shown = fields_of(line)
    assert line.split()[2] == name_in(schema.TensorType, tensor.type).lower()
    if tensor.quantization is not None and tensor.quantization.scale is not None:
        scales = [float(text) for text in shown["scale"].split("..")]
        stored = tensor.quantization.scale
        assert [scales[0], scales[-1]] == pytest.approx([stored.min(), stored.max()], rel=1e-6)
        assert int(shown["zero_point"]) == tensor.quantization.zeroPoint[0]
    if "address" in shown:
        assert int(shown["alignment"]) == np.gcd(int(shown["address"], 16), 16)


def test_every_generators_tensors_and_options(tmp_path):
    cases = [generator.case(1) for generator in all_generators()]
    lines = rig("show", "plain", *saved(cases, tmp_path))
    tensors = (line for line in lines if line.startswith("tensor "))
    nodes = (line for line in lines if line.startswith("node "))
    for case in cases:
        root = schema.ModelT.InitFromPackedBuf(case.model, 0)
        for graph in root.subgraphs:
            for tensor in graph.tensors or []:
                assert_tensor_is_shown(tensor, next(tensors))
            for node in graph.operators or []:
                assert_node_is_shown(root, node, next(nodes))
    assert next(tensors, None) is None


def two_layers():
    m = Model()
    x = m.input([2, 3], "int8", Quant(0.5, -7))
    x.raw.name = 'line\n"??/\\'
    real = m.op("DEQUANTIZE", [x], m.tensor([2, 3], "float32"))
    flat = m.op("RESHAPE", [real, m.constant([-1], "int32")], m.tensor([1], signature=[-1]))
    m.op("NEG", [flat], m.tensor([1], signature=[-1]))
    m.metadata("min_runtime_version", b"1.14.0\0\0\0\0")
    return Case(m, [np.array([[1, -128, 3, 127, 5, 6]])])


def test_a_checked_dump_has_each_address_and_derived_shape(tmp_path):
    lines = rig("show", "checked", *saved([two_layers()], tmp_path))
    assert lines[0].startswith('midge-dump/1 min_runtime_version="1.14.0"')
    tensors = [line for line in lines if line.startswith("tensor ")]
    assert [line.split()[3] for line in tensors] == ["2x3", "2x3", "1", "6", "6"]
    assert fields_of(tensors[0])["name"] == r'"line\x0a\x22??/\x5c"'
    addresses = [fields_of(line)["address"] for line in tensors]
    assert addresses[1] == addresses[3]
    assert len(set(addresses)) == 4
    arena = next(line for line in lines if line.startswith("arena "))
    high_water, *parts = map(int, fields_of(arena).values())
    assert 0 <= high_water - sum(parts) < 16


def test_the_trace_is_format_1(tmp_path):
    case = two_layers()
    lines = [line for line in rig("show", "checked", *saved([case], tmp_path)) if "trace" in line]

    def bits(value):
        return struct.pack(">f", value).hex()

    def tensor_line(number, node, tensor, dtype, values):
        return (
            f"{number} subgraph=0 node={node} tensor={tensor} type={dtype} bytes={values.nbytes} "
            f"crc={zlib.crc32(values.tobytes()):08x} min={bits(values.min())} "
            f"max={bits(values.max())} sum={bits(values.sum())}"
        )

    real = (case.inputs[0].astype("float32") + 7) / 2
    expected = [
        f"begin model={zlib.crc32(case.model):08x}",
        tensor_line(0, -1, 0, 9, case.inputs[0]),
        tensor_line(1, 0, 1, 0, real),
        tensor_line(2, 2, 4, 0, -real),
        "end lines=3 status=0",
    ]
    marked = [f"midge-trace/1 {text}" for text in expected]
    assert lines == [f"{text} #{zlib.crc32(text.encode()):08x}" for text in marked]


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no ../shared/corpus")
def test_the_converters_version():
    assert 'converter="2.19.1"' in rig("show", "plain", CORPUS / "nets/mobilenet_v2_float")[0]

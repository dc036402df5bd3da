"""midge.runtime against the tflite_micro wheel's: each script runs on both."""

import inspect
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from tflite_micro import runtime as tflm

from cli.models import passthrough
from ops import test_control, test_recurrent
from support import Model, Quant
from tools.benchmark_models import benchmark_models

ARENA = 1 << 21


def plain(value):
    """Something that compares equal only if types, shapes and values do."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.tobytes()
    return type(value), value


@pytest.fixture
def same(module):
    def compare(script):
        expected = script(tflm)
        assert plain(script(module.runtime)) == plain(expected)
        return expected

    return compare


def load(runtime, model, **options):
    return runtime.Interpreter.from_bytes(bytes(model), arena_size=ARENA, **options)


def preserving(runtime, model):
    return load(runtime, model, intrepreter_config=runtime.InterpreterConfig.kPreserveAllTensors)


def test_has_every_method_with_the_same_parameters(same):
    def interface(runtime):
        methods = {
            name: [
                (parameter.name, getattr(parameter.default, "name", parameter.default))
                for parameter in inspect.signature(method).parameters.values()
            ]
            for name, method in inspect.getmembers(runtime.Interpreter, inspect.isroutine)
            if name == "__init__" or not name.startswith("_")
        }
        return methods, {config.name: config.value for config in runtime.InterpreterConfig}

    assert "GetTensor" in same(interface)[0]


def test_a_script_gives_the_same_results(same, tmp_path):
    def script(runtime):
        results = []
        for model in benchmark_models().values():
            (tmp_path / "model.tflite").write_bytes(model)
            interpreter = runtime.Interpreter.from_file(tmp_path / "model.tflite")
            details = interpreter.get_input_details(0)
            values = np.random.default_rng(0).integers(-128, 128, details["shape"], np.int8)
            results += [details, interpreter.get_output_details(0)]
            results += [interpreter.set_input(values, 0), interpreter.invoke()]
            results += [interpreter.get_output(0), interpreter.reset()]
        return results

    same(script)


@pytest.mark.parametrize(
    ("shape", "dtype", "quant"),
    [
        ([2, 3], "int8", Quant([0.5, 0.25, 2], [1, 2, 3], 1)),
        ([2, 3], "int16", Quant(0.5, 0)),
        ([2, 3], "float32", None),
        ([], "float32", None),
        ([3], "bool", None),
        ([3], "int32", None),
        ([3], "int64", None),
    ],
)
def test_types_shapes_and_quantisation(same, shape, dtype, quant):
    values = np.asfortranarray(np.arange(1, 7)[: int(np.prod(shape))].reshape(shape), dtype)

    def script(runtime):
        interpreter = load(runtime, passthrough(shape, dtype, quant))
        interpreter.set_input(values.reshape(shape), np.int64(0))
        interpreter.invoke()
        details = interpreter.get_input_details(0), interpreter.get_output_details(0)
        return details, interpreter.get_output(0)

    same(script)


def test_state_and_reset(same):
    case = test_recurrent.lstm.members[0].case(0)

    def script(runtime):
        interpreter = load(runtime, case.model)
        results = []
        for step in range(4):
            if step == 2:
                interpreter.reset()
            interpreter.set_input(case.inputs[0][0], 0)
            interpreter.invoke()
            results.append(interpreter.get_output(0))
        return results

    first, second, *_ = same(script)
    assert not np.array_equal(first, second)


def test_an_input_that_is_set_once_serves_every_invoke(same):
    model = Model()
    values = model.input([64])
    model.op("ADD", [values, values], model.like(values))

    def script(runtime):
        interpreter = load(runtime, model)
        interpreter.set_input(np.arange(64, dtype="float32"), 0)
        interpreter.invoke()
        interpreter.invoke()
        interpreter.set_input(np.zeros(64, "float32"), 0)
        return interpreter.get_output(0)

    assert same(script)[3] == 6


def test_get_tensor_gives_every_tensor_of_a_network(same):
    model = min(benchmark_models().values(), key=len)
    count = schema.Model.GetRootAs(model).Subgraphs(0).TensorsLength()

    def script(runtime):
        interpreter = preserving(runtime, model)
        shape = interpreter.get_input_details(0)["shape"]
        interpreter.set_input(np.random.default_rng(0).integers(-128, 128, shape, np.int8), 0)
        interpreter.invoke()
        return [interpreter.GetTensor(index, 0) for index in range(count)]

    assert len(same(script)) > 10


def test_get_tensor_reaches_into_a_subgraph(same):
    case = test_control.if_else.members[0].case(0)

    def script(runtime):
        interpreter = preserving(runtime, case.model)
        for index, values in enumerate(case.inputs):
            interpreter.set_input(values[0], index)
        interpreter.invoke()
        return [interpreter.GetTensor(index, 1) for index in range(3)]

    total = same(script)[2]["tensor_data"]
    np.testing.assert_array_equal(total, case.inputs[1][0] + case.inputs[2][0])


MISTAKES = {
    "no model": lambda runtime, _: runtime.Interpreter.from_bytes(None),
    "no file": lambda runtime, _: runtime.Interpreter.from_file("absent.tflite"),
    "registerers in no list": lambda runtime, model: runtime.Interpreter.from_bytes(model, "a"),
    "unknown registerer": lambda runtime, model: runtime.Interpreter.from_bytes(model, ["Absent"]),
    "no input": lambda runtime, model: load(runtime, model).set_input(None, 0),
    "wrong type": lambda runtime, model: load(runtime, model).set_input(np.zeros((1, 64)), 0),
    "wrong rank": lambda runtime, model: load(runtime, model).set_input(np.zeros(64, "i1"), 0),
    "wrong size": lambda runtime, model: load(runtime, model).set_input(np.zeros((1, 6), "i1"), 0),
    "no such input": lambda runtime, model: load(runtime, model).set_input(np.zeros(1), 1),
    "no such output": lambda runtime, model: load(runtime, model).get_output(1),
    "negative index": lambda runtime, model: load(runtime, model).get_output(-1),
    "no index": lambda runtime, model: load(runtime, model).get_input_details(None),
    "not preserved": lambda runtime, model: load(runtime, model).GetTensor(0, 0),
    "not recorded": lambda runtime, model: preserving(runtime, model).print_allocations(),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_the_same_exception(module, dense, mistake):
    with pytest.raises((ValueError, IndexError, RuntimeError)) as expected:
        MISTAKES[mistake](tflm, dense.model)
    with pytest.raises(expected.type):
        MISTAKES[mistake](module.runtime, dense.model)


def test_get_tensor_refuses_what_does_not_exist(module):
    model = passthrough([2], "int8")
    unused = model.tensor([4])
    interpreter = preserving(module.runtime, model)
    for place in (99, 0), (0, 1), (-1, 0), (0, -1):
        with pytest.raises(IndexError):
            interpreter.GetTensor(*place)
    with pytest.raises(RuntimeError, match="never gets a value"):
        interpreter.GetTensor(unused.index, 0)


def test_prints_the_least_arena_that_works(module, dense, capfd):
    def printed_by(runtime):
        load(runtime, dense.model).print_allocations()
        pattern = r"^\[RecordingMicroAllocator\] Arena allocation (\w+) (\d+) bytes"
        return {part: int(size) for part, size in re.findall(pattern, capfd.readouterr().err, re.M)}

    sizes = printed_by(module.runtime)
    assert sizes.keys() == printed_by(tflm).keys() == {"total", "head", "tail"}
    module.runtime.Interpreter.from_bytes(dense.model, arena_size=sizes["total"])
    with pytest.raises(RuntimeError, match=f"{sizes['total']} bytes"):
        module.runtime.Interpreter.from_bytes(dense.model, arena_size=sizes["total"] - 1)


def test_threads_cannot_damage_an_interpreter(module):
    model = min(benchmark_models().values(), key=len)
    interpreter = load(module.runtime, model)
    shape = interpreter.get_input_details(0)["shape"]
    inputs = np.random.default_rng(0).integers(-128, 128, (4, *shape), np.int8)

    def run(values):
        interpreter.set_input(values, 0)
        interpreter.invoke()
        return interpreter.get_output(0).tobytes()

    whole = set(map(run, inputs))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(run, list(inputs) * 50)) <= whole

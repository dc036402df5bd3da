"""midge.Model."""

import functools
import gc
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from cli.models import delay_line, loop_while_input, passthrough, two_dense_layers
from support import Model, Quant, assert_matches
from support.cases import all_generators


@pytest.mark.parametrize(
    "options",
    [{}, {"mode": "compile"}, {"target": "cortex-m4", "mode": "compile", "optimize": "ram"}],
    ids=str,
)
def test_gives_the_oracles_outputs(module, dense, options):
    model = module.Model(dense.model, **options)
    assert_matches(model.run(*dense.inputs), dense.expected)
    assert_matches(model.run(dense.inputs[0][1]), [dense.expected[0][1]])


def preserved_outputs(runtime, case):
    """What GetTensor finds in the output tensors after each step."""
    config = runtime.InterpreterConfig.kPreserveAllTensors
    interpreter = runtime.Interpreter.from_bytes(case.model, intrepreter_config=config)
    outputs = schema.Model.GetRootAs(case.model).Subgraphs(0).OutputsAsNumpy()
    steps = []
    for inputs in zip(*case.inputs, strict=True):
        for index, values in enumerate(inputs):
            interpreter.set_input(values, index)
        interpreter.invoke()
        steps.append([interpreter.GetTensor(index, 0)["tensor_data"] for index in outputs])
    return [np.stack(output) for output in zip(*steps, strict=True)]


@pytest.mark.slow
def test_every_generator(module):
    for generator in all_generators():
        case = generator.case(0)
        if case.inputs:
            with case.saved_on_failure():
                found = module.Model(case.model).run(*case.inputs)
                assert_matches(found, case.expected, case.tolerance)
                assert_matches(preserved_outputs(module.runtime, case), found, case.tolerance)


@pytest.mark.parametrize("mode", ["interpret", "compile"])
def test_arena_is_the_commands(module, midge, mode):
    path = midge.folder / midge.write("model.tflite", two_dense_layers())
    planned = midge.json("plan", path, "--target", "cortex-m55", "--mode", mode)
    assert module.Model(path, target="cortex-m55", mode=mode).arena_bytes == planned["arena_bytes"]
    assert midge("--version").stdout.split() == ["midge", module.__version__]


def test_reads_any_path_or_buffer(module, tmp_path):
    content = bytes(passthrough([2], "int8"))
    path = tmp_path / os.fsdecode(b"mod\xe8le \xff.tflite")
    path.write_bytes(content)
    array = tmp_path / "model.cc"
    array.write_text(f"unsigned char model[] = {{{', '.join(map(hex, content))}}};")
    changing = bytearray(content)
    models = list(map(module.Model, [path, str(path), array, changing, memoryview(content)]))
    changing[:] = bytes(len(content))
    for model in models:
        assert model.run(np.int8([3, 4]))[0].tolist() == [3, 4]


def test_describes_and_quantises(module):
    model = module.Model(bytes(passthrough([4], "int8", Quant(0.5, -3), name=b"a\xff")))
    assert model.inputs == (module.TensorInfo("a\\xff", np.dtype("int8"), (4,), 0.5, -3),)
    (levels,) = model.run([0.25, -0.25, 1000, -1000.0])
    assert levels.dtype == np.int8 and levels.tolist() == [-2, -4, 127, -128]
    assert model.outputs[0].dequantize(levels).tolist() == [0.5, -0.5, 65, -62.5]


def test_takes_an_array_however_it_is_laid_out(module):
    model = module.Model(bytes(passthrough([2, 3], "float32")))
    values = np.arange(6, dtype="float32").reshape(2, 3)
    layouts = [np.asfortranarray(values), np.repeat(values, 2, 1)[:, ::2], values.tolist()]
    for array in layouts + [values.astype(dtype) for dtype in (">f4", ">f8", "f2", "longdouble")]:
        np.testing.assert_array_equal(model.run(array)[0], values, strict=True)


def test_outputs_outlive_the_next_run_and_the_model(module):
    model = module.Model(bytes(passthrough([2], "int32")))
    (first,) = model.run([1, 2])
    model.run([3, 4])
    del model
    gc.collect()
    first += 1
    assert first.tolist() == [2, 3]


def test_state_lasts_until_a_reset(module):
    model = module.Model(bytes(delay_line()))
    assert model.run([[1.0, 2], [3, 4]])[0].tolist() == [[0, 0], [1, 2]]
    assert model.run(np.zeros((0, 2)))[0].shape == (0, 2)
    assert model.run([5.0, 6])[0].tolist() == [3, 4]
    model.reset()
    assert model.run([7.0, 8])[0].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ([np.int8([1, 2])], "takes 2 inputs, not 1"),
        ([np.int8([1, 2]), np.int8([1, 2, 3])], r"input 1 has the shape \(2,\).* has \(3,\)"),
        ([np.int8([1, 2]), np.int8(1)], r"input 1 has the shape \(2,\).* has \(\)"),
        ([np.int8([1, 2]), np.int8([[1, 2]])], "leading axis"),
        ([np.int8([1, 2]), np.uint8([1, 2])], "input 1 takes int8.*uint8.*astype"),
        ([[0, np.nan], np.int8([1, 2])], "element 1 .* NaN"),
        ([["a", "b"], np.int8([1, 2])], "takes numbers"),
    ],
)
def test_refuses_wrong_inputs(module, inputs, words):
    model = module.Model(bytes(passthrough([2], "int8", Quant(1, 0), count=2)))
    with pytest.raises(ValueError, match=words):
        model.run(*inputs)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "m4"}, "cortex-m4"),
        ({"mode": "fast"}, "interpret, compile"),
        ({"mode": "compile", "optimize": "size"}, "flash"),
        ({"optimize": "ram"}, "compile"),
        ({"max_loop_turns": 0}, "from 1"),
    ],
)
def test_refuses_wrong_options(module, dense, options, words):
    with pytest.raises(ValueError, match=words):
        module.Model(dense.model, **options)


def test_refuses_a_model_with_the_librarys_sentence(module, dense, tmp_path):
    unknown = Model()
    unknown.custom("Nonesuch", [unknown.input([1])], unknown.tensor([1]))
    with pytest.raises(module.Error, match="Nonesuch") as raised:
        module.Model(bytes(unknown))
    assert type(pickle.loads(pickle.dumps(raised.value))) is module.Error
    for damaged in b"", dense.model[:100]:
        with pytest.raises(module.Error, match="^the model: "):
            module.Model(damaged)
    with pytest.raises(FileNotFoundError):
        module.Model(tmp_path / "absent.tflite")
    with pytest.raises(TypeError, match="bytes or os.PathLike"):
        module.Model(np.frombuffer(dense.model, np.uint8))


def test_works_after_a_failed_run(module):
    model = module.Model(bytes(loop_while_input()), max_loop_turns=7)
    with pytest.raises(module.Error, match="7"):
        model.run([True])
    assert model.run([False])[0].tolist() == [False]


def test_other_threads_run_during_an_invoke(module, request):
    model = module.Model(bytes(loop_while_input()), max_loop_turns=10_000)
    # From here on a thread loses the GIL only by releasing it.
    request.addfinalizer(functools.partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1000)
    may_run, has_run = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    other.start()
    may_run.set()
    for _ in range(100_000):
        with pytest.raises(module.Error):
            model.run([True])
        if has_run.is_set():
            break
    assert has_run.is_set()
    other.join()


def test_threads_that_share_a_model_get_whole_sequences(module):
    model = module.Model(bytes(delay_line()))

    def run(number):
        sequence = np.arange(4000, dtype="float32").reshape(-1, 2) + 4000 * number
        return np.array_equal(model.run(sequence)[0][1:], sequence[:-1])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(run, range(40)))


@pytest.mark.slow
def test_a_type_checker_sees_the_types(module, tmp_path):
    folder = str(Path(module.__file__).parents[1])
    environment = os.environ | {"PYTHONPATH": folder, "MYPYPATH": folder}
    script = tmp_path / "script.py"
    script.write_text("import midge\nsize: str = midge.Model('m').arena_bytes\n")
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", script.name],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert 'expression has type "int"' in checked.stdout and "Found 1 error" in checked.stdout

"""--checked on the command line, and what it costs."""

import json
import subprocess

import numpy as np
import pytest

from compiler.test_folder import small_network
from corpus.test_corpus import CORPUS
from support import Case, Model, assert_case, random_inputs
from support.emulator import build_program, run_program
from support.midge import bench
from support.paths import MIDGE, ROOT

MODES = ["interpret", "compile"]


def command(*arguments):
    return subprocess.run([MIDGE, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("target", ["host", pytest.param("cortex-m4", marks=pytest.mark.slow)])
def test_run_gives_the_same_bits(target, mode):
    model = small_network(1)
    case = Case(model, random_inputs(np.random.default_rng(1), model))
    assert_case(case, "--checked", "--target", target, "--mode", mode)


@pytest.mark.parametrize("mode", MODES)
def test_plan_says_how_much_more_it_needs(tmp_path, mode):
    path = tmp_path / "model.tflite"
    path.write_bytes(bytes(small_network(1)))
    plan = ["plan", path, "--target", "cortex-m4", "--mode", mode]
    plain = json.loads(command(*plan, "--json").stdout)
    checked = json.loads(command(*plan, "--json", "--checked").stdout)
    assert plain["checked_arena_bytes"] == checked["arena_bytes"] == sum(checked["parts"].values())
    more = checked["arena_bytes"] - plain["arena_bytes"]
    assert f"Checked mode needs {more:,} bytes more" in command(*plan).stdout
    assert command(*plan, "--checked", "--regions", "1024").returncode == 2


@pytest.mark.slow
def test_run_reports_what_the_board_found(tmp_path):
    """The linker puts a copy that writes 3 bytes too many in the place of the library's."""
    m = Model()
    x = m.input([5])
    total = m.op("VAR_HANDLE", [], m.tensor([], "resource"), shared_name="total")
    m.op("ASSIGN_VARIABLE", [total, x], [])
    m.op("READ_VARIABLE", [total], m.like(x))
    Case(m, [np.ones((1, 5))]).save(tmp_path)
    copy = "_ZN5midge8portable4CopyERNS_4CallE"
    (tmp_path / "fault.h").write_text(
        f"""#ifndef __ASSEMBLER__
        extern "C" __attribute__((weak)) int __wrap_{copy}(unsigned** call) {{
          const unsigned to = call[1][1];
          __builtin_memset((char*)call[2][to >> 28] + (to << 4 >> 4), 0, call[0][0] + 3);
          return 0;
        }}
        #endif"""
    )
    result = command(
        *("run", tmp_path / "model.tflite", "--input", tmp_path / "input_0.npy", "--checked"),
        *("-o", tmp_path / "out", "--target", "cortex-m4"),
        f"--cflags=-include {tmp_path}/fault.h -Wl,--wrap={copy}",
    )
    assert result.returncode == 1
    assert "node 1 (ASSIGN_VARIABLE) wrote 3 bytes past its persistent data" in result.stderr
    assert not (tmp_path / "out").exists()


def test_heliums_checksum_notices_each_change(tmp_path):
    main = ROOT / "tests/checked/checksum_main.cc"
    firmware = build_program([main], "cortex-m55", tmp_path / "firmware.elf", library=False)
    assert run_program(firmware, tmp_path).returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no ../shared/corpus")
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["kws", "vww", "resnet"])
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_it_costs_at_most_15_percent(target, name, mode):
    model = (CORPUS / "real" / name / "model.tflite").read_bytes()
    plain, checked = (
        bench(model, "--target", target, "--mode", mode, *flags)["invoke_cycles"]
        for flags in ([], ["--checked"])
    )
    assert plain < checked <= plain * 1.15

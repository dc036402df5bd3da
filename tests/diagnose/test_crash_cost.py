"""What the crash record costs on the Cortex-M4. `pytest -s` prints the figures."""

import subprocess
import tempfile
from pathlib import Path

import pytest

from diagnose.zoo_firmware import MONITORS, compiled_sources, model_source
from support.emulator import build_program, meter_program
from support.paths import BUILD, ROOT
from tools.benchmark_models import benchmark_models

MAIN = Path(__file__).parent / "metered_main.cc"
REAL = ROOT.parent / "shared/corpus/real"

SUBJECTS = {
    "interpreted": """
        #include "midge/midge.h"
        extern const uint8_t model_file[];
        extern const size_t model_file_size;
        alignas(16) static uint8_t arena[1 << 20];
        static midge_interpreter it;
        midge_status SetUp() {
          midge_config config = {model_file, model_file_size, midge_all_ops(), arena, 1 << 20};
          return midge_setup(&it, &config);
        }
        #define ATTACH midge_attach
        midge_status Invoke() { return midge_invoke(&it); }
    """,
    "compiled": """
        #include "net.h"
        alignas(16) static uint8_t arena[NET_ARENA_BYTES];
        static net_instance it;
        midge_status SetUp() { return net_init(&it, arena, sizeof arena); }
        #define ATTACH net_attach
        midge_status Invoke() { return net_invoke(&it); }
    """,
}


# All that a firmware adds to have a crash record.
RECORDING = """
    #include "board.h"
    #include "midge/crash.h"
    MIDGE_NO_INIT midge_crash_memory midge_crash;
    MIDGE_CRASH_HANDLER(HardFault_Handler)
    void StartRecording() {
      if (midge_crash_recover()) {
        midge_crash_print([](void*, const char* line) { board::Print(line); }, nullptr);
      }
      midge_crash_begin(board_code_start, board_code_end);
      ATTACH(&it, midge_crash_monitor(0));
    }
"""


def assert_cheap(model, mode, tmp_path):
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        (tmp_path / "net.tflite").write_bytes(model)
        if mode == "compiled":
            sources = compiled_sources(tmp_path / "net.tflite", "cortex-m4", folder, "net")
        else:
            sources = [model_source(model, folder)]

        def build(name, start):
            (folder / "subject.cc").write_text(SUBJECTS[mode] + start)
            program = [MAIN, folder / "subject.cc", *sources, *MONITORS]
            return build_program(program, "cortex-m4", tmp_path / name, library=mode != "compiled")

        plain = build("plain.elf", "void StartRecording() {}")
        recording = build("recording.elf", RECORDING)
    (_, before), (start, after) = meter_program(plain), meter_program(recording)
    flash = recording.flash_bytes - plain.flash_bytes
    print(f"{flash} B; {after - before} cycles, {after / before - 1:.4%}; {start} to start")
    assert 0 < flash <= 1536
    assert 0 < after - before <= before / 1000
    symbols = subprocess.check_output(["arm-none-eabi-nm", plain.elf], text=True)
    assert "crash" not in symbols and "Monitor" not in symbols


@pytest.mark.parametrize("mode", SUBJECTS)
def test_it_costs_a_thousandth_of_the_cycles_and_1_5_kb(mode, tmp_path):
    assert_cheap(benchmark_models()["residual"], mode, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(not REAL.exists(), reason="the corpus is absent")
@pytest.mark.parametrize("name", ["kws", "vww", "resnet"])
@pytest.mark.parametrize("mode", SUBJECTS)
def test_on_real_models(name, mode, tmp_path):
    assert_cheap((REAL / name / "model.tflite").read_bytes(), mode, tmp_path)

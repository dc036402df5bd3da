"""How `midge fault` finds records, and what it does with wrong files and with damaged ones."""

import json
import random
import struct
from pathlib import Path

import pytest

from diagnose.records import (
    CFSR,
    CPU_STACK,
    MODEL_BYTES,
    MODELS,
    RUNNING,
    bytes_of,
    lines_of,
    patched,
    word_at,
)
from diagnose.zoo_firmware import CULPRIT, KEEPER, visit_zoo, zoo_model
from support.emulator import build_program
from support.paths import ROOT

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return visit_zoo("cortex-m4", "interpreted", tmp_path_factory.mktemp("zoo"))


def explained(midge, zoo, content, *flags):
    return midge.json("fault", midge.write("record", content), "--elf", zoo.elf, *flags)


def text(lines, ending="\n"):
    return "".join(line + ending for line in lines).encode()


def test_the_text_has_the_cause_line_node_buffer_and_remedy(midge, zoo):
    log = midge.write("serial.log", text(lines_of(zoo, "unaligned")))
    run = midge("fault", log, "--elf", zoo.elf, "--model", zoo.model)
    said = " ".join(run.stdout.split())
    assert run.stderr == ""
    for words in (
        "not aligned as this instruction needs",
        "In node 2 (custom Culprit) reads tensor 2 (float32 16); writes tensor 3 (float32 16)",
        "zoo::LoadUnaligned",
        ": ldrd ",
        "10 bytes into tensor 3: result_2 (64 bytes)",
        "assumes a plain set-up and --scratch Culprit=80 Keeper=0",
        "Try Use memcpy",
        "UNALIGNED",
    ):
        assert words in said


def test_scratch_sizes_that_are_given_are_not_guessed(midge, zoo):
    def address(*sizes):
        found = explained(midge, zoo, text(lines_of(zoo, "unaligned")), "--scratch", *sizes)
        return found["records"][0]["address_places"][0], found["records"][0]["address_caveat"]

    assert address("Culprit=80", "Keeper=0") == ("10 bytes into tensor 3: result_2 (64 bytes)", "")
    place, caveat = address("Culprit=4000", "Keeper=0")
    assert "into the activations" in place and "could not repeat" in caveat
    assert (
        "NAME=BYTES"
        in midge("fault", "record", "--elf", zoo.elf, "--scratch", "80", status=2).stderr
    )


def test_every_form_of_a_record_reads_the_same(midge, zoo):
    lines = lines_of(zoo, "wild_pointer")
    record = bytes_of(lines)
    noisy = []
    for k, line in enumerate(lines):
        noisy += [
            f"[12:00:{k:02}.5] \x1b[0;32mI (dead) app: {line}\x1b[0m",
            f"wifi: MGCR 0x{k} beef",
        ]

    def rows(width, separator):
        return [
            f"00:00:10 {record[k : k + width].hex(*separator).upper()}"
            for k in range(0, 704, width)
        ]

    forms = {
        "binary": record,
        "in a dump": random.Random(0).randbytes(4001) + b"MGCR 00000000 52" + record + b"MGCL",
        "noisy": b"\xff\x00\xfe boot\r\n" + text(noisy, "\r\n"),
        "carriage returns": text(lines, "\r"),
        "UTF-16": text(noisy, "\r\n").decode().encode("utf-16"),
        "coloured words": text(line.replace(" ", " \x1b[1;33m", 3) for line in lines),
        "no line ends": text(lines, ""),
        "echoed": text(line for line in lines for _ in range(2)),
        "printed twice": text(lines * 2),
        "plain hex": text(rows(30, "")),
        "hexdump": text(
            f"{k:08x}  {record[k : k + 8].hex(' ')}  {record[k + 8 : k + 16].hex(' ')}  |ab......|"
            for k in range(0, 704, 16)
        ),
        "spaced hex": text(row for line in rows(16, " ") for row in (line, "tick 12")),
    }
    results = {name: explained(midge, zoo, content) for name, content in forms.items()}
    for name, result in results.items():
        (found,) = result["records"]
        assert result["warnings"] == [], name
        assert found | {"where": ""} == results["binary"]["records"][0] | {"where": ""}, name
    assert results["noisy"]["records"][0]["where"] == "line 2"
    assert results["in a dump"]["records"][0]["where"] == f"offset {4017:#x}"


def test_good_records_are_explained_among_bad_ones(midge, zoo):
    first, second = lines_of(zoo, "wild_pointer"), lines_of(zoo, "bites_later")
    flipped = [*first[:5], first[5][:-1] + "01"[first[5][-1] == "0"], *first[6:]]
    broken = {
        "lacks its first line": first[3:],
        "is cut after 320 of its 704 bytes": first[:10],
        "is cut after 128 of": first[:4] + first[5:],
        "is cut after 680 of": [*first[:-1], first[-1][:36]],
        "fails its CRC": flipped,
    }
    log = [line for lines in (*broken.values(), first, second) for line in lines]
    found = explained(midge, zoo, text(log))
    assert [record["node"]["index"] for record in found["records"]] == [CULPRIT, KEEPER]
    assert all(words in said for words, said in zip(broken, found["warnings"], strict=True))

    assert "--ignore-crc" in midge.refusal(
        "fault", midge.write("bad", text(flipped)), "--elf", zoo.elf
    )
    assert (
        explained(midge, zoo, text(flipped), "--ignore-crc")["records"][0]["cause"]
        == "wild_pointer"
    )


def test_it_tells_a_wrong_elf_file_or_model(midge, zoo):
    log = text(lines_of(zoo, "wild_pointer"))
    other_model = midge.write("other.tflite", zoo_model(size=17))
    found = explained(midge, zoo, log, "--model", other_model)
    assert found["records"][0]["model_matches"] is False
    assert "the model is not the one that crashed" in found["warnings"][0]

    # One constant of the code differs, and nothing has moved.
    elf, constant = zoo.elf.read_bytes(), struct.pack("<I", 0x12345678)
    assert constant in elf
    rebuilt = midge.write("rebuilt.elf", elf.replace(constant, struct.pack("<I", 0x12345679)))
    run = midge("fault", "record", "--elf", rebuilt, "--model", zoo.model, "--json")
    (record,) = json.loads(run.stdout)["records"]
    assert "warning: the ELF file is not the one that crashed" in run.stderr
    assert (record["elf_matches"], record["model_matches"], record["source"]) == (False, True, [])
    assert (record["cause"], record["node"]["operator"]) == ("wild_pointer", "custom Culprit")


def test_it_refuses_what_it_cannot_read(midge, zoo):
    record = bytes_of(lines_of(zoo, "trap"))
    good = midge.write("good", record)

    def refusal(content):
        return midge.refusal("fault", midge.write("bad", content), "--elf", zoo.elf)

    assert "holds no crash record" in refusal(b"")
    assert "holds no crash record" in refusal(zoo.elf.read_bytes())
    assert "cut after 100" in refusal(record[:100])
    assert "version 2" in refusal(patched(record, {4: 2 | 800 << 16}))
    assert "not an ELF file" in midge.refusal("fault", good, "--elf", good)
    assert "good" in midge.refusal("fault", good, "--elf", zoo.elf, "--model", good)
    missing = midge.refusal("fault", good, "--elf", zoo.elf, "--objdump", "no-objdump")
    assert "no-objdump is not on PATH. Add its folder to PATH" in missing


def test_causes_that_the_emulator_does_not_raise(midge, zoo):
    record = bytes_of(lines_of(zoo, "trap"))
    causes = {
        "imprecise_bus_fault": {CFSR: 1 << 10},
        "fpu_off": {CFSR: 1 << 19},
        "bad_exception_return": {CFSR: 1 << 18},
        "vector_table": {CFSR: 0, CFSR + 4: 2},
        "breakpoint": {CFSR: 0, CFSR + 4: 1 << 31},
        "secure_fault": {CFSR: 0, CFSR + 20: 8},
        "null_pointer": {CFSR: 0x82, CFSR + 12: 8},
        "protected_memory": {CFSR: 0x82, CFSR + 12: 0x40000000},
        "interrupted": {CFSR - 4: 2},
        "unknown": {CFSR: 0},
    }
    found = explained(midge, zoo, b"".join(patched(record, words) for words in causes.values()))
    assert [record["cause"] for record in found["records"]] == list(causes)


def test_of_two_running_models_it_blames_the_one_whose_stack_it_is(midge, zoo):
    record = bytes_of(lines_of(zoo, "wild_pointer"))
    second = {
        MODELS + MODEL_BYTES + k: word_at(record, MODELS + k) for k in range(0, MODEL_BYTES, 4)
    }
    second |= {RUNNING: 0x0101, MODELS + MODEL_BYTES: KEEPER << 16}
    stack = MODELS + MODEL_BYTES + 8
    places = word_at(record, CPU_STACK) - 2000, second[stack] - 8, second[stack] + 2000
    found = explained(midge, zoo, b"".join(patched(record, second | {stack: at}) for at in places))
    blamed = [(record["node"]["model"], record["node"]["index"]) for record in found["records"]]
    assert blamed == [(0, CULPRIT), (1, KEEPER), (0, CULPRIT)]


def test_no_content_upsets_it(midge, zoo):
    rng = random.Random(1)
    starts = [bytes_of(lines_of(zoo, name)) for name in ("unaligned", "plan_write", "watchdog")]

    def damaged():
        values = (0, 1, 0xFFFFFFFF, 0x0505, rng.getrandbits(32), rng.getrandbits(32))
        offsets = [8, RUNNING, *rng.sample(range(36, 700, 4), 40)][rng.randrange(3) :]
        return patched(rng.choice(starts), {offset: rng.choice(values) for offset in offsets})

    found = explained(midge, zoo, b"".join(damaged() for _ in range(70)), "--model", zoo.model)
    assert len(found["records"]) == 64
    assert "only the last 64 of 70" in found["warnings"][0]


def test_a_record_of_version_1_still_opens(midge, tmp_path):
    """The stored files must never change."""
    elf = tmp_path / "other.elf"
    build_program([ROOT / "tests/device/empty.cc"], "cortex-m4", elf, library=False)
    stored = (
        "fault",
        STORED / "record-v1.log",
        "--elf",
        elf,
        "--model",
        STORED / "record-v1.tflite",
    )
    (record,) = midge.json(*stored)["records"]
    assert (record["core"], record["cause"], record["culprit"]) == ("Armv7-M", "plan_write", "node")
    assert record["node"] == {"model": 0, "subgraph": 0, "index": 2, "operator": "custom Culprit"}
    assert record["address_places"] == ["312 bytes into the plan (624 bytes)"]
    assert record["events"] == ["attached", "run begins", "run ends", "run begins"]
    assert (record["registers"]["pc"], record["registers"]["MMFAR"]) == (0x30A4, 0x4BD0)
    assert (record["model_matches"], record["status_flags"]) == (True, ["DACCVIOL", "MMARVALID"])

"""Real faults and real resets on the emulated boards, each traced to its node and cause."""

import json
import re
import subprocess

import pytest

from diagnose.records import MTVAL, bytes_of, lines_of, patched
from diagnose.zoo_firmware import CULPRIT, KEEPER, SOURCES, visit_zoo
from support.paths import MIDGE

NOWHERE = 0xD0000000
CLEAN_RUN = ["attached", "run begins", "run ends"]

# Cause, culprit, the node that was running, and the comment on the line that faulted.
RECORDS = {
    "bites_later": ("wild_pointer", "node", KEEPER, "keeper"),
    "wild_pointer": ("wild_pointer", "node", CULPRIT, "wild"),
    "null_function": ("null_function_pointer", "node", CULPRIT, "null call"),
    "stack_overflow": ("stack_overflow", "node", CULPRIT, None),
    "broken_stack": ("broken_stack_pointer", "node", CULPRIT, None),
    "trap": ("undefined_instruction", "node", CULPRIT, None),
    "interrupt": ("wild_pointer", "interrupt", CULPRIT, "wild"),
    "watchdog": ("reset", "node", CULPRIT, None),
    "assertion": ("requested", "node", CULPRIT, None),
    "application": ("wild_pointer", "application", None, "wild"),
    "sliced": ("wild_pointer", "node", CULPRIT, "wild"),
    "log": ("wild_pointer", "node", CULPRIT, "wild"),
}
ARM_RECORDS = {
    "unaligned": ("unaligned_access", "node", CULPRIT, "unaligned"),
    "early_warning": ("interrupted", "node", CULPRIT, None),
    "other_task": ("wild_pointer", "other_task", CULPRIT, "wild"),
}
MPU_RECORDS = {
    "own_handler": ("division_by_zero", "node", CULPRIT, "division"),
    "plan_write": ("plan_write", "node", CULPRIT, "plan"),
    "past_arena": ("arena_overrun", "node", CULPRIT, "scribble"),
    "before_arena": ("arena_overrun", "node", CULPRIT, "scribble"),
    "execute_arena": ("bad_jump", "node", CULPRIT, None),
}


def expected_records(target):
    has_mpu = target not in ("cortex-m0plus", "rv32imc")
    return RECORDS | (ARM_RECORDS if target != "rv32imc" else {}) | (MPU_RECORDS if has_mpu else {})


def explain(zoo):
    """What `midge fault` makes of the whole log, by exhibit."""
    log = zoo.folder / "serial.log"
    command = [MIDGE, "fault", log, "--elf", zoo.elf, "--model", zoo.model, "--json"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    lines = log.read_text().splitlines()
    records = {}
    for record in json.loads(run.stdout)["records"]:
        before = lines[: int(record["where"].split()[1])]
        records[[line for line in before if line.startswith("exhibit ")][-1].split()[1]] = record
    return records


def comment_at(record):
    frames = record["caller"] if record["cause"] == "null_function_pointer" else record["source"]
    path, line = frames[0]["place"].rsplit(":", 1)
    assert path.endswith("faults.cc")
    return (SOURCES / "faults.cc").read_text().splitlines()[int(line) - 1].partition("// ")[2]


def check_records(zoo):
    records, expected = explain(zoo), expected_records(zoo.target)
    found = {
        name: (
            record["cause"],
            record["culprit"],
            record["node"] and record["node"]["index"],
            comment_at(record) if name in expected and expected[name][3] else None,
        )
        for name, record in records.items()
    }
    assert found == expected
    assert all(record["elf_matches"] and record["model_matches"] for record in records.values())
    assert records["wild_pointer"]["address"] == NOWHERE
    assert records["wild_pointer"]["node"]["operator"] == "custom Culprit"
    assert records["bites_later"]["node"]["operator"] == "custom Keeper"
    assert records["assertion"]["events"] == [*CLEAN_RUN, "run begins", "note 1234"]
    assert records["sliced"]["events"][-2:] == ["run pauses at node 1", "run resumes at node 2"]
    assert "not to blame" in records["interrupt"]["culprit_description"]

    output = "result of node 2 (Culprit)" if zoo.mode == "compiled" else "tensor 3: result_2"
    if "unaligned" in expected:
        assert records["unaligned"]["address_places"][0] == f"10 bytes into {output} (64 bytes)"
        assert "SysTick" in records["interrupt"]["culprit_description"]
    if "execute_arena" in expected:
        assert records["execute_arena"]["address_places"][0] == f"4 bytes into {output} (64 bytes)"
        assert "into the plan" in records["plan_write"]["address_places"][0]
        assert "past the end of the activations" in str(records["past_arena"]["address_places"])
        assert "before the" in records["before_arena"]["address_places"][0]
        assert zoo.numbers("plan_write_when_idle") == {"survived": 0}


def check_mpu_rules(zoo):
    said = [line for line in zoo.printed["mpu_rules"].splitlines() if not line[-1].isdigit()]
    # Only Armv7-M lets regions overlap, and then Midge's must have the higher numbers.
    overlaps = zoo.target != "cortex-m33"
    expected = ["too few", "lacks", "no room", "near that limit", "another MPU region"]
    expected.append("accepted" if overlaps else "another MPU region")
    assert all(words in line for words, line in zip(expected, said, strict=True)), said
    assert zoo.numbers("mpu_rules") == {"attached": 0, "uncached": overlaps, "kept": 1}


def check_without_mtval(zoo):
    """RISC-V lets a core leave mtval at zero, which is then no null pointer."""
    record = patched(bytes_of(lines_of(zoo, "wild_pointer")), {MTVAL: 0})
    (zoo.folder / "record.bin").write_bytes(record)
    command = [MIDGE, "fault", zoo.folder / "record.bin", "--elf", zoo.elf, "--json"]
    (found,) = json.loads(subprocess.check_output(command))["records"]
    assert found["registers"]["mtval"] == 0
    assert (found["cause"], found["address"]) == ("wild_pointer", NOWHERE)


def check_dump(zoo):
    command = [MIDGE, "fault", zoo.folder / "ram.bin", "--elf", zoo.elf, "--json"]
    found = json.loads(subprocess.check_output(command))
    (record,) = found["records"]
    assert (record["cause"], record["node"]["index"]) == ("snapshot", CULPRIT)
    # An interpreted model is in the ELF file.
    assert record["node"]["operator"] == ("" if zoo.mode == "compiled" else "custom Culprit")
    assert len(found["log"]) == 64
    assert [(entry["text"], entry["value"]) for entry in found["log"]][-5] == ("frame", -42)


def check_checked_mode(zoo):
    for exhibit, words in {
        "past_output": "wrote 24 bytes past",
        "past_scratch": "wrote 8 bytes past its scratch",
        "before_output": "wrote 4 bytes before",
        "persistent": "changed",
    }.items():
        assert zoo.numbers(exhibit) == {"failed": 1}
        assert re.search(rf"^node {CULPRIT}\b.*{words}", zoo.printed[exhibit], re.M | re.I)


def check_bisection(zoo):
    def result(exhibit):
        numbers = zoo.numbers(exhibit)
        assert numbers["trials"] <= 8
        return numbers["outcome"], numbers["trigger"], numbers["origin"]

    found, no_fault, none = 1, 2, 2**32 - 1
    assert zoo.numbers("skipped") == {"survived": 0}
    assert result("bisect_direct") == result("bisect_hang") == (found, CULPRIT, CULPRIT)
    assert result("bisect_later") == (found, KEEPER, CULPRIT)
    assert result("bisect_nothing") == (no_fault, none, none)


def check_log(zoo):
    assert zoo.numbers("log_lapped") == {"gaps": 0}
    counts = zoo.numbers("log")
    assert counts["given"] >= 300 and counts["given"] + counts["lost"] == counts["written"]
    after_the_crash = re.findall(r"^#(\d+) (.*)$", zoo.printed["log"], re.M)
    texts = ["frame -42", "run begins 0", "node 0", "node 1", "node 2"]
    assert after_the_crash == [(str(counts["written"] + k), text) for k, text in enumerate(texts)]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("target", "mode", "cflags"),
    [
        ("cortex-m4", "interpreted", ""),
        ("cortex-m4", "compiled", ""),
        ("cortex-m4", "compat", ""),
        ("cortex-m33", "interpreted", ""),
        ("cortex-m33", "compiled", ""),
        ("cortex-m0plus", "interpreted", ""),
        ("rv32imc", "interpreted", ""),
        slow("cortex-m4", "compiled", "-O0"),
        slow("cortex-m7", "compiled", "-O2"),
    ],
)
def test_zoo(target, mode, cflags, tmp_path):
    zoo = visit_zoo(target, mode, tmp_path, cflags)
    assert zoo.numbers("paused") == {"paused": 1}
    check_records(zoo)
    check_checked_mode(zoo)
    check_bisection(zoo)
    check_log(zoo)
    check_dump(zoo)
    if target == "rv32imc":
        check_without_mtval(zoo)
    if "plan_write" in expected_records(target):
        check_mpu_rules(zoo)

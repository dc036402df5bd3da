"""Builds and runs the model fuzzer. docs/testing.md describes it."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import flatbuffers
from ai_edge_litert import schema_py_generated as schema

# As pytest sets it, because the generators live in test modules.
sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[1:3]]

from support.builds import build  # noqa: E402
from support.cases import all_generators  # noqa: E402
from support.paths import BUILD  # noqa: E402

FOLDER = BUILD / "fuzz"
SEEDS, CORPUS, FINDINGS = FOLDER / "seeds", FOLDER / "corpus", FOLDER / "findings"

_LARGEST_MODEL = 32768
_CASES_PER_GENERATOR = 2
_SANITIZERS = "fuzzer-no-link,address,undefined,float-cast-overflow"
_LIMITS = [f"-max_len={_LARGEST_MODEL}", "-rss_limit_mb=1024", "-timeout=30"]
# By default ASan holds on to 256 MB of freed arenas.
_ENVIRONMENT = {"ASAN_OPTIONS": "quarantine_size_mb=16", "UBSAN_OPTIONS": "print_stacktrace=1"}


def build_fuzzer() -> Path:
    configuration = [
        "-DCMAKE_CXX_COMPILER=clang++",
        f"-DCMAKE_CXX_FLAGS=-fsanitize={_SANITIZERS} -fno-sanitize-recover=all",
    ]
    return build("tests/fuzz/model_fuzzer", FOLDER, *configuration)


def as_seed(model: bytes, open_shapes: bool) -> bytes:
    """Stores default values too, because the mutator can change only what is in the file.

    With open shapes, a changed option gives another output shape where it would give a refusal.
    """
    root = schema.ModelT.InitFromPackedBuf(model, 0)
    for graph in root.subgraphs if open_shapes else []:
        for operator in graph.operators:
            for tensor in (graph.tensors[index] for index in operator.outputs):
                tensor.shapeSignature = [-1] * len(tensor.shape)
    builder = flatbuffers.Builder(len(model))
    builder.ForceDefaults(True)
    builder.Finish(root.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def write_seeds() -> None:
    shutil.rmtree(SEEDS, ignore_errors=True)
    SEEDS.mkdir(parents=True)
    for generator in all_generators():
        for seed in range(_CASES_PER_GENERATOR):
            case = generator.case(seed)
            (SEEDS / case.name).write_bytes(as_seed(case.model, open_shapes=seed % 2 == 1))


def fuzz(fuzzer: Path, corpus: Path, *flags: str) -> int:
    write_seeds()
    corpus.mkdir(exist_ok=True)
    FINDINGS.mkdir(exist_ok=True)
    command = [str(fuzzer), *_LIMITS, f"-artifact_prefix={FINDINGS}/", *flags]
    return subprocess.call([*command, corpus, SEEDS], env=os.environ | _ENVIRONMENT)


def _cause(log: str) -> str:
    for pattern in (r"broken rule: .*", r"\S+ runtime error: [a-z ]+", r"SUMMARY: .*"):
        if found := re.search(pattern, log):
            frame = re.search(r"#\d+ \S+ in .* (\S*src/\S+)", log)
            return f"{found[0].strip()} {frame[1] if frame else ''}"
    return "unknown cause"


def triage(fuzzer: Path) -> int:
    """Runs each finding again, and lists the smallest of each cause. Fixed ones join the corpus."""
    causes = defaultdict(list)
    CORPUS.mkdir(exist_ok=True)
    for path in sorted(FINDINGS.glob("*"), key=lambda path: path.stat().st_size):
        result = subprocess.run(
            [fuzzer, *_LIMITS, path],
            env=os.environ | _ENVIRONMENT,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode == 0:
            path.replace(CORPUS / path.name)
        else:
            causes[_cause(result.stderr)].append(path)
    for cause, paths in causes.items():
        print(f"{cause}\n  {len(paths)} of them; the smallest is {paths[0]}")
    print(f"{len(causes)} causes remain")
    return 1 if causes else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--ci", action="store_true", help="a seeded minute; stops at a finding")
    action.add_argument("--minutes", type=int, help="a long run that goes on past findings")
    action.add_argument("--triage", action="store_true", help="group the findings by cause")
    arguments = parser.parse_args()

    fuzzer = build_fuzzer()
    if arguments.ci:
        fresh = FOLDER / "ci-corpus"
        shutil.rmtree(fresh, ignore_errors=True)
        return fuzz(
            fuzzer,
            fresh,
            "-seed=1",
            "-max_total_time=60",
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
        )
    if arguments.minutes:
        carry_on = ["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"]
        # It restarts its own program, so it gets a copy that a rebuild leaves alone.
        copy = Path(shutil.copy(fuzzer, FOLDER / "long_run_fuzzer"))
        fuzz(copy, CORPUS, f"-max_total_time={arguments.minutes * 60}", *carry_on)
    return triage(fuzzer)


if __name__ == "__main__":
    sys.exit(main())
